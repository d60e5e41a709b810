"""A change: what is reviewed, wherever it came from."""

from collections.abc import Mapping
from functools import cached_property

from reviewlab.core.diff import parse_diff
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.file_change import EXCLUDED, LARGE_AND_DELETED, FileChange, Side, Status, is_program, limit_size
from reviewlab.core.records import frozen

__all__ = ["EXCLUDED", "Change", "FileChange", "Side", "Status", "is_program"]


@frozen
class Change:
    """The files of a change. `origin` says in words what was compared with what."""

    files: tuple[FileChange, ...]
    title: str = ""
    description: str = ""
    origin: str = ""

    @classmethod
    def from_texts(
        cls, files: Mapping[str, tuple[str | None, str | None]], title: str = "", description: str = ""
    ) -> "Change":
        """A change from each path's text before and after, with None for an absent side."""
        for path, pair in files.items():
            is_pair = isinstance(pair, tuple | list) and len(pair) == 2
            if not (path and is_pair and all(text is None or isinstance(text, str) for text in pair)):
                raise ReviewlabError(f"cannot read the entry for {path!r}", "Give a path and (before, after) as str.")
        changed = {path: FileChange.from_texts(path, old, new) for path, (old, new) in files.items() if old != new}
        # Texts name no renames, so a large file that moves would seem to be new code.
        deleted = {files[path][0]: path for path, file in changed.items() if file.left_out == LARGE_AND_DELETED}
        for path, (old, new) in files.items():
            if old is None and (source := deleted.pop(new, None)):
                del changed[source]
                changed[path] = FileChange(source, path, "renamed").with_texts(new, new)
        return cls(tuple(changed.values()), title, description)

    @classmethod
    def from_diff(cls, diff: str | bytes, title: str = "", description: str = "") -> "Change":
        """A change from a unified diff, of which only the hunks are known."""
        files = parse_diff(diff.encode(errors="replace") if isinstance(diff, str) else diff)
        return cls(tuple(map(limit_size, files)), title, description, origin="the supplied diff")

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}
