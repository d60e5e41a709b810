"""The lines of the diff to show with a finding."""

from reviewlab.core.change import FileChange
from reviewlab.core.finding import Finding
from reviewlab.core.hunks import Row
from reviewlab.core.review import Review

_AROUND = 2
_MAX_ROWS = 12


class Excerpts:
    def __init__(self, review: Review) -> None:
        self._files = {outcome.file.path: outcome.file for outcome in review.files}

    def rows(self, finding: Finding) -> list[Row]:
        return _rows_around(self._files[finding.path], finding)[:_MAX_ROWS]


def is_at(row: Row, finding: Finding) -> bool:
    if finding.side == "old":
        return row.mark != "+" and finding.start_line <= row.old <= finding.end_line
    return row.mark != "-" and finding.start_line <= row.new <= finding.end_line


def _rows_around(file: FileChange, finding: Finding) -> list[Row]:
    for hunk in file.hunks:
        rows = list(hunk.rows())
        hits = [at for at, row in enumerate(rows) if is_at(row, finding)]
        if hits and (rows[hits[0]].old if finding.side == "old" else rows[hits[0]].new) == finding.start_line:
            return rows[max(hits[0] - _AROUND, 0) : hits[-1] + _AROUND + 1]
    first = file.new_line_at(finding.start_line) if finding.side == "old" else finding.start_line
    lines = file.lines("new") if file.whole else []
    last = min(first + finding.end_line - finding.start_line + 1, len(lines))
    shift = finding.start_line - first
    return [
        Row("+" if x in file.added else " ", x + shift, x, lines[x - 1]) for x in range(max(first - 1, 1), last + 1)
    ]
