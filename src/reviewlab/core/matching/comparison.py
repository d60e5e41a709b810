"""Whether two comments make the same claim: they must share a complaint, and enough of their terms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt

from reviewlab.core.matching.claim import Claim, read_claim
from reviewlab.core.matching.faults import ABOUT_ONE_VALUE

# Fitted by benchmarks/matching.py.
MATCH_THRESHOLD = 0.32

# A word of prose weighs 1. An identifier splits into several words, and says only where.
_NAME_WEIGHT = 0.5
_FAULT_WEIGHT = 2.0
_OTHER_FAULT_DISCOUNT = 0.5
_FEWEST_COMMONPLACE_WORDS = 2
_FEWEST_WORDS_OF_A_CONTRAST = 3
# Comments on one line share its vocabulary whatever they claim, and a wrong merge hides a finding.
_MERGE_THRESHOLD = 0.5
_WORDS_OF_ONE_SUBJECT = 4


@dataclass(frozen=True)
class ClaimMatch:
    """How well two comments match, from 0 (no shared complaint) to 1, and why."""

    score: float
    explanation: str

    @property
    def matches(self) -> bool:
        return self.score >= MATCH_THRESHOLD


def compare_claims(expected: str, offered: str) -> ClaimMatch:
    """Whether `offered` says what `expected` says, judging by the text alone."""
    return _compare(read_claim(expected), read_claim(offered))


def compare_all(expected: Sequence[str], offered: Sequence[str]) -> list[list[ClaimMatch]]:
    """`compare_claims` for every pair, with a row for each expected comment."""
    offers = [read_claim(comment) for comment in offered]
    return [[_compare(wanted, offer) for offer in offers] for wanted in map(read_claim, expected)]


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
        is_mutual = _share_complaint(one, other) and _share_complaint(other, one)
        return is_mutual and _score_similarity(one, other) >= _MERGE_THRESHOLD
    if shared <= ABOUT_ONE_VALUE and not _share_subject(one, other):
        return False
    return one.faults == other.faults or _score_similarity(one, other) >= MATCH_THRESHOLD


def _share_subject(one: Claim, other: Claim) -> bool:
    """Whether most of what the terser comment is about also comes up in the other, or the two have much in common."""
    if not one.terms or not other.terms or len(one.words & other.words) >= _WORDS_OF_ONE_SUBJECT:
        return True
    first, second = (one.names, other.names) if one.names and other.names else (one.terms, other.terms)
    return 2 * len(first & second) > min(len(first), len(second))


def _compare(expected: Claim, offered: Claim) -> ClaimMatch:
    if offered == expected and (expected.words or expected.faults):
        return ClaimMatch(1.0, _explain(expected, offered))
    if offered.is_stuffed:
        return ClaimMatch(0.0, "the comment is a list of keywords")
    named = sum(not names.isdisjoint(expected.terms) for names in offered.contrasts)
    is_contrast = named > 1 and len(offered.specifics) + len(offered.faults) >= _FEWEST_WORDS_OF_A_CONTRAST
    if not (is_contrast or _share_complaint(expected, offered)):
        return ClaimMatch(0.0, "the comments share no statement of what goes wrong")
    if expected.names and offered.names and expected.terms.isdisjoint(offered.terms):
        return ClaimMatch(0.0, "the comments are about different code")
    # Word lists can mislead on a wording that they do not know, so plain overlap may lift a score halfway to its own.
    similarity = _score_similarity(expected, offered)
    overlap = len(expected.stems & offered.stems) / sqrt(len(expected.stems) * len(offered.stems) or 1)
    return ClaimMatch(max(similarity, (similarity + overlap) / 2), _explain(expected, offered))


def _share_complaint(expected: Claim, offered: Claim) -> bool:
    if expected.faults & offered.faults or expected.exceptions & offered.thrown:
        return True
    if expected.specifics & offered.specifics:
        return True
    is_vaguer = bool(expected.specifics) and not offered.specifics
    return not is_vaguer and len((expected.words & offered.words) - expected.names) >= _FEWEST_COMMONPLACE_WORDS


def _score_similarity(one: Claim, other: Claim) -> float:
    """The geometric mean of how much of each is shared, so that padding lowers it."""
    discount = _OTHER_FAULT_DISCOUNT if _allege_other_faults(one, other) else 1.0
    first = _weigh_shared(one, other) / _weigh_shared(one, one)
    second = _weigh_shared(other, one) / _weigh_shared(other, other)
    return discount * sqrt(first * second)


def _weigh_shared(claim: Claim, other: Claim) -> float:
    words = len(claim.words & other.terms)
    names = len((claim.names - claim.words) & other.terms)
    return words + _NAME_WEIGHT * names + _FAULT_WEIGHT * len(claim.faults & other.faults)


def _allege_other_faults(one: Claim, other: Claim) -> bool:
    return bool(one.faults and other.faults) and one.faults.isdisjoint(other.faults)


def _explain(expected: Claim, offered: Claim) -> str:
    parts = []
    if faults := expected.faults & offered.faults:
        parts.append(f"both report: {_join_sorted(faults)}")
    elif _allege_other_faults(expected, offered):
        parts.append(f"different faults: {_join_sorted(expected.faults)} against {_join_sorted(offered.faults)}")
    if terms := expected.terms & offered.terms:
        parts.append(f"shared word stems: {_join_sorted(terms)}")
    return "; ".join(parts)


def _join_sorted(terms: frozenset[str]) -> str:
    return ", ".join(sorted(terms))


def assign(scores: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    """The (row, column) pairs with the highest total score, by the Hungarian method. None scores zero or less."""
    if not scores or not scores[0]:
        return []
    if len(scores) > len(scores[0]):  # the method needs a column for every row
        return sorted((row, column) for column, row in assign(list(zip(*scores, strict=True))))
    costs = [[-max(score, 0.0) for score in row] for row in scores]
    row_of: dict[int, int] = {}
    prices = [0.0] * len(costs[0])
    for row in range(len(costs)):
        _augment(row, costs, row_of, prices)
    return sorted((row, column) for column, row in row_of.items() if scores[row][column] > 0)


def _augment(row: int, costs: Sequence[Sequence[float]], row_of: dict[int, int], prices: list[float]) -> None:
    """Give `row` a column, moving assigned rows along the shortest augmenting path."""
    distance = [inf] * len(prices)
    came_from: list[int | None] = [None] * len(prices)
    unvisited = list(range(len(prices)))
    visited: list[int] = []
    column, mover, spent = None, row, 0.0
    while True:
        for other in unvisited:
            if (through := spent + costs[mover][other] - prices[other]) < distance[other]:
                distance[other], came_from[other] = through, column
        column = min(unvisited, key=distance.__getitem__)
        if column not in row_of:
            break
        unvisited.remove(column)
        visited.append(column)
        mover = row_of[column]
        spent = distance[column] - costs[mover][column] + prices[column]
    for other in visited:
        prices[other] += distance[other] - distance[column]
    while (previous := came_from[column]) is not None:
        row_of[column], column = row_of[previous], previous
    row_of[column] = row
