"""A changed file as models see it: masked, printable and numbered."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from reviewlab.core.change import FileChange, Side
from reviewlab.core.hunks import Row
from reviewlab.core.text import one_line, printable

_MAX_HEADING = 80
_SIDES: tuple[Side, ...] = ("old", "new")


class Listing:
    """A changed file as models see it. Grounding uses the same lines, so a quote of masked text is still found."""

    def __init__(self, file: FileChange) -> None:
        self.file = file.masked
        self.path = file.path
        self.lines: dict[Side, list[str]] = {side: list(map(printable, self.file.lines(side))) for side in _SIDES}
        self.rows = [row._replace(text=printable(row.text)) for row in self.file.rows()]
        self._headings = {
            (hunk.old_start, hunk.new_start): one_line(hunk.heading)[:_MAX_HEADING] for hunk in self.file.hunks
        }

    @cached_property
    def in_hunks(self) -> set[int]:
        """The lines of the new file that the diff shows."""
        return {row.new for row in self.rows if row.mark != "-"}

    def widen(self, rows: Sequence[Row], lines: Iterable[int]) -> list[Row]:
        """Adds these unchanged lines of the new file to `rows`."""
        new = self.lines["new"]
        more = [Row(" ", 0, line, new[line - 1]) for line in set(lines) - self.in_hunks if 0 < line <= len(new)]
        return sorted([*rows, *more], key=lambda row: row.new)

    def number_rows(self, rows: Iterable[Row]) -> Iterator[str]:
        """Yields each row with its line number, and an `@@` line wherever rows were left out."""
        follows = 1
        for row in rows:
            gap = f"@@ {self._headings.get((row.old, row.new), '')}".rstrip() + "\n" if row.new > follows else ""
            yield f"{gap}{row.mark}{row.old if row.mark == '-' else row.new}|{row.text}\n"
            follows = row.new + (row.mark != "-")
