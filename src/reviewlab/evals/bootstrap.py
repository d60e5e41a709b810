"""The percentile bootstrap, which gives every confidence interval that reviewlab reports."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import TypeVar

TAIL = 0.025  # on each side of a 95% interval

_Item = TypeVar("_Item")


def resample(items: Sequence[_Item], rounds: int) -> Iterator[list[_Item]]:
    """Draws `rounds` samples with replacement. The seed is fixed, so the same items give the same samples."""
    generator = random.Random(0)
    return (generator.choices(items, k=len(items)) for _ in range(rounds))


def resample_sums(columns: Sequence[Sequence[int]], rounds: int) -> Iterator[list[int]]:
    """The sum of each column of a table, over each sample of its rows."""
    # A row is packed into one integer, with room for each column's sum, so that one addition adds them all.
    floors = [min(column) for column in columns]
    widths = [((max(column) - min(column)) * len(column)).bit_length() for column in columns]
    fields = list(zip(floors, widths, accumulate(widths, initial=0), strict=False))
    rows = [
        sum((value - floor) << shift for value, (floor, _, shift) in zip(row, fields, strict=True))
        for row in zip(*columns, strict=True)
    ]
    for packed in map(sum, resample(rows, rounds)):
        yield [((packed >> shift) & ((1 << width) - 1)) + floor * len(rows) for floor, width, shift in fields]


def find_interval(statistics: Iterable[float]) -> tuple[float, float]:
    """The bounds of the middle 95% of a statistic's values over the samples."""
    ordered = sorted(statistics)
    cut = int(len(ordered) * TAIL)
    return ordered[cut], ordered[-1 - cut]
