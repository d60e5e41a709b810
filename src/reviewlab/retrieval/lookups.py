"""Answers look-ups from the index of one revision, so that a model sees only masked files that are not excluded."""

import re
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple

from reviewlab.core.finding import Evidence
from reviewlab.core.paths import count_shared_folders, is_source
from reviewlab.core.project import Tree
from reviewlab.core.text import count, split_words
from reviewlab.retrieval import excerpts
from reviewlab.retrieval.chunks import Symbol, preamble_start
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.index import query_index
from reviewlab.retrieval.search import rank
from reviewlab.retrieval.terms import terms

LookupKind = Literal["definition", "uses", "lines", "search"]

MAX_DEFINITIONS = 3
MAX_LINES = 200  # of one definition or range
MAX_EXCERPTS = 6  # of the matches, with the lines around them
MAX_LISTED = 30  # further matches, on one line each
MAX_FILES_READ = 80
MAX_RANKED = 3
_CONTEXT_LINES = 3
_MAX_LISTED_LENGTH = 160
_NAME = re.compile(r"[\w$]+")


class Lookup(NamedTuple):
    """What a model asks to see. `query` is a name or a text, and `path` a file or folder to keep to."""

    kind: LookupKind
    query: str = ""
    path: str = ""
    start_line: int = 1
    end_line: int | None = None


class LookupResult(NamedTuple):
    """The code that was found, best first. `listing` is what else there is, a line each, or why there is nothing."""

    pieces: Sequence[Evidence] = ()
    listing: Sequence[str] = ()


class CodeBrowser:
    """Answers look-ups, for any number of threads."""

    def __init__(self, tree: Tree, is_excluded: Callable[[str], bool]) -> None:
        self._tree, self._is_excluded = tree, is_excluded
        self._lock = threading.Lock()  # git's reader serves one thread at a time

    def look_up(self, lookups: Sequence[Lookup], near: Sequence[str]) -> list[LookupResult]:
        """Answers each look-up. Files that are close to those in `near` come first."""

        def answer(corpus: Corpus) -> list[LookupResult]:
            return [_Finder(corpus, lookup, near).answer() for lookup in lookups]

        with self._lock:
            return query_index([self._tree], answer, self._is_excluded)


class _Finder:
    def __init__(self, corpus: Corpus, lookup: Lookup, near: Sequence[str]) -> None:
        self._corpus, self._lookup, self._near = corpus, lookup, near
        self._scope = _select_paths(corpus.files, lookup.path)
        *self._owners, self._name = _split_name(lookup.query)

    def answer(self) -> LookupResult:
        if not self._scope:
            return LookupResult(listing=["No such file can be shown: it is missing, excluded, or not source or text."])
        answerers = {"definition": self._define, "uses": self._find_uses, "lines": self._read, "search": self._search}
        result = answerers[self._lookup.kind]()
        searched = count(len(self._scope), "file")
        return result if any(result) else LookupResult(listing=[f"Nothing in the {searched} that can be searched."])

    def _read(self) -> LookupResult:
        if len(self._scope) > 1:
            return LookupResult(listing=["That names several files:", *_limit(sorted(self._scope))])
        source, start = self._corpus.source(min(self._scope)), max(self._lookup.start_line, 1)
        size = [f"The file has {count(len(source.lines), 'line')}."]
        end = min(max(self._lookup.end_line or len(source.lines), start), start + MAX_LINES - 1)
        pieces = [source.quote(start, end, "lines")] if start <= len(source.lines) else []
        return LookupResult(pieces, [*size, *self._describe_imports(pieces)])

    def _define(self) -> LookupResult:
        paths = self._sort(self._corpus.paths_defining(self._name))
        found = [(path, symbol) for path in paths for symbol in self._corpus.symbols_named(self._name, path)]
        owned = [(path, symbol) for path, symbol in found if self._is_qualified(path, symbol)]
        if not (found := owned or found):
            # Attributes, parameters and locals have no entry in an outline.
            assigned = self._grep_name(r"\s*(:[^=]+|:)?=(?![=>])", "assignment to")
            return (
                assigned if assigned.pieces else self._grep_name(r"(?![\w$])", "no definition found, but a mention of")
            )
        pieces = [self._quote_definition(*place) for place in found[:MAX_DEFINITIONS]]
        others = [f"{path}:{symbol.start}: {symbol.label}" for path, symbol in found[MAX_DEFINITIONS:]]
        path, first = found[0]
        members = (member for member in self._corpus.outline(path).symbols if member.owner == first.label)
        cut = [f"{path}:{each.start}: {each.label}" for each in members if each.start > (pieces[0].end_line or 0)]
        return LookupResult(pieces, _limit([*others, *cut]))

    def _is_qualified(self, path: str, symbol: Symbol) -> bool:
        return bool(self._owners) and self._owners[-1] in _NAME.findall(symbol.owner or path)

    def _quote_definition(self, path: str, symbol: Symbol) -> Evidence:
        source = self._corpus.source(path)
        start = max(preamble_start(source.lines, symbol.start), symbol.start - excerpts.MAX_PREAMBLE_LINES)
        # A long class is cut sooner, and its other members are listed.
        most = MAX_LINES // 4 if symbol.kind == "class" else MAX_LINES
        return source.quote(start, min(symbol.end, start + most - 1), f"definition of `{symbol.label}`")

    def _find_uses(self) -> LookupResult:
        return self._grep_name(r"(?![\w$])", "mention of")

    def _search(self) -> LookupResult:
        # Matches are lines, so a text of several is found by its longest.
        text = max(map(str.strip, self._lookup.query.split("\n")), key=len)
        paths = self._corpus.scan(text, self._scope)
        for flags, role in (("", "match for"), ("(?i)", "match only in another case for")):
            if any(exact := self._grep(flags + re.escape(text), text, role, paths)):
                return exact
        ranked = (hit for hit in rank(self._corpus, text, MAX_FILES_READ) if hit.path in self._scope)
        pieces = [
            self._corpus.source(path).quote(chunk.start, chunk.end, "no match, but shares words with the search")
            for path, chunk, *_ in islice(ranked, MAX_RANKED)
        ]
        return LookupResult(pieces, ["That exact text was not found."] if pieces else [])

    def _grep_name(self, following: str, role: str) -> LookupResult:
        paths = self._list_holding(" ".join(split_words(self._name)))
        return self._grep(rf"(?<![\w$]){re.escape(self._name)}{following}", self._name, role, paths)

    def _list_holding(self, text: str) -> set[str]:
        return self._scope.intersection(*map(self._corpus.paths_with, terms(text)))

    def _grep(self, pattern: str, text: str, role: str, candidates: Iterable[str]) -> LookupResult:
        """The lines that match, first in the files that hold `text` as whole words."""
        if not text:
            return LookupResult()
        whole = self._list_holding(text)
        paths = sorted(self._sort(candidates), key=lambda path: path not in whole)
        matches = [match for path in paths[:MAX_FILES_READ] for match in self._list_matches(path, re.compile(pattern))]
        # One from each file before a second from any, and tests last.
        matches.sort(key=lambda match: (self._is_secondary(match[1]), match[0]))
        pieces: list[Evidence] = []
        others = []
        for _, path, line in matches:
            shown = [range(piece.start_line or 1, (piece.end_line or 0) + 1) for piece in pieces if piece.path == path]
            is_near = any(line + offset in lines for lines in shown for offset in (-_CONTEXT_LINES, _CONTEXT_LINES))
            if any(line in lines for lines in shown):
                continue
            if is_near or len(pieces) == MAX_EXCERPTS:
                others.append(self._describe_match(path, line))
            else:
                pieces.append(self._quote_match(path, line, f"{role} `{text}`"))
        unread = [f"{len(paths) - MAX_FILES_READ} more files were not searched."] * (len(paths) > MAX_FILES_READ)
        return LookupResult(pieces, [*unread, *self._describe_imports(pieces), *_limit(others)])

    def _list_matches(self, path: str, pattern: re.Pattern[str]) -> Iterator[tuple[int, str, int]]:
        """Each matching line's rank in its file, its path and its number."""
        lines = enumerate(self._corpus.source(path).lines, 1)
        numbers = (number for number, line in lines if pattern.search(line[: excerpts.MAX_LINE_LENGTH]))
        return ((turn, path, number) for turn, number in enumerate(numbers))

    def _quote_match(self, path: str, line: int, note: str) -> Evidence:
        source = self._corpus.source(path)
        if around := source.outline.symbol_at(line):
            note += f", in `{around.label}`"
        return source.quote(*excerpts.trim(source.lines, max(line - _CONTEXT_LINES, 1), line + _CONTEXT_LINES), note)

    def _describe_imports(self, pieces: Iterable[Evidence]) -> list[str]:
        places = {
            (piece.path, line)
            for piece in pieces
            if piece.path and piece.start_line and piece.end_line
            for line in self._corpus.source(piece.path).find_local_imports(range(piece.start_line, piece.end_line + 1))
        }
        return [self._describe_match(*place) for place in sorted(places)]

    def _describe_match(self, path: str, line: int) -> str:
        return f"{path}:{line}: {self._corpus.source(path).lines[line - 1].strip()[:_MAX_LISTED_LENGTH]}"

    def _sort(self, paths: Iterable[str]) -> list[str]:
        owning = self._corpus.paths_with(self._owners[-1].lower()) if self._owners else set()

        def order(path: str) -> tuple[bool, bool, bool, int, str]:
            nearness = max(map(partial(count_shared_folders, path), self._near), default=0)
            return self._is_secondary(path), path not in owning, path not in self._near, -nearness, path

        return sorted(self._scope.intersection(paths), key=order)

    def _is_secondary(self, path: str) -> bool:
        return not is_source(path) or self._corpus.is_test(path)


def _split_name(query: str) -> list[str]:
    """A name after its owners, as in `Cart().total`, `Cache<K>.get(key)` or Go's `func (s *Server) Close() error`."""
    plain = re.sub(r"\A\s*(?:func\s*)?\(([^()]*)\)(?=[\s.]*\w)", r"\1 ", query)
    plain = re.sub(r"(?<=\w)(?:<[^()]*>|\[[^()]*\]|\([^()]*\)(?=\??\.\w|->\w+\())", "", plain)
    return _NAME.findall(plain.partition("(")[0]) or [""]


def _select_paths(paths: Collection[str], asked: str) -> set[str]:
    """The file or folder of that name, or else those that end in it or match it as a glob. All, if none is named."""
    asked = re.sub(r"\A\.?/|\A\.\Z", "", asked.strip().replace("\\", "/")).rstrip("/")
    exact = {path for path in paths if not asked or f"{path}/".startswith(f"{asked}/")}
    ending = exact or {path for path in paths if f"/{asked}/" in f"/{path}/"}
    return ending or {path for path in paths if "*" in asked and fnmatchcase(path, asked.replace("**/", "*"))}


def _limit(lines: Sequence[str]) -> list[str]:
    return [*lines[:MAX_LISTED], *[f"and {len(lines) - MAX_LISTED:,} more"] * (len(lines) > MAX_LISTED)]
