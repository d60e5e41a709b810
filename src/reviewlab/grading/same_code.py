"""Compares versions of a file: as syntax where it can be parsed, and otherwise token by token."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import takewhile
from operator import eq
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewlab.analysis.syntax.document import Document

_STRING = r""""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
_TOKEN = re.compile(rf"{_STRING}|\w+|[<>=!]=+|&&|\|\||\+\+|--|\S")
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|(?<!\S)(?:#|//|-- ).*|/\*.*?(?:\*/|$)", re.MULTILINE)
_OPTIONAL = frozenset("(),;")


class SourceFile:
    """A version of a file. It is parsed when first needed, and only where it differs from its `original`."""

    def __init__(self, path: str, text: str, original: "SourceFile | None" = None) -> None:
        self.path, self.text, self._original = path, text, original

    def edit(self, text: str) -> "SourceFile":
        return SourceFile(self.path, text, self)

    @cached_property
    def _document(self) -> "Document | None":
        from reviewlab.analysis.languages.registry import language_of
        from reviewlab.analysis.syntax.document import Document, OtherVersion
        from reviewlab.analysis.syntax.lowering import Unparsable

        other = None
        if known := self._original and self._original._document:
            first, known_end, end = find_difference(known.lines, self.text.split("\n"))
            other = OtherVersion(known, range(first + 1, known_end + 1), range(first + 1, end + 1))
        with suppress(Unparsable):
            if language := language_of(self.path):
                document = Document(language, self.text, recovers=False, other=other)
                return None if document.error_line else document
        return None

    @property
    def is_broken(self) -> bool:
        """Whether it does not parse, though its original does."""
        return bool(self._original and self._original._document and not self._document)

    def is_same(self, other: "SourceFile") -> bool:
        """Whether `other` is certainly the same code."""
        if other.text == self.text:
            return True
        if not self._document:
            ours, theirs = self._cut_differences(other)
            return _TOKEN.findall(ours) == _TOKEN.findall(theirs)
        from reviewlab.analysis.compare.equivalence import are_equivalent

        return bool(other._document and are_equivalent(self._document.root, other._document.root))

    def may_be_same(self, other: "SourceFile") -> bool:
        """Whether a file with no parser differs from `other` only in what may be comments, quotes or punctuation."""
        if self._document:
            return False
        ours, theirs = map(_list_essentials, self._cut_differences(other))
        return ours == theirs

    def _cut_differences(self, other: "SourceFile") -> tuple[str, str]:
        ours, theirs = self.text.split("\n"), other.text.split("\n")
        first, our_end, their_end = find_difference(ours, theirs)
        return "\n".join(ours[first:our_end]), "\n".join(theirs[first:their_end])


# The rollouts of a group all ask about the same file.
load_source = lru_cache(maxsize=32)(SourceFile)


def find_difference(ours: list[str], theirs: list[str]) -> tuple[int, int, int]:
    """The index of the first line that differs, and in each list the index after the last."""
    first = sum(takewhile(bool, map(eq, ours, theirs)))
    shared = sum(takewhile(bool, map(eq, reversed(ours[first:]), reversed(theirs[first:]))))
    return first, len(ours) - shared, len(theirs) - shared


def _list_essentials(code: str) -> list[str]:
    tokens = _TOKEN.findall(_STRING_OR_COMMENT.sub(r"\1", code))
    return [token.replace("'", '"') for token in tokens if token not in _OPTIONAL]
