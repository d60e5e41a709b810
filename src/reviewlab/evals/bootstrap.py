"""The percentile bootstrap, which gives every confidence interval that reviewlab reports."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

TAIL = 0.025  # on each side of a 95% interval

_Item = TypeVar("_Item")


def resample(items: Sequence[_Item], rounds: int) -> Iterator[list[_Item]]:
    """Draws `rounds` samples with replacement. The seed is fixed, so the same items give the same samples."""
    generator = random.Random(0)
    return (generator.choices(items, k=len(items)) for _ in range(rounds))


def find_interval(statistics: Iterable[float]) -> tuple[float, float]:
    """The bounds of the middle 95% of a statistic's values over the samples."""
    ordered = sorted(statistics)
    cut = int(len(ordered) * TAIL)
    return ordered[cut], ordered[-1 - cut]
