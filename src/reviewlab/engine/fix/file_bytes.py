"""Edits a file's lines while keeping every other byte."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from reviewlab.core.records import frozen
from reviewlab.core.secrets.files import mask_file
from reviewlab.core.text import MAX_FILE_BYTES, decode, find_encoding, is_binary, split_lines
from reviewlab.git.repository import Repository
from reviewlab.git.trees import read_regular_file

_NOT_UTF8 = re.compile(r"[\udc80-\udcff]|\A(?:.*\n)?.*coding[:=][ \t\"']*(?!utf[-_]?8)\w", re.I)
_UNWRITABLE = "it cannot be written in the file's encoding"
_BOM = "\ufeff"
LINE = re.compile(r"[^\n]*\n|[^\n]+")


class FixRefused(Exception):
    """A fix cannot be offered or written. The message says why."""


@frozen
class FileBytes:
    """A file's bytes, and its lines."""

    path: str
    data: bytes

    @classmethod
    def read(cls, root: Path, path: str) -> "FileBytes":
        try:
            content = read_regular_file(root, path)
        except OSError as error:
            raise FixRefused(f"the file cannot be read ({error.strerror})") from error
        if content is None:
            raise FixRefused("it is a link, lies behind one, or is not a regular file of this project")
        if content[1] > MAX_FILE_BYTES or is_binary(content[0]):
            raise FixRefused("the file is now binary or too large")
        return cls(path, content[0])

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(decode(self.data))

    @cached_property
    def masked_lines(self) -> list[str]:
        return split_lines(mask_file(self.path, decode(self.data)))

    @cached_property
    def raw_lines(self) -> list[str]:
        """The lines with their endings, and with an escape for each undecodable byte."""
        return LINE.findall(self._raw_text.removeprefix(_BOM))

    def encode_lines(self, span: range, lines: Sequence[str]) -> list[str]:
        """`lines` as the raw lines that would replace `span`. A character is written as the file already writes it."""
        old = self.raw_lines[span.start : span.stop]
        if [*map(len, split_lines("".join(old)))] != [*map(len, self.lines[span.start : span.stop])]:
            raise FixRefused(_UNWRITABLE)
        if not all(map(str.isascii, lines)) and _NOT_UTF8.search(raw := "".join(self.raw_lines)):
            text = decode(self.data)
            spelling = dict(zip(text, raw, strict=True)) if len(text) == len(raw) else {}
            if not all(char.isascii() or char in spelling.keys() - {"\ufffd"} for char in set("".join(lines))):
                raise FixRefused(_UNWRITABLE)
            lines = [line.translate(str.maketrans(spelling)) for line in lines]
        end = _get_line_ending(old[0]) or _get_line_ending(self.raw_lines[span.start - 1]) or "\n"
        return [line + end for line in lines[:-1]] + [line + _get_line_ending(old[-1]) for line in lines[-1:]]

    def splice(self, replacements: Iterable[tuple[range, Sequence[str]]]) -> bytes:
        """The file with raw lines in place of each range, which counts from 0. All other lines keep their bytes."""
        lines = list(self.raw_lines)
        for span, new in sorted(replacements, key=lambda pair: (pair[0].start, pair[0].stop))[::-1]:
            lines[span.start : span.stop] = new
        mark = _BOM if self._raw_text.startswith(_BOM) else ""
        try:
            return (mark + "".join(lines)).encode(self._encoding, "surrogateescape")
        except UnicodeError as error:
            raise FixRefused(_UNWRITABLE) from error

    @cached_property
    def _encoding(self) -> str:
        return find_encoding(self.data)

    @cached_property
    def _raw_text(self) -> str:
        with suppress(UnicodeError):
            text = self.data.decode(self._encoding, "surrogateescape")
            if text.encode(self._encoding, "surrogateescape") == self.data:  # cp932 spells some characters two ways
                return text
        raise FixRefused(_UNWRITABLE)


def read_branch(repository: Repository) -> str | None:
    return repository.line("symbolic-ref", "-q", "HEAD")


def _get_line_ending(line: str) -> str:
    return next((end for end in ("\r\n", "\n") if line.endswith(end)), "")
