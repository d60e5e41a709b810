"""A changed file with both versions parsed, and the functions that differ between them."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.change_index import ChangeIndex
from reviewlab.analysis.compare.pairing import FunctionPair, pair_functions
from reviewlab.analysis.memo import Memo
from reviewlab.analysis.symbols.sources import Sources
from reviewlab.analysis.syntax.document import Definition, Document, OtherVersion
from reviewlab.analysis.syntax.indexes import LinesByWord, group_by
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.nodes import Function
from reviewlab.core.change import Change, FileChange, Side
from reviewlab.core.records import record

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols


@record
class ParsedFile:
    """The old or the new version of a changed file."""

    path: str
    side: Side
    document: Document
    file: FileChange
    sources: Sources

    @cached_property
    def symbols(self) -> "FileSymbols":
        """What its names mean, in its own revision of the project."""
        path = self.file.old_path if self.side == "old" else self.file.new_path
        is_whole = self.file.whole and path is not None
        return self.sources.symbols(self.side).open(path or self.path, self.document, is_whole=is_whole)

    @property
    def lines(self) -> list[str]:
        return self.document.lines

    @cached_property
    def lines_by_word(self) -> LinesByWord:
        return LinesByWord(self.lines)

    def named(self, name: str, kind: str = "") -> list[Definition]:
        """The definitions with this name, of one kind or of any."""
        return [definition for definition in self._by_name.get(name, ()) if kind in ("", definition.kind)]

    @cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        return group_by(self.document.outline, lambda definition: definition.name)


class FileComparison(Memo):
    """A changed file. `old`, `new` and `pairs` need a language; an absent side is an empty document."""

    def __init__(
        self, file: FileChange, language: Language | None, change_index: ChangeIndex, sources: Sources | None = None
    ) -> None:
        super().__init__()
        self.sources = sources or Sources.of(Change((file,)))
        self.file = file
        self.path = file.path
        self.language = language
        self.change_index = change_index
        self.is_test = file.path in change_index.tests

    @cached_property
    def old(self) -> ParsedFile:
        return ParsedFile(self.path, "old", self.parse("old"), self.file, self.sources)

    @cached_property
    def new(self) -> ParsedFile:
        return ParsedFile(self.path, "new", self.parse("new"), self.file, self.sources)

    def parse(self, side: Side) -> Document:
        assert self.language
        text = self.file.text(side)
        path = (self.file.old_path if side == "old" else None) or self.path
        if not self.file.whole:
            return self.sources.parse(path, self.language, self.language.complete(text))
        is_edited = side == "old" and text and self.file.after
        other = OtherVersion(self.new.document, self.file.added, self.file.removed) if is_edited else None
        return self.sources.parse(path, self.language, text, other)

    @cached_property
    def pairs(self) -> list[FunctionPair]:
        """The functions that were changed, added or removed."""
        if self.file.new_path is None:
            return []
        return pair_functions(self.old.document.outline, self.new.document.outline)

    @cached_property
    def added_functions(self) -> list[Function]:
        return [pair.after for pair in self.pairs if pair.after and not pair.before]

    def adds_any(self, lines: Iterable[int]) -> bool:
        return any(line in self.file.added for line in lines)

    def has_moved_here(self, lines: Iterable[int]) -> bool:
        """Whether the change took these lines of the new file out of another file."""
        text = "\n".join(self.new.lines[line - 1] for line in lines)
        return self.change_index.removed.has_lines(text, besides=self.path)
