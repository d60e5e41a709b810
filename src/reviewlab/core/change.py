"""A change: what is reviewed, wherever it came from."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.hunks import Hunk, Row, apply_hunks, make_hunks
from reviewlab.core.notebooks import drop_outputs, size_limit
from reviewlab.core.paths import is_source, suffix
from reviewlab.core.text import MAX_FILE_BYTES, SNIFFED_BYTES, is_binary, split_lines

if TYPE_CHECKING:
    from reviewlab.core.masked import MaskedFileChange

Side = Literal["old", "new"]
Status = Literal["added", "deleted", "modified", "renamed", "copied", "type_changed"]
Kind = Literal["file", "symlink", "submodule"]

_PAST_LIMIT = f"larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB"
TOO_LARGE = f"{_PAST_LIMIT}; split it, or list it under `exclude`"
LARGE_AND_DELETED = f"deleted, and {_PAST_LIMIT}"
EXCLUDED = "excluded by the settings"
_BUILD_FILES = ("Dockerfile", "Makefile", "Jenkinsfile", "package.json", ".gitlab-ci.yml", "action.yml")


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
    is_filtered: bool = False  # git stores a pointer or ciphertext in its place

    @classmethod
    def from_texts(cls, path: str, before: str | None, after: str | None) -> "FileChange":
        status: Status = "added" if before is None else "deleted" if after is None else "modified"
        old_path, new_path = (None if before is None else path), (None if after is None else path)
        texts = [text for text in (before, after) if text is not None]
        if is_binary(texts[-1][:SNIFFED_BYTES].encode(errors="replace"), path):
            return cls(old_path, new_path, status, binary=True)
        before, after = (text and text.removeprefix("\ufeff") for text in (before, after))
        return cls(old_path, new_path, status).with_texts(before, after)

    def with_texts(self, before: str | None, after: str | None, hunks: tuple[Hunk, ...] = ()) -> "FileChange":
        """The file with both sides, if they are within the size limit. `hunks` are used only if they explain them."""
        is_same = before == after
        if _longest(before, after) <= size_limit(self.path):
            before, after = drop_outputs(self.path, before, after)
        if _longest(before, after) > MAX_FILE_BYTES:
            return self.as_too_large(after or "", is_same=is_same)
        old, new = split_lines(before or ""), split_lines(after or "")
        if apply_hunks(old, hunks) != new:
            hunks = make_hunks(old, new)
        return replace(self, hunks=hunks, before=before, after=after)

    def as_too_large(self, start: str = "", *, is_same: bool = False) -> "FileChange":
        """The file without its text, which begins with `start`. It fails only if that leaves new code unread."""
        file = replace(self, before=None, after=None, failure="")
        if not self.new_path:
            return replace(file, left_out=LARGE_AND_DELETED)
        if is_same and self.status != "copied" and suffix(self.old_path or "") == suffix(self.path):
            return replace(file, left_out=f"its contents are unchanged, and {_PAST_LIMIT}")
        if is_program(self.path) or start.startswith("#!"):
            return replace(file, failure=TOO_LARGE)
        return replace(file, left_out=f"data, and {_PAST_LIMIT}")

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
        from reviewlab.core.diff import parse_diff  # the parser builds on this module

        files = parse_diff(diff.encode(errors="replace") if isinstance(diff, str) else diff)
        return cls(tuple(map(_within_limit, files)), title, description, origin="the supplied diff")

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}


def is_program(path: str) -> bool:
    """Whether a file is run, however large it is. SQL of that size is a dump."""
    is_build_file = path.rpartition("/")[2] in _BUILD_FILES or path.startswith(".github/workflows/")
    return is_build_file or (is_source(path) and suffix(path) != "sql")


def _longest(*texts: str | None) -> int:
    return max(len(text or "") for text in texts)


def _within_limit(file: FileChange) -> FileChange:
    if max(sum(map(len, side.values())) + len(side) for side in (file.added, file.removed)) <= MAX_FILE_BYTES:
        return file
    if file.whole:
        return file.with_texts(file.before, file.after, file.hunks)
    old, new = (split_lines(text or "") for text in drop_outputs(file.path, file.text("old"), file.text("new")))
    if max(sum(map(len, lines)) + len(lines) for lines in (old, new)) > MAX_FILE_BYTES:
        return file.as_too_large("".join(new[:1]))

    def shorten(row: Row) -> str:
        return row.mark + "".join(old[row.old - 1 : row.old] if row.mark == "-" else new[row.new - 1 : row.new])

    return replace(file, hunks=tuple(replace(hunk, lines=tuple(map(shorten, hunk.rows()))) for hunk in file.hunks))
