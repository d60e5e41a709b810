"""A change: what is reviewed, wherever it came from."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.hunks import Hunk, Row, make_hunks
from reviewlab.core.text import MAX_FILE_BYTES, SNIFFED_BYTES, is_binary, split_lines

if TYPE_CHECKING:
    from reviewlab.core.masked import MaskedFileChange

Side = Literal["old", "new"]
Status = Literal["added", "deleted", "modified", "renamed", "copied", "type_changed"]
Kind = Literal["file", "symlink", "submodule"]

TOO_LARGE = f"larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB; split it, or list it under `exclude`"


@dataclass(frozen=True)
class FileChange:
    """One changed file. `before` and `after` are None for a missing side, and where only the hunks are known."""

    old_path: str | None
    new_path: str | None
    status: Status
    hunks: tuple[Hunk, ...] = ()
    before: str | None = None
    after: str | None = None
    binary: bool = False
    kind: Kind = "file"
    failure: str = ""  # why the contents could not be had
    left_out: str = ""  # why the contents were deliberately not read
    old_blob: str = ""  # git's id for the old contents, as a diff abbreviates it

    @classmethod
    def from_texts(cls, path: str, before: str | None, after: str | None) -> "FileChange":
        status: Status = "added" if before is None else "deleted" if after is None else "modified"
        old_path, new_path = (None if before is None else path), (None if after is None else path)
        texts = [text for text in (before, after) if text is not None]
        if is_binary(texts[-1][:SNIFFED_BYTES].encode(errors="replace"), path):
            return cls(old_path, new_path, status, binary=True)
        if any(len(text) > MAX_FILE_BYTES for text in texts):
            return cls(old_path, new_path, status, failure=TOO_LARGE)
        before, after = (text and text.removeprefix("\ufeff") for text in (before, after))
        hunks = make_hunks(split_lines(before or ""), split_lines(after or ""))
        return cls(old_path, new_path, status, hunks, before, after)

    @property
    def path(self) -> str:
        """The name by which findings and reports know the file."""
        return self.new_path or self.old_path or ""

    @property
    def paths(self) -> list[str]:
        """The paths that the change writes to or takes away. The source of a copy is not one."""
        names = (self.new_path,) if self.status == "copied" else (self.old_path, self.new_path)
        return [name for name in dict.fromkeys(names) if name]

    @property
    def whole(self) -> bool:
        """Whether the full text of every side is known."""
        return (self.old_path is None or self.before is not None) and (self.new_path is None or self.after is not None)

    @cached_property
    def masked(self) -> "MaskedFileChange":
        """The same file with its secrets masked, which is all that may be shown, stored or sent."""
        from reviewlab.core.masked import MaskedFileChange  # it builds on this module

        return MaskedFileChange.wrap(self)

    def rows(self) -> Iterator[Row]:
        for hunk in self.hunks:
            yield from hunk.rows()

    @cached_property
    def added(self) -> dict[int, str]:
        """The text of each added line, by its number in the new file."""
        return {row.new: row.text for row in self.rows() if row.mark == "+"}

    @cached_property
    def removed(self) -> dict[int, str]:
        """The text of each removed line, by its number in the old file."""
        return {row.old: row.text for row in self.rows() if row.mark == "-"}

    def text(self, side: Side) -> str:
        """One side's text. Where only hunks are known, blank lines stand for the rest, so that numbers hold."""
        if (whole := self.before if side == "old" else self.after) is not None:
            return whole
        parts, line = [], 1
        for hunk in self.hunks:
            start, lines = (hunk.old_start, hunk.old_lines()) if side == "old" else (hunk.new_start, hunk.new_lines())
            parts += ["\n" * (start - line), *(f"{text}\n" for text in lines)]
            line = start + len(lines)
        return "".join(parts)

    def lines(self, side: Side) -> list[str]:
        return split_lines(self.text(side))

    def new_line_at(self, old_line: int) -> int:
        """Where a line of the old file now stands; for a removed one, the line that took its place."""
        at = bisect_right(self._rows, old_line, key=lambda row: row.old)
        if not at:
            return old_line
        row = self._rows[at - 1]
        if row.old == old_line and row.mark != "+":
            return row.new
        return old_line + (row.new + (row.mark != "-")) - (row.old + (row.mark != "+"))

    @cached_property
    def _rows(self) -> list[Row]:
        return list(self.rows())


@dataclass(frozen=True)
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
        changed = (FileChange.from_texts(path, old, new) for path, (old, new) in files.items() if old != new)
        return cls(tuple(changed), title, description)

    @classmethod
    def from_diff(cls, diff: str | bytes, title: str = "", description: str = "") -> "Change":
        """A change from a unified diff, of which only the hunks are known."""
        from reviewlab.core.diff import parse_diff  # the parser builds on this module

        files = parse_diff(diff.encode(errors="replace") if isinstance(diff, str) else diff)
        return cls(tuple(map(_within_limit, files)), title, description, origin="the supplied diff")

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}


def _within_limit(file: FileChange) -> FileChange:
    size = max(sum(map(len, side.values())) + len(side) for side in (file.added, file.removed))
    return replace(file, failure=TOO_LARGE, before=None, after=None) if size > MAX_FILE_BYTES else file
