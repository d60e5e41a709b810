"""A file as lines that turn back into exactly its bytes."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reviewlab.core.text import MAX_FILE_BYTES, decode, is_binary, split_lines, wide_encoding
from reviewlab.git.trees import read_regular_file

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be", codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be", codecs.BOM_UTF8: "utf-8",
}  # fmt: skip
_DECLARED = re.compile(rb"(?:.*\n)?[ \t]*#.*coding[:=][ \t]*(?!utf[-_]?8)\w", re.I)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Refusal(Exception):
    """Why a fix is not offered."""


@dataclass(frozen=True)
class Source:
    path: str
    data: bytes

    @classmethod
    def read(cls, root: Path, path: str) -> "Source":
        try:
            content = read_regular_file(root, path)
        except OSError as error:
            raise Refusal(f"the file cannot be read ({error.strerror})") from error
        if content is None:
            raise Refusal("it is a link, lies behind one, or is not a regular file of this project")
        if content[1] > MAX_FILE_BYTES or is_binary(content[0]):
            raise Refusal("the file is now binary or too large")
        return cls(path, content[0])

    @cached_property
    def lines(self) -> list[str]:
        """As reviewers saw them."""
        return split_lines(decode(self.data))

    def with_lines(self, replacements: Sequence[tuple[range, Sequence[str]]]) -> bytes:
        """Each range counts from 0. All other lines keep their bytes, even in a file of mixed line ends."""
        try:
            lines = _LINE.findall(self.data[len(self._mark) :].decode(self._encoding))
            for span, new in sorted(replacements, key=lambda each: each[0].start, reverse=True):
                ends = [_end(line) for line in lines[span.start : span.stop]]
                usual = ends[0] or _end(lines[span.start - 1]) or "\n"
                lines[span.start : span.stop] = [x + usual for x in new[:-1]] + [x + ends[-1] for x in new[-1:]]
            return self._mark + "".join(lines).encode(self._encoding)
        except UnicodeError as error:
            raise Refusal("it cannot be written in the file's encoding") from error

    @cached_property
    def _mark(self) -> bytes:
        return next((mark for mark in _MARKS if self.data.startswith(mark)), b"")

    @cached_property
    def _encoding(self) -> str:
        """Latin-1 stands for any encoding of single bytes, since it keeps each of them."""
        if wide := wide_encoding(self.data):
            return _MARKS.get(self._mark, wide)
        is_utf8 = self.data.decode(errors="replace").encode() == self.data
        return "utf-8" if is_utf8 and not (self.data.isascii() and _DECLARED.match(self.data)) else "latin-1"


def _end(line: str) -> str:
    return next((end for end in ("\r\n", "\n") if line.endswith(end)), "")
