"""Whether two review comments make the same claim, in different words too. See docs/matching.md."""

from reviewlab.core.matching.comparison import (
    MATCH_THRESHOLD,
    ClaimMatch,
    assign,
    compare_all,
    compare_claims,
    pair_matches,
    same_claim,
)

__all__ = ["MATCH_THRESHOLD", "ClaimMatch", "assign", "compare_all", "compare_claims", "pair_matches", "same_claim"]
