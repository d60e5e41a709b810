"""Scoring a review against what was expected of it."""

from collections.abc import Sequence

from reviewlab.core.matching import compare_all, pair_matches

__all__ = ["match_texts"]


def match_texts(expected: Sequence[str], offered: Sequence[str]) -> list[tuple[int, int]]:
    """One-to-one pairs `(i, j)`, ordered by `i`, where `offered[j]` makes the claim of `expected[i]`."""
    return pair_matches(compare_all(expected, offered))
