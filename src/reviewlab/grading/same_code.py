"""Compares versions of a file: as syntax where it can be parsed, and otherwise token by token."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import takewhile
from operator import eq
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewlab.analysis.syntax.document import Document

_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_TOKEN = re.compile(rf"{_STRING}|\w+|[<>=!]=+|&&|\|\||\+\+|--|\S")
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|(?<!\S)(?:#|//|-- ).*|/\*.*?\*/")
_OPTIONAL = frozenset("(),;")


class SourceFile:
    """A file's text, to compare edited copies with. It is parsed once, and they only where they differ."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text

    @cached_property
    def _document(self) -> "Document | None":
        from reviewlab.analysis.languages.registry import language_of
        from reviewlab.analysis.syntax.document import Document
        from reviewlab.analysis.syntax.lowering import Unparsable

        with suppress(Unparsable):
            if language := language_of(self.path):
                document = Document(language, self.text, recovers=False)
                return None if document.error_line else document
        return None

    def is_same(self, text: str) -> bool:
        """Whether `text` is certainly the same code."""
        if text == self.text:
            return True
        if not self._document:
            ours, theirs = self._cut_differences(text)
            return _TOKEN.findall(ours) == _TOKEN.findall(theirs)
        from reviewlab.analysis.compare.equivalence import are_equivalent

        edited = self._parse_edited(self._document, text)
        return bool(edited and are_equivalent(self._document.root, edited.root))

    def may_be_same(self, text: str) -> bool:
        """Whether a file with no parser differs from `text` only in what may be comments, quotes or punctuation."""
        if self._document:
            return False
        ours, theirs = map(_list_essentials, self._cut_differences(text))
        return ours == theirs

    def is_broken_by(self, text: str) -> bool:
        return bool(self._document and not self._parse_edited(self._document, text))

    def _cut_differences(self, text: str) -> tuple[str, str]:
        ours, theirs = self.text.split("\n"), text.split("\n")
        first, our_end, their_end = find_difference(ours, theirs)
        return "\n".join(ours[first:our_end]), "\n".join(theirs[first:their_end])

    @staticmethod
    def _parse_edited(document: "Document", text: str) -> "Document | None":
        from reviewlab.analysis.syntax.document import Document, OtherVersion
        from reviewlab.analysis.syntax.lowering import Unparsable

        first, our_end, their_end = find_difference(document.lines, text.split("\n"))
        other = OtherVersion(document, range(first + 1, our_end + 1), range(first + 1, their_end + 1))
        with suppress(Unparsable):
            edited = Document(document.language, text, recovers=False, other=other)
            return None if edited.error_line else edited
        return None


# The rollouts of a group all ask about the same two texts.
load_source = lru_cache(maxsize=32)(SourceFile)


def find_difference(ours: list[str], theirs: list[str]) -> tuple[int, int, int]:
    """The index of the first line that differs, and in each list the index after the last."""
    first = sum(takewhile(bool, map(eq, ours, theirs)))
    shared = sum(takewhile(bool, map(eq, reversed(ours[first:]), reversed(theirs[first:]))))
    return first, len(ours) - shared, len(theirs) - shared


def _list_essentials(code: str) -> list[str]:
    tokens = _TOKEN.findall(_STRING_OR_COMMENT.sub(r"\1", code))
    return [token.replace("'", '"') for token in tokens if token not in _OPTIONAL]
