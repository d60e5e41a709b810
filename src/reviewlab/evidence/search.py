"""Searching a tree with a query in words, with the reasons for each result's rank."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reviewlab.core.finding import Evidence
from reviewlab.core.project import Tree
from reviewlab.evidence.corpus import Corpus
from reviewlab.evidence.index import Progress, consult, nothing_excluded
from reviewlab.evidence.ranking import SYMBOL_BOOST, Boosts, Query
from reviewlab.evidence.terms import defining, identifiers, terms

MIN_CANDIDATES = 200


@dataclass(frozen=True)
class Hit:
    """`score` is the sum of `reasons`: BM25, from 0 to 1, and each boost."""

    evidence: Evidence
    score: float
    reasons: dict[str, float]


class IndexSize(NamedTuple):
    files: int
    chunks: int


def build_index(
    tree: Tree, *, is_excluded: Callable[[str], bool] = nothing_excluded, progress: Progress | None = None
) -> IndexSize:
    return consult([tree], lambda corpus: IndexSize(len(corpus.files), corpus.chunk_count), is_excluded, progress)


def search(
    tree: Tree,
    text: str,
    *,
    top_k: int = 5,
    focus: Sequence[str] = (),
    committed: Tree | None = None,
    is_excluded: Callable[[str], bool] = nothing_excluded,
    progress: Progress | None = None,
) -> list[Hit]:
    """The best chunks first. Files that differ from those of `committed` are favoured."""
    names = {name.decode() for name in identifiers(text)}
    changed = {path for path, _ in tree.blob_ids().items() - committed.blob_ids().items()} if committed else set()
    boosts = Boosts({name.lower() for name in names}, focus, changed)
    return consult([tree], lambda corpus: _hits(corpus, text, names, boosts, top_k), is_excluded, progress)


def _hits(corpus: Corpus, text: str, names: Collection[str], boosts: Boosts, top_k: int) -> list[Hit]:
    query, symbols = Query(corpus, terms(text)), Query(corpus, map(defining, names))
    count = max(MIN_CANDIDATES, 2 * top_k)
    scored = []
    for id_ in {*query.candidates(count), *symbols.candidates(count)}:
        path, chunk = corpus.place(id_)[0], corpus.chunk(id_)
        found = chunk.terms.split()
        reasons = {"BM25": query.bm25(found)} | _symbol_boost(query, names, found) | boosts.earned(path, found)
        reasons = {reason: round(value, 4) for reason, value in reasons.items()}
        scored.append((round(sum(reasons.values()), 4), path, chunk, reasons))
    scored.sort(key=lambda each: (-each[0], each[1], each[2].start))
    return [
        Hit(corpus.source(path).quote(chunk.start, chunk.end, _label(corpus, path, chunk.end)), score, reasons)
        for score, path, chunk, reasons in scored[:top_k]
    ]


def _symbol_boost(query: Query, names: Collection[str], found: Collection[str]) -> dict[str, float]:
    """In proportion to the name's share of the query, so that one plain word of a sentence does not decide it."""
    shares = {
        name: sum(query.weights.get(term, 0) for term in terms(name)) / (sum(query.weights.values()) or 1)
        for name in sorted(names)
        if defining(name) in found
    }
    best = max(shares, key=shares.__getitem__, default=None)
    return {"symbol": SYMBOL_BOOST * min(shares[best], 1)} if best and shares[best] else {}


def _label(corpus: Corpus, path: str, line: int) -> str:
    symbol = corpus.outline(path).symbol_at(line)
    return "" if symbol is None else symbol.label if symbol.kind != "statement" else symbol.owner
