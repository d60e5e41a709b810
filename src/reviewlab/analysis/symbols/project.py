"""The symbols of one revision of a project."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.symbols.module import ModuleSymbol
from reviewlab.analysis.symbols.scoping import Location, Scoping
from reviewlab.analysis.symbols.symbol import UNKNOWN, External, Missing, Symbol
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.lowering import Unparsable

MAX_FILE_CHARACTERS = 500_000  # of a file that is opened only to answer a question about another
MAX_DEPTH = 48  # of questions that wait for one another

_Result = TypeVar("_Result")


class ProjectSymbols:
    """One revision. It reads and parses a file when a question first needs it."""

    def __init__(self, layout: Layout, parse: Callable[[str, Language, str], Document] | None = None) -> None:
        self.layout = layout
        self._parse = parse or (lambda _, language, text: Document(language, text))
        self._files: dict[str, FileSymbols | None] = {}
        self._answers: dict[Hashable, Any] = {}
        self._modules: dict[Location, ModuleSymbol] = {}
        self._pending: set[Hashable] = set()

    def file(self, path: str) -> FileSymbols | None:
        """A file's symbols; None if it is absent, excluded, too large, unparsable or in no known language."""
        if path not in self._files:
            language = language_of(path)
            text = self.layout.read(path) if language else None
            is_readable = text is not None and (len(text) <= MAX_FILE_CHARACTERS or path in self.layout.changed)
            try:
                document = self._parse(path, language, text or "") if language and is_readable else None
            except Unparsable:
                document = None
            self._files[path] = FileSymbols(self, path, document) if document else None
        return self._files[path]

    def open(self, path: str, document: Document, *, is_whole: bool = True) -> FileSymbols:
        """The symbols of a document that the caller has parsed. Other files see it only if it is whole."""
        if (known := self._files.get(path)) and known.document is document:
            return known
        file = FileSymbols(self, path, document, is_whole=is_whole)
        if is_whole and not known and path in self.layout.changed:
            self._files[path] = file
        return file

    def load(self, location: Location, scoping: Scoping) -> Symbol:
        """What is at the end of an import."""
        if location.status == "external":
            return External(location.name)
        if location.status != "project":
            return Missing(location.name) if location.status == "missing" else UNKNOWN
        key = location._replace(name="", rest=())
        symbol: Symbol = self._modules.setdefault(key, ModuleSymbol(self, location, scoping))
        for name in location.rest:
            symbol = symbol.member(name)
        return symbol

    def answer(self, question: Hashable, compute: Callable[[], _Result], fallback: _Result) -> _Result:
        """Computes an answer once. A question that depends on itself, or on too long a chain, gets `fallback`."""
        if question not in self._answers:
            if question in self._pending or len(self._pending) >= MAX_DEPTH:
                return fallback
            self._pending.add(question)
            try:
                self._answers[question] = compute()
            except Unparsable:
                self._answers[question] = fallback
            finally:
                self._pending.discard(question)
        result: _Result = self._answers[question]
        return result

    def release(self) -> None:
        self._files.clear()
        self._answers.clear()
        self._modules.clear()
