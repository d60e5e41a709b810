"""Finding the code that a model quotes. White space does not count, nor what was copied from the listing's margin."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from reviewlab.core.change import Side
from reviewlab.core.text import printable

_MARGIN = re.compile(r"^[ \t]*[+-]?\d*\|", re.MULTILINE)
_DIFF_MARK = re.compile(r"^[+-]", re.MULTILINE)
_FENCE = re.compile(r"\A\s*(?:```[^\n`]*\n|`+)|`+\s*\Z")
_ELLIPSIS = re.compile(r"(?:\.{3,}|…)(?:[)\]};:]*\Z)?")
_SHORTEST_PIECE = 4
_MAX_ELIDED = 400


class Place(NamedTuple):
    """`before` and `after` are what the quote leaves out of its first and last line, squeezed."""

    side: Side
    start: int
    end: int
    before: str
    after: str


def squeezed(text: str) -> str:
    return "".join(text.split())


def _elided(reading: str) -> str:
    """A pattern for a quote that leaves out its start, its end or one stretch between. Empty if too little is left."""
    pieces = list(filter(None, _ELLIPSIS.split(reading)))
    is_telling = len(pieces) <= 2 and all(len(piece) >= _SHORTEST_PIECE for piece in pieces)
    return f".{{0,{_MAX_ELIDED}}}?".join(map(re.escape, pieces)) if is_telling else ""


class QuoteFinder:
    def __init__(self, lines: Sequence[str], side: Side) -> None:
        self._side = side
        tight = [squeezed(line) for line in lines]
        self._text = "".join(tight)
        self._starts = [0, *accumulate(map(len, tight))]

    def places(self, quote: str) -> list[Place]:
        """Wherever the most literal reading of `quote` that occurs at all does."""
        readings = list(filter(None, map(squeezed, self._readings(printable(quote.replace("\r\n", "\n"))))))
        for pattern in filter(None, [*map(re.escape, readings), *map(_elided, readings)]):
            if found := [self._place(*each.span()) for each in re.finditer(pattern, self._text)]:
                return found
        return []

    def _readings(self, quote: str) -> Iterator[str]:
        yield quote
        yield (quote := _FENCE.sub("", quote))
        other_side = "-" if self._side == "new" else "+"
        own = "\n".join(line for line in quote.split("\n") if not line.startswith(other_side))
        yield _MARGIN.sub("", own)
        yield _DIFF_MARK.sub("", own)

    def _place(self, start: int, end: int) -> Place:
        first, last = bisect_right(self._starts, start), bisect_right(self._starts, end - 1)
        before, after = self._text[self._starts[first - 1] : start], self._text[end : self._starts[last]]
        return Place(self._side, first, last, before, after)
