"""A table's cells laid out for a terminal. Where it is narrow, cells break between words and before an interval."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from textwrap import wrap

_GAP = "  "
_GLUE = "\N{NO-BREAK SPACE}"
_INTERVAL = re.compile(r" (?=\([-+\d.]+(?:-| to )[-+\d.]+\)$)")
_UNBROKEN = re.compile(r"\([-+\d. to]+\)|\d s\b|^ +")

_Rows = Sequence[Sequence[str]]


def lay_out(header: Sequence[str], rows: _Rows, words: int, room: int) -> list[list[str]]:
    """The lines of the header, of a rule and of each row. The first `words` columns are set left."""
    if _span(_widths(header, rows, str.split)) > room:
        rows = [[_INTERVAL.sub("\n", cell) for cell in row] for row in rows]
    rows = [[_UNBROKEN.sub(lambda found: found[0].replace(" ", _GLUE), cell) for cell in row] for row in rows]
    widths = _fitted(header, rows, room)

    def lines(cells: Sequence[str], sink: bool = False) -> Iterator[str]:
        columns = list(map(_wrapped, cells, widths))
        if sink:
            columns = [[""] * (max(map(len, columns)) - len(each)) + each for each in columns]
        for pieces in zip_longest(*columns, fillvalue=""):
            padded = (x.ljust(widths[at]) if at < words else x.rjust(widths[at]) for at, x in enumerate(pieces))
            yield _GAP.join(padded).replace(_GLUE, " ").rstrip()

    return [list(lines(header, sink=True)), ["-" * _span(widths)], *(list(lines(row)) for row in rows)]


def _wrapped(cell: str, width: int) -> list[str]:
    return [piece for line in cell.split("\n") for piece in wrap(line, width, break_on_hyphens=False)]


def _fitted(header: Sequence[str], rows: _Rows, room: int) -> list[int]:
    """The header breaks first. Then each column gives up a little in turn, down to its longest word."""
    if _span(widths := _widths(header, rows, str.splitlines)) <= room:
        return widths
    widths = _widths(header, rows, str.split)
    floors = [max(map(len, re.split("[ \n]", " ".join(column)))) or 1 for column in zip(header, *rows, strict=True)]
    while _span(widths) > room and widths != floors:
        widths[max(range(len(widths)), key=lambda at: widths[at] - floors[at])] -= 1
    return widths


def _widths(header: Sequence[str], rows: _Rows, header_pieces: Callable[[str], list[str]]) -> list[int]:
    return [
        max(map(len, [" ", *header_pieces(name), *"\n".join(cells).split("\n")]))
        for name, *cells in zip(header, *rows, strict=True)
    ]


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)
