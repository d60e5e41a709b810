"""A changed file as models see it: masked, printable and numbered."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from reviewlab.core.change import FileChange, Side
from reviewlab.core.hunks import Row
from reviewlab.core.secret_files import mask_values
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import one_line, printable, split_lines

_MAX_HEADING = 80


class Listing:
    """Quotes are grounded in these same lines, so one that holds the mask is still found."""

    def __init__(self, file: FileChange) -> None:
        self.file = file
        self.path = file.path
        # Whole files are masked, since one line of a private key gives no sign of what it is.
        self.lines: dict[Side, list[str]] = {"old": self._shown(file.text("old")), "new": self._shown(file.text("new"))}
        self.rows = [row._replace(text=self._text(row)) for row in file.rows()]
        self._headings = {(hunk.old_start, hunk.new_start): self._heading(hunk.heading) for hunk in file.hunks}

    @cached_property
    def in_hunks(self) -> set[int]:
        """The lines of the new file that the diff shows."""
        return {row.new for row in self.rows if row.mark != "-"}

    def widened(self, rows: Sequence[Row], lines: Iterable[int]) -> list[Row]:
        """`rows` with more unchanged lines of the new file around them."""
        new = self.lines["new"]
        more = [Row(" ", 0, line, new[line - 1]) for line in set(lines) - self.in_hunks if 0 < line <= len(new)]
        return sorted([*rows, *more], key=lambda row: row.new)

    def numbered(self, rows: Iterable[Row]) -> Iterator[str]:
        """The text for each row, which begins with an `@@` line where something was left out."""
        follows = 1
        for row in rows:
            gap = f"@@ {self._headings.get((row.old, row.new), '')}".rstrip() + "\n" if row.new > follows else ""
            yield f"{gap}{row.mark}{row.old if row.mark == '-' else row.new}|{row.text}\n"
            follows = row.new + (row.mark != "-")

    def _text(self, row: Row) -> str:
        lines, number = (self.lines["old"], row.old) if row.mark == "-" else (self.lines["new"], row.new)
        return lines[number - 1] if 0 < number <= len(lines) else printable(self._masked(row.text))

    def _heading(self, heading: str) -> str:
        # Git takes it from a line above the hunk, which may be a secret.
        if self.file.whole and not any(line.startswith(heading) for line in self.lines["old"]):
            return ""
        return one_line(self._masked(heading))[:_MAX_HEADING]

    def _shown(self, text: str) -> list[str]:
        return [printable(line) for line in split_lines(self._masked(text))]

    def _masked(self, text: str) -> str:
        return mask_values(mask_secrets(text), self.file.paths)
