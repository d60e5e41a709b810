"""Searching a tree with a query in words, with the reasons for each result's rank."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reviewlab.core.finding import Evidence
from reviewlab.core.project import Tree
from reviewlab.retrieval.chunks import Chunk
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.index import Progress, nothing_excluded, query_index
from reviewlab.retrieval.ranking import SYMBOL_BOOST, Boosts, Query, TextQuery
from reviewlab.retrieval.terms import identifiers, is_distinctive, make_definition_term, terms

MIN_CANDIDATES = 200


@dataclass(frozen=True)
class SearchResult:
    """A chunk that matches a query. `score` is the sum of `reasons`: BM25, from 0 to 1, and each boost."""

    evidence: Evidence
    score: float
    reasons: dict[str, float]


class Ranked(NamedTuple):
    """A chunk with its score, before its text is read."""

    path: str
    chunk: Chunk
    score: float
    reasons: dict[str, float]


class IndexSize(NamedTuple):
    """How much of a tree is indexed."""

    files: int
    chunks: int


def build_index(
    tree: Tree, *, is_excluded: Callable[[str], bool] = nothing_excluded, progress: Progress | None = None
) -> IndexSize:
    return query_index([tree], lambda corpus: IndexSize(len(corpus.files), corpus.chunk_count), is_excluded, progress)


def search(
    tree: Tree,
    text: str,
    *,
    top_k: int = 5,
    focus: Sequence[str] = (),
    committed: Tree | None = None,
    is_excluded: Callable[[str], bool] = nothing_excluded,
    progress: Progress | None = None,
) -> list[SearchResult]:
    """The chunks that best match `text`, best first. Files that differ from those of `committed` are favoured."""
    changed = {path for path, _ in tree.blob_ids().items() - committed.blob_ids().items()} if committed else set()

    def quote_hits(corpus: Corpus) -> list[SearchResult]:
        results = []
        for path, (start, end, _), score, reasons in rank(corpus, text, top_k, focus, changed):
            symbol = corpus.outline(path).symbol_at(end)
            label = "" if symbol is None else symbol.label if symbol.kind != "statement" else symbol.owner
            results.append(SearchResult(corpus.source(path).quote(start, end, label), score, reasons))
        return results

    return query_index([tree], quote_hits, is_excluded, progress)


def rank(
    corpus: Corpus, text: str, top_k: int, focus: Sequence[str] = (), changed: Collection[str] = ()
) -> list[Ranked]:
    names = {name.decode() for name in identifiers(text)}
    query, symbols = TextQuery(corpus, text), Query(corpus, map(make_definition_term, names))
    # These may be a file's name: `cookie.ts` and `CookieJar`, but not plain `cookie`.
    hints = {name.lower() for name in names if is_distinctive(name) or re.search(rf"{re.escape(name)}\.\w", text)}
    boosts = Boosts(hints, focus, changed)
    count = max(MIN_CANDIDATES, 2 * top_k)
    ranked = []
    for id_ in {*query.candidates(count), *symbols.candidates(count)}:
        path, chunk = corpus.place(id_)[0], corpus.chunk(id_)
        found = chunk.terms.split()
        reasons = {"BM25": query.bm25(found)} | query.file_boosts(path)
        defined = (name for name in names if make_definition_term(name) in found)
        if share := max((query.share_of(terms(name)) for name in defined), default=0):
            reasons["symbol"] = SYMBOL_BOOST * share
        reasons = {reason: round(value, 4) for reason, value in (reasons | boosts.compute(path, found)).items()}
        ranked.append(Ranked(path, chunk, round(sum(reasons.values()), 4), reasons))
    return sorted(ranked, key=lambda result: (-result.score, result.path, result.chunk.start))[:top_k]
