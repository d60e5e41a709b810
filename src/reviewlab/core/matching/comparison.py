"""Whether two comments make the same claim, judging by their text alone."""

from collections import Counter
from collections.abc import Sequence

from reviewlab.core.matching.assignment import assign
from reviewlab.core.matching.claim import Claim, read_claim
from reviewlab.core.matching.diagnosis import judge_diagnosis
from reviewlab.core.matching.faults import ABOUT_ONE_VALUE
from reviewlab.core.matching.reference import read_reference
from reviewlab.core.matching.similarity import MATCH_THRESHOLD, ClaimMatch, score_similarity, share_complaint

# Comments on one line share its vocabulary whatever they claim, and a wrong merge hides a finding.
_MERGE_THRESHOLD = 0.5
_WORDS_OF_ONE_SUBJECT = 4


def compare_claims(expected: str, offered: str) -> ClaimMatch:
    """Whether `offered` says what `expected` says, judging by the text alone."""
    return judge_diagnosis(read_reference((expected,)), offered)


def compare_all(expected: Sequence[str], offered: Sequence[str]) -> list[list[ClaimMatch]]:
    """`compare_claims` for every pair, with a row for each expected comment."""
    return [[compare_claims(wanted, offer) for offer in offered] for wanted in expected]


def pair_matches(
    comparisons: Sequence[Sequence[ClaimMatch]], threshold: float = MATCH_THRESHOLD
) -> list[tuple[int, int]]:
    """The best one-to-one pairs of row and column among those that reach `threshold`."""
    columns = list(zip(*comparisons, strict=True))
    copies = Counter(columns)
    # Copies of a comment may answer only what it fits best, or repeating it would collect its lesser matches too.
    floors = [
        max(threshold, *(pair.score for pair in column)) if copies[column] > 1 else threshold for column in columns
    ]
    rows = (zip(row, floors, strict=True) for row in comparisons)
    return assign([[pair.score if pair.score >= floor else 0.0 for pair, floor in row] for row in rows])


def same_claim(first: str, second: str) -> bool:
    """Whether two comments on the same place report one fault. Their order makes no difference."""
    if first.split() == second.split():
        return True
    one, other = read_claim(first), read_claim(second)
    if one.is_stuffed or other.is_stuffed:
        return False
    shared = one.faults & other.faults
    if not shared:
        is_mutual = share_complaint(one, other) and share_complaint(other, one)
        return is_mutual and score_similarity(one, other) >= _MERGE_THRESHOLD
    if shared <= ABOUT_ONE_VALUE and not _share_subject(one, other):
        return False
    return one.faults == other.faults or score_similarity(one, other) >= MATCH_THRESHOLD


def _share_subject(one: Claim, other: Claim) -> bool:
    """Whether most of what the terser comment is about also comes up in the other, or the two have much in common."""
    if not one.terms or not other.terms or len(one.words & other.words) >= _WORDS_OF_ONE_SUBJECT:
        return True
    first, second = (one.names, other.names) if one.names and other.names else (one.terms, other.terms)
    return 2 * len(first & second) > min(len(first), len(second))
