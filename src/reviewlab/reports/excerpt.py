"""The lines of the diff to show with a finding."""

from functools import cached_property

from reviewlab.core.change import FileChange
from reviewlab.core.finding import Finding
from reviewlab.core.hunks import Row
from reviewlab.core.review import Review

_CONTEXT_ROWS = 2
_MAX_ROWS = 12
_MAX_CHARACTERS = 1000


class Excerpts:
    """The excerpts for a review's findings."""

    def __init__(self, review: Review) -> None:
        self._files = {outcome.file.path: _FileExcerpts(outcome.file) for outcome in review.files}

    def rows(self, finding: Finding) -> list[Row]:
        return [row._replace(text=row.text[:_MAX_CHARACTERS]) for row in self._files[finding.path].cut(finding)]


def is_at(row: Row, finding: Finding) -> bool:
    if finding.side == "old":
        return row.mark != "+" and finding.start_line <= row.old <= finding.end_line
    return row.mark != "-" and finding.start_line <= row.new <= finding.end_line


class _FileExcerpts:
    """One file, indexed so that an excerpt takes the same time however long the file is."""

    def __init__(self, file: FileChange) -> None:
        self._file = file

    def cut(self, finding: Finding) -> list[Row]:
        if position := self._positions.get((finding.side, finding.start_line)):
            rows, first = position
            start = max(first - _CONTEXT_ROWS, 0)
            hits = [first, *(at for at in range(first, min(start + _MAX_ROWS, len(rows))) if is_at(rows[at], finding))]
            last = rows[hits[-1]].old if finding.side == "old" else rows[hits[-1]].new
            end = hits[-1] + _CONTEXT_ROWS + 1 if last == finding.end_line else len(rows)
            return rows[start : min(end, start + _MAX_ROWS)]
        first = self._file.new_line_at(finding.start_line) if finding.side == "old" else finding.start_line
        last = min(first + finding.end_line - finding.start_line + 1, len(self._lines))
        shift, numbers = finding.start_line - first, range(max(first - 1, 1), last + 1)[:_MAX_ROWS]
        return [
            Row("+" if number in self._file.added else " ", number + shift, number, self._lines[number - 1])
            for number in numbers
        ]

    @cached_property
    def _positions(self) -> dict[tuple[str, int], tuple[list[Row], int]]:
        """For each side and line in the diff, its hunk's rows and its position among them."""
        positions = {}
        for rows in (list(hunk.rows()) for hunk in self._file.hunks):
            positions.update({("old", row.old): (rows, at) for at, row in enumerate(rows) if row.mark != "+"})
            positions.update({("new", row.new): (rows, at) for at, row in enumerate(rows) if row.mark != "-"})
        return positions

    @cached_property
    def _lines(self) -> list[str]:
        return self._file.lines("new") if self._file.whole else []
