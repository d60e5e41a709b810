"""The files of a change as the web UI shows them."""

from dataclasses import dataclass

from reviewlab.core.change import Status
from reviewlab.core.hunks import Hunk
from reviewlab.core.review import FileOutcome


@dataclass(frozen=True)
class FileDiff:
    """One changed file. `before` and `after` are whole texts: null for a missing side, or if only hunks are known."""

    path: str
    old_path: str | None
    new_path: str | None
    status: Status
    binary: bool
    hunks: tuple[Hunk, ...]
    before: str | None
    after: str | None


def build_diff(outcome: FileOutcome) -> FileDiff:
    file = outcome.file
    hunks = file.hunks if outcome.coverage != "skipped" or outcome.is_unread else ()
    return FileDiff(file.path, file.old_path, file.new_path, file.status, file.binary, hunks, file.before, file.after)
