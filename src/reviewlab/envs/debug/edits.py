"""What changed between two states of a debugging episode, whichever action changed it."""

from dataclasses import replace

from pydantic import BaseModel

from reviewlab.core.change import FileChange, Status
from reviewlab.core.diff import parse_diff
from reviewlab.core.diff.parser import Sections
from reviewlab.core.diff.series import combine
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.hunks import Hunk
from reviewlab.envs.debug.models import DebugState

_OPPOSITES: dict[Status, Status] = {"added": "deleted", "deleted": "added"}


class FileEdit(BaseModel):
    """The change to one file. It has no hunks if the file is binary, or if no line differs."""

    path: str
    status: Status
    hunks: list[Hunk]


def list_edits(before: DebugState, after: DebugState) -> list[FileEdit]:
    files: list[FileChange]
    if before.current_code != after.current_code:
        files = [FileChange.from_texts("program.py", before.current_code, after.current_code)]
    elif before.diff != after.diff:
        try:
            files = [file.masked for file in _subtract(after.diff, before.diff)]
        except ReviewlabError:  # such as a diff over the parser's limit: the names are still known
            paths = sorted({*before.changed_files, *after.changed_files})
            files = [FileChange(path, path, "modified") for path in paths]
    else:
        return []
    return [FileEdit(path=file.path, status=file.status, hunks=list(file.hunks)) for file in files]


def _subtract(later: str, earlier: str) -> list[FileChange]:
    """Both diffs start from the task's tree, so undoing one and applying the other gives what lies between."""
    old, new = (set(parse_diff(diff.encode(errors="replace")) if diff else ()) for diff in (earlier, later))
    undone = [
        replace(
            file,
            old_path=file.new_path,
            new_path=file.old_path,
            status=_OPPOSITES.get(file.status, file.status),
            hunks=tuple(hunk.reversed() for hunk in file.hunks),
        )
        for file in old - new
    ]
    return sorted(combine(Sections([undone, list(new - old)], newest_first=False)), key=lambda file: file.path)
