"""One tree's part of the index. Nothing here depends on what else the index holds, or on the order it was stored in."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from reviewlab.analysis.languages.testcode import TestCode
from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.symbols.sources import MAX_RECOVERED
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.language import Language
from reviewlab.core.paths import suffix
from reviewlab.core.project import MaskedTree, TextTree, Tree
from reviewlab.retrieval.chunks import MAX_CHUNKS, Chunk, Outline, Symbol
from reviewlab.retrieval.excerpts import QuotedFile
from reviewlab.retrieval.store import IndexDatabase, StoredFile
from reviewlab.retrieval.terms import make_definition_term

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.project import ProjectSymbols


class Corpus:
    """The indexed files of one tree.

    Chunk ids differ between indexes, so sort by `place`. Copies of a file count once.
    """

    def __init__(self, store: IndexDatabase, tree: Tree, files: Mapping[str, StoredFile]) -> None:
        self._store = store
        self._tree = MaskedTree(tree)
        self.files = files
        self.is_test = cache(partial(TestCode(files.keys).includes, read=tree.read))
        self._paths: dict[int, list[str]] = {}
        for path in sorted(files):
            self._paths.setdefault(files[path].id, []).append(path)
        distinct = [files[paths[0]] for paths in self._paths.values()]
        self.chunk_count = sum(file.chunks for file in distinct)
        self.mean_length = sum(file.terms for file in distinct) / (self.chunk_count or 1)
        self._matches: dict[tuple[str, int], list[int]] = {}
        self._outlines: dict[str, Outline] = {}
        self._sources: dict[str, QuotedFile] = {}

    @cached_property
    def _scope(self) -> str:
        return self._store.scope(self._paths)

    @cached_property
    def layout(self) -> Layout:
        return _IndexedLayout(self)

    @cached_property
    def symbols(self) -> "ProjectSymbols":
        from reviewlab.analysis.symbols.project import ProjectSymbols

        return ProjectSymbols(self.layout, _parse)

    def chunks_with(self, term: str, limit: int = -1) -> list[int]:
        """The ids of the chunks that hold a term. Which ones a `limit` leaves out is arbitrary."""
        if (term, limit) not in self._matches:
            self._matches[term, limit] = self._store.matching(term, self._scope, limit)
        return self._matches[term, limit]

    def paths_with(self, term: str) -> set[str]:
        files = {chunk // MAX_CHUNKS for chunk in self.chunks_with(term)}
        return {path for file in files for path in self._paths[file]}

    def scan(self, text: str, paths: Iterable[str]) -> list[str]:
        """The files that hold a text in any case, before masking. The index cannot find part of a word."""
        wanted = text.lower()
        return [path for path in paths if wanted in (self._tree.unmasked.read(path) or "").lower()]

    def count_by_path(self, chunks: Iterable[int]) -> dict[str, int]:
        counts = Counter(chunk // MAX_CHUNKS for chunk in chunks)
        return {self._paths[file][0]: count for file, count in counts.items()}

    def paths_defining(self, name: str) -> set[str]:
        return self.paths_with(make_definition_term(name))

    def symbols_named(self, name: str, path: str) -> list[Symbol]:
        return [symbol for symbol in self.outline(path).symbols if symbol.name == name]

    def place(self, chunk: int) -> tuple[str, int]:
        """A chunk's file, and its position among that file's chunks."""
        return self._paths[chunk // MAX_CHUNKS][0], chunk % MAX_CHUNKS

    def chunk(self, chunk: int) -> Chunk:
        return self._store.chunk(chunk)

    def outline(self, path: str) -> Outline:
        if path not in self._outlines:
            self._outlines[path] = self._store.outline(self.files[path].id)
        return self._outlines[path]

    def source(self, path: str) -> QuotedFile:
        if path not in self._sources:
            self._sources[path] = QuotedFile(path, self._tree.read(path) or "", self.outline(path))
        return self._sources[path]


def _parse(_path: str, language: Language, text: str) -> Document:
    # Stepping over errors takes seconds in a large file, and ends at a time limit, which no prompt may depend on.
    return Document(language, text, recovers=len(text) <= MAX_RECOVERED)


class _IndexedLayout(Layout):
    """The indexed files, masked, for the symbol layer. It counts as a part of the project, so nothing is missing."""

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(TextTree(dict.fromkeys(corpus.files, "")), {})
        self._corpus = corpus

    def read(self, path: str) -> str | None:
        return self._corpus.source(path).text if path in self._corpus.files else None

    def search_any(self, words: tuple[str, ...], suffixes: tuple[str, ...]) -> list[str] | None:
        paths = {path for word in words for path in self._corpus.paths_with(word.lower())}
        return sorted(path for path in paths if suffix(path) in suffixes)

    def may_declare(self, path: str, name: str) -> bool:
        return path in self.shared(_find_defining, self._corpus, name)


def _find_defining(_: Layout, corpus: Corpus, name: str) -> set[str]:
    return corpus.paths_defining(name)
