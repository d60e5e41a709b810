"""The files of a change as a page draws them, with secrets masked."""

from dataclasses import dataclass

from reviewlab.core.change import FileChange, Status
from reviewlab.core.hunks import Hunk


@dataclass(frozen=True)
class FileDiff:
    """`before` and `after` are the whole texts. They are null for a missing side, and where only hunks are known."""

    path: str
    old_path: str | None
    new_path: str | None
    status: Status
    binary: bool
    hunks: tuple[Hunk, ...]
    before: str | None
    after: str | None


def diff_of(file: FileChange) -> FileDiff:
    file = file.masked
    return FileDiff(
        file.path, file.old_path, file.new_path, file.status, file.binary, file.hunks, file.before, file.after
    )
