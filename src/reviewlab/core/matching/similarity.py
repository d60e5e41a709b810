"""How alike two wordings are: they must share a complaint, and enough of their terms."""

from dataclasses import dataclass
from math import sqrt

from reviewlab.core.matching.claim import Claim

# Fitted by benchmarks/matching.py.
MATCH_THRESHOLD = 0.32
NO_COMPLAINT = "the comments share no statement of what goes wrong"

# A word of prose weighs 1. An identifier splits into several words, and says only where.
_NAME_WEIGHT = 0.5
_FAULT_WEIGHT = 2.0
_OTHER_FAULT_DISCOUNT = 0.5
_FEWEST_COMMONPLACE_WORDS = 2
_FEWEST_WORDS_OF_A_CONTRAST = 3


@dataclass(frozen=True)
class ClaimMatch:
    """How well two comments match, from 0 (no shared complaint) to 1, and why."""

    score: float
    explanation: str

    @property
    def matches(self) -> bool:
        return self.score >= MATCH_THRESHOLD


def compare_wordings(expected: Claim, offered: Claim) -> ClaimMatch:
    named = sum(not names.isdisjoint(expected.terms) for names in offered.contrasts)
    is_contrast = named > 1 and len(offered.specifics) + len(offered.faults) >= _FEWEST_WORDS_OF_A_CONTRAST
    if not (is_contrast or share_complaint(expected, offered)):
        return ClaimMatch(0.0, NO_COMPLAINT)
    if expected.names and offered.names and expected.terms.isdisjoint(offered.terms):
        return ClaimMatch(0.0, "the comments are about different code")
    # Word lists can mislead on a wording that they do not know, so plain overlap may lift a score halfway to its own.
    similarity = score_similarity(expected, offered)
    overlap = len(expected.stems & offered.stems) / sqrt(len(expected.stems) * len(offered.stems) or 1)
    return ClaimMatch(max(similarity, (similarity + overlap) / 2), explain_overlap(expected, offered))


def share_complaint(expected: Claim, offered: Claim) -> bool:
    if expected.faults & offered.faults or expected.exceptions & offered.thrown:
        return True
    if expected.specifics & offered.specifics:
        return True
    is_vaguer = bool(expected.specifics) and not offered.specifics
    return not is_vaguer and len((expected.words & offered.words) - expected.names) >= _FEWEST_COMMONPLACE_WORDS


def score_similarity(one: Claim, other: Claim) -> float:
    """The geometric mean of how much of each is shared, so that padding lowers it."""
    discount = _OTHER_FAULT_DISCOUNT if _allege_other_faults(one, other) else 1.0
    first = _weigh_shared(one, other) / (_weigh_shared(one, one) or 1)
    second = _weigh_shared(other, one) / (_weigh_shared(other, other) or 1)
    return discount * sqrt(first * second)


def _weigh_shared(claim: Claim, other: Claim) -> float:
    words = len(claim.words & other.terms)
    names = len((claim.names - claim.words) & other.terms)
    return words + _NAME_WEIGHT * names + _FAULT_WEIGHT * len(claim.faults & other.faults)


def _allege_other_faults(one: Claim, other: Claim) -> bool:
    return bool(one.faults and other.faults) and one.faults.isdisjoint(other.faults)


def explain_overlap(expected: Claim, offered: Claim) -> str:
    parts = []
    if faults := expected.faults & offered.faults:
        parts.append(f"both report: {_join_sorted(faults)}")
    elif _allege_other_faults(expected, offered):
        parts.append(f"different faults: {_join_sorted(expected.faults)} against {_join_sorted(offered.faults)}")
    if terms := expected.terms & offered.terms:
        parts.append(f"shared words: {offered.spell(terms)}")
    return "; ".join(parts)


def _join_sorted(faults: frozenset[str]) -> str:
    return ", ".join(sorted(faults))
