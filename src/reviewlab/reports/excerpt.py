"""The lines of the diff to show with a finding, masked."""

from reviewlab.core.change import FileChange, Side
from reviewlab.core.finding import Finding
from reviewlab.core.hunks import Row
from reviewlab.core.review import Review
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import split_lines

_AROUND = 2
_MAX_ROWS = 12


class Excerpts:
    def __init__(self, review: Review) -> None:
        self._files = {outcome.file.path: outcome.file for outcome in review.files}
        self._masked: dict[tuple[str, Side], list[str]] = {}

    def rows(self, finding: Finding) -> list[Row]:
        file = self._files[finding.path]
        rows = _rows_around(file, finding)
        # Whole files are masked, since one line of a private key gives no sign of what it is.
        return [row._replace(text=self._line(file, row)) for row in rows[:_MAX_ROWS]]

    def _line(self, file: FileChange, row: Row) -> str:
        side: Side = "old" if row.mark == "-" else "new"
        if (file.path, side) not in self._masked:
            self._masked[file.path, side] = split_lines(mask_secrets(file.text(side)))
        number = row.old if side == "old" else row.new
        return "".join(self._masked[file.path, side][number - 1 : number])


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
    last = min(first + finding.end_line - finding.start_line + 1, len(file.lines("new")) if file.whole else 0)
    shift = finding.start_line - first
    return [Row("+" if x in file.added else " ", x + shift, x, "") for x in range(max(first - 1, 1), last + 1)]
