"""Tables for a terminal, laid out by rich. Cells are plain text, and wrap only between words, so no figure is cut."""

import io
import re
from collections.abc import Collection, Sequence

from rich.box import Box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from reviewlab.core.text import one_line

_GAP = 2
_HEADER_RULE = Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)
# The spaces of an interval, of "3 s" and of an indent are swapped for a character at which rich does not wrap.
_UNBREAKABLE = re.compile(r"\([-+\d. to]+\)|\d s\b|^ +")
_GLUE = "\N{BRAILLE PATTERN BLANK}"
_BEFORE_INTERVAL = re.compile(r" (?=\([-+\d.]+(?:-| to )[-+\d.]+\)$)")


def render_table(
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    *,
    width: int,
    text_columns: int = 1,
    colour: bool = False,
    dim_rows: Collection[int] = (),
) -> str:
    """Renders a table in `width` columns, or in more if its longest words need them.

    The first `text_columns` are aligned left, and the rest, which hold figures, right.
    """
    header = list(map(one_line, header))
    rows = [list(map(one_line, row)) for row in rows]
    wrapped_header = [name.replace(" ", "\n") for name in header]
    if _total(_measure([wrapped_header, *rows], "\n")) > width:
        rows = [[_BEFORE_INTERVAL.sub("\n", cell) for cell in row] for row in rows]
    rows = [[_UNBREAKABLE.sub(lambda found: found[0].replace(" ", _GLUE), cell) for cell in row] for row in rows]

    # Left to itself, rich would shrink a column below its longest word.
    if _total(widths := _measure([header, *rows], "\n")) > width:
        widths, minimums = _measure([wrapped_header, *rows], "\n"), _measure([header, *rows], "[ \n]")
        while _total(widths) > width and widths != minimums:
            widths[max(range(len(widths)), key=lambda index: widths[index] - minimums[index])] -= 1

    table = Table(box=_HEADER_RULE, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), border_style="dim")
    for index, name in enumerate(header):
        table.add_column(Text(name), justify="left" if index < text_columns else "right", width=widths[index])
    for index, row in enumerate(rows):
        table.add_row(*map(Text, row), style="dim" if index in dim_rows else None)
    output = io.StringIO()
    Console(file=output, width=_total(widths), height=1, color_system="standard" if colour else None).print(table)
    return "".join(f"{line.rstrip()}\n" for line in output.getvalue().replace(_GLUE, " ").splitlines())


def _measure(rows: Sequence[Sequence[str]], separator: str) -> list[int]:
    """The width of each column, if its cells wrap at every `separator`."""
    return [max(1, *map(cell_len, re.split(separator, "\n".join(column)))) for column in zip(*rows, strict=True)]


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)
