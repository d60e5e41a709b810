"""What an unfinished merge does by itself, as `git show` gives it for a merge commit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from reviewlab.core.change import FileChange
from reviewlab.core.hunks import make_hunks


def drop_merged_edits(ours: Sequence[FileChange], theirs: Sequence[FileChange]) -> Iterator[FileChange]:
    """Keeps what differs from both parents, given the same tree compared with each."""
    others = {file.path: file for file in theirs}
    for file in ours:
        if not (other := others.get(file.path)):
            continue
        if file.after is None or not (file.whole and other.whole):
            yield file
            continue
        before = list(_undo_own_edits(file, other))
        if hunks := make_hunks(before, file.lines("new")):
            status = "modified" if file.status == "added" and before else file.status
            text = None if status == "added" else "".join(f"{line}\n" for line in before)
            old_path = file.path if status == "modified" else file.old_path
            yield replace(file, old_path=old_path, status=status, hunks=hunks, before=text)


def _undo_own_edits(file: FileChange, other: FileChange) -> Iterator[str]:
    """The merged file without the lines that neither parent has, and with those that it takes from both."""
    lines, removed, at = file.lines("new"), set(other.removed.values()), 0
    for is_edit, group in groupby(file.rows(), key=lambda row: row.mark != " "):
        if is_edit:
            rows = list(group)
            yield from lines[at : rows[0].new - 1]
            at = rows[0].new - 1 + sum(row.mark == "+" for row in rows)
            own = {row.new for row in rows if row.mark == "+" and row.new in other.added}
            for row in rows:
                if row.new not in own if row.mark == "+" else own or row.text in removed:
                    yield row.text
    yield from lines[at:]
