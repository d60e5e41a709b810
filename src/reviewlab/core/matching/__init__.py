"""Whether two review comments make the same claim, in different words too. See docs/matching.md."""

from reviewlab.core.matching.assignment import assign
from reviewlab.core.matching.comparison import compare_all, compare_claims, pair_matches, same_claim
from reviewlab.core.matching.similarity import MATCH_THRESHOLD, ClaimMatch

__all__ = ["MATCH_THRESHOLD", "ClaimMatch", "assign", "compare_all", "compare_claims", "pair_matches", "same_claim"]
