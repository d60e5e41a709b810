"""The files of a change as a page draws them, with secrets masked."""

from dataclasses import dataclass, replace

from reviewlab.core.change import FileChange, Status
from reviewlab.core.hunks import Hunk
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import split_lines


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
    # Whole sides are masked, since one line of a private key gives no sign of what it is.
    before, after = mask_secrets(file.text("old")), mask_secrets(file.text("new"))
    old, new = split_lines(before), split_lines(after)

    def masked(hunk: Hunk) -> Hunk:
        lines = (row.mark + (old[row.old - 1] if row.mark == "-" else new[row.new - 1]) for row in hunk.rows())
        return replace(hunk, lines=tuple(lines), heading=mask_secrets(hunk.heading))

    return FileDiff(
        file.path,
        file.old_path,
        file.new_path,
        file.status,
        file.binary,
        tuple(map(masked, file.hunks)),
        None if file.before is None else before,
        None if file.after is None else after,
    )
