"""One changed file, and its masked view."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Literal

from reviewlab.core.hunks import Hunk, Row, apply_hunks, make_hunks
from reviewlab.core.notebooks import drop_outputs, size_limit
from reviewlab.core.paths import is_source, suffix
from reviewlab.core.records import frozen
from reviewlab.core.secrets.detection import find_secrets
from reviewlab.core.secrets.files import find_hidden, mask_file, mask_values
from reviewlab.core.secrets.masking import find_spans, mask_spans
from reviewlab.core.text import (
    MAX_FILE_BYTES,
    SNIFFED_BYTES,
    decode,
    decode_line,
    find_encoding,
    is_binary,
    printable,
    split_lines,
)

Side = Literal["old", "new"]
Status = Literal["added", "deleted", "modified", "renamed", "copied", "type_changed"]
Kind = Literal["file", "symlink", "submodule"]

_PAST_LIMIT = f"larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB"
TOO_LARGE = f"{_PAST_LIMIT}; split it, or list it under `exclude`"
LARGE_AND_DELETED = f"deleted, and {_PAST_LIMIT}"
EXCLUDED = "excluded by the settings"
_SIDES: tuple[Side, ...] = ("old", "new")
_BUILD_FILES = ("Dockerfile", "Makefile", "Jenkinsfile", "package.json", ".gitlab-ci.yml", "action.yml")


@frozen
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
    encoding: str = ""  # the one that its `# coding:` line declares, if it was decoded by that

    @classmethod
    def from_texts(cls, path: str, before: str | None, after: str | None) -> "FileChange":
        status: Status = "added" if before is None else "deleted" if after is None else "modified"
        old_path, new_path = (None if before is None else path), (None if after is None else path)
        texts = [text for text in (before, after) if text is not None]
        if is_binary(texts[-1][:SNIFFED_BYTES].encode(errors="replace"), path):
            return cls(old_path, new_path, status, binary=True)
        before, after = (text and text.removeprefix("\ufeff") for text in (before, after))
        return cls(old_path, new_path, status).with_texts(before, after)

    def with_contents(self, old: bytes | None, new: bytes | None, hunks: tuple[Hunk, ...] = ()) -> "FileChange":
        """`with_texts`, from each side's bytes."""
        encodings = (find_encoding(data) for data in (new, old) if data)
        file = replace(self, encoding=next((name for name in encodings if not name.startswith("utf")), ""))
        return file.with_texts(None if old is None else decode(old), None if new is None else decode(new), hunks)

    def with_texts(self, before: str | None, after: str | None, hunks: tuple[Hunk, ...] = ()) -> "FileChange":
        """The file with both sides, if they are within the size limit. `hunks` are used only if they explain them."""
        is_same = before == after
        if max(len(before or ""), len(after or "")) <= size_limit(self.path):
            before, after = drop_outputs(self.path, before, after)
        if max(len(before or ""), len(after or "")) > MAX_FILE_BYTES:
            return self.as_too_large(after or "", is_same=is_same)
        old, new = split_lines(before or ""), split_lines(after or "")
        if apply_hunks(old, hunks) != new:
            hunks = make_hunks(old, new)
        return replace(self, hunks=hunks, before=before, after=after)

    def as_too_large(self, start: str = "", *, is_same: bool = False) -> "FileChange":
        """The file marked as too large, given the `start` of its text. That is a failure only for new code."""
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
        return MaskedFileChange.wrap(self)

    def stabilise(self, code: str) -> str:
        """Code from this file as fingerprints hash it: as a diff shows it, whatever encoding the file declares."""
        if not self.encoding:
            return code
        is_node_key = re.search(r"\b(?:Literal|Name) ['\"]", code)  # which holds each string as its `repr`

        def decode_again(run: re.Match[str]) -> str:
            text = decode_line(run[0].encode(self.encoding, "replace"))
            return repr(text)[1:-1] if is_node_key else text

        return re.sub(r"[^\0-\x7f]+", decode_again, code)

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


class MaskedFileChange(FileChange):
    """A changed file with each side masked whole, on first use. Every line keeps its number."""

    unmasked: FileChange

    @classmethod
    def wrap(cls, file: FileChange) -> "MaskedFileChange":
        view = object.__new__(cls)  # `__init__` would set the three texts, which are computed lazily instead
        names = {field.name for field in fields(file)} - {"before", "after", "hunks"}
        vars(view).update({name: getattr(file, name) for name in names}, unmasked=file, masked=view)
        return view

    @cached_property
    def before(self) -> str | None:
        return self.unmasked.before and self._sides[0]

    @cached_property
    def after(self) -> str | None:
        return self.unmasked.after and self._sides[1]

    @cached_property
    def hunks(self) -> tuple[Hunk, ...]:
        old, new = map(split_lines, self._sides)
        in_order = sorted(old)
        return tuple(
            replace(hunk.with_text(old, new), heading=self._mask_heading(hunk.heading, in_order))
            for hunk in self.unmasked.hunks
        )

    @property
    def whole(self) -> bool:
        return self.unmasked.whole

    @cached_property
    def values(self) -> frozenset[str]:
        """What the masks hide, for `scrub`."""
        old, new = self._sides
        return find_hidden(self.unmasked.text("old"), old) | find_hidden(self.unmasked.text("new"), new)

    @cached_property
    def stable_lines(self) -> dict[Side, list[str]]:
        """The lines that fingerprints are made from, never shown. They must not shift when masking learns a form."""
        lines = {}
        for side in _SIDES:
            text = self.stabilise(self.unmasked.text(side))
            spans = [(secret.start, secret.end) for secret in find_secrets(text)]
            values = {text[start:end] for start, end in spans}
            masked = mask_values(mask_spans(text, spans, values, spare_names=False), self.paths)
            lines[side] = list(map(printable, split_lines(masked)))
        return lines

    @cached_property
    def _sides(self) -> list[str]:
        """The old text and the new. A value that either shows to be a secret is masked in both."""
        texts = self.unmasked.text("old"), self.unmasked.text("new")
        spans = find_spans(texts[0], self.old_path or ""), find_spans(texts[1], self.path)
        values = {text[start:end] for text, found in zip(texts, spans, strict=True) for start, end in found}
        paths = [path for path in (self.old_path, self.new_path) if path]
        return [mask_values(mask_spans(text, found, values), paths) for text, found in zip(texts, spans, strict=True)]

    def _mask_heading(self, heading: str, sorted_lines: Sequence[str]) -> str:
        """Git copies a heading from a line above the hunk, which may be any part of a secret."""
        if self.whole:
            at = bisect_left(sorted_lines, heading)
            return heading if "".join(sorted_lines[at : at + 1]).startswith(heading) else ""
        return mask_file(self.path, heading) if re.search(r"[ (:]", heading) else ""


def is_program(path: str) -> bool:
    """Whether a file is run, however large it is. SQL of that size is a dump."""
    is_build_file = path.rpartition("/")[2] in _BUILD_FILES or path.startswith(".github/workflows/")
    return is_build_file or (is_source(path) and suffix(path) != "sql")


def limit_size(file: FileChange) -> FileChange:
    """Applies the size limit to a file that a diff gave."""
    if max(sum(map(len, side.values())) + len(side) for side in (file.added, file.removed)) <= MAX_FILE_BYTES:
        return file
    if file.whole:
        return file.with_texts(file.before, file.after, file.hunks)
    old, new = (split_lines(text or "") for text in drop_outputs(file.path, file.text("old"), file.text("new")))
    if max(sum(map(len, lines)) + len(lines) for lines in (old, new)) > MAX_FILE_BYTES:
        return file.as_too_large("".join(new[:1]))
    return replace(file, hunks=tuple(hunk.with_text(old, new) for hunk in file.hunks))
