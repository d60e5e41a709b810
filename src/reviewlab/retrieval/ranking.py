"""BM25 from one tree's own statistics, scaled to lie between 0 and 1, and the boosts that are added to it.

FTS5's `bm25()` counts every row of the table, so its scores would shift as other trees are indexed.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from reviewlab.analysis.languages.paths import module_of
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.terms import terms, word_forms

K1, B = 1.2, 0.75
SYMBOL_BOOST, IMPORT_BOOST, CHANGED_BOOST, HINT_BOOST, FOCUS_BOOST = 0.5, 0.1, 0.1, 0.2, 0.15

FOCUS_WORDS = {
    "security": "auth authenticate authorize permission token password secret session sanitize escape csrf crypto",
    "bugs": "error exception raise throw panic validate check retry lock close",
    "performance": "cache batch pool buffer query async thread stream limit timeout",
    "architecture": "interface protocol abstract registry factory config base plugin adapter",
    "testing": "test tests assert expect mock fixture spec",
}

FILE_BOOST, PATH_BOOST = 0.6, 0.5
FILE_B = 0.3  # a long file holds more of what is looked for, so its length is held against it less than a chunk's


def compute_idf(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def compute_bm25(weights: Mapping[str, float], counts: Counter[str], relative_length: float, b: float = B) -> float:
    damping = K1 * (1 - b + b * relative_length)
    score = sum(weight * counts[term] / (counts[term] + damping) for term, weight in weights.items())
    return score / (sum(weights.values()) or 1)


class Query:
    """Terms weighted by IDF.

    With `max_chunks`, a term in more chunks is left out: it is slow to read and says little.
    """

    def __init__(self, corpus: Corpus, wanted: Iterable[str], max_chunks: int | None = None) -> None:
        self._corpus = corpus
        limit = -1 if max_chunks is None else max_chunks + 1
        found = {term: self._chunks_with(term, limit) for term in sorted(set(wanted))}
        self._chunks = {term: chunks for term, chunks in found.items() if 0 < len(chunks) != limit}
        self.weights = {term: compute_idf(len(chunks), corpus.chunk_count) for term, chunks in self._chunks.items()}

    def _chunks_with(self, term: str, limit: int) -> Collection[int]:
        return self._corpus.chunks_with(term, limit)

    def candidates(self, count: int) -> list[int]:
        """The chunks that hold the greatest weight of terms, which are the ones worth scoring in full."""
        totals: dict[int, float] = {}
        for term, weight in self.weights.items():
            for chunk in self._chunks[term]:
                totals[chunk] = totals.get(chunk, 0) + weight
        least = min(heapq.nlargest(count, totals.values()), default=0)
        best = [chunk for chunk, total in totals.items() if total >= least]
        return sorted(best, key=lambda chunk: (-totals[chunk], self._corpus.place(chunk)))[:count]

    def bm25(self, found: Sequence[str]) -> float:
        """The BM25 score of these terms, as a share of the most that any text could score."""
        return compute_bm25(self.weights, Counter(found), len(found) / (self._corpus.mean_length or 1))


@dataclass(frozen=True)
class Boosts:
    """What is added to BM25.

    `hints` are the terms of a text that may name files, and `imported` the last words of imported modules.
    """

    hints: Collection[str]
    focus: Sequence[str] = ()
    changed: Collection[str] = ()
    imported: Collection[str] = ()

    def compute(self, path: str, found: Iterable[str]) -> dict[str, float]:
        """Each boost that a text with these terms earns in this file, by its reason."""
        name = module_of(path).rpartition("/")[2]
        stem = path.rpartition("/")[2].partition(".")[0]
        boosts = {
            "imported": IMPORT_BOOST * (name in self.imported),
            "changed file": CHANGED_BOOST * (path in self.changed),
            "file hint": HINT_BOOST * (stem.lower() in self.hints or name.lower() in self.hints),
        }
        present = {*found, *terms(path)} if self.focus else set()
        for focus in dict.fromkeys(self.focus):
            shared = present.intersection(FOCUS_WORDS[focus].split())
            boosts[f"{focus} focus"] = FOCUS_BOOST * min(len(shared), 2) / 2 / len(set(self.focus))
        return {reason: boost for reason, boost in boosts.items() if boost}


class TextQuery(Query):
    """A query in natural language.

    Its words match in any inflection, and whole files and their paths are scored too.
    """

    def __init__(self, corpus: Corpus, text: str) -> None:
        self._term_for = {form: term for term in sorted(terms(text)) for form in word_forms(term)}
        super().__init__(corpus, self._term_for.values())
        # A file's count of a term is how many of its chunks hold it, which the index knows without reading them.
        self._file_counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._file_weights = {}
        for term, chunks in self._chunks.items():
            holders = corpus.count_by_path(chunks)
            self._file_weights[term] = compute_idf(len(holders), len(corpus.files))
            for path, count in holders.items():
                self._file_counts[path][term] = count

    def _chunks_with(self, term: str, limit: int) -> Collection[int]:
        return {chunk for form in word_forms(term) for chunk in self._corpus.chunks_with(form, limit)}

    def bm25(self, found: Sequence[str]) -> float:
        return super().bm25([self._term_for.get(term, term) for term in found])

    def share_of(self, found: Iterable[str]) -> float:
        """How much of the query's weight these terms hold."""
        present = set(map(self._term_for.get, found))
        held = sum(weight for term, weight in self.weights.items() if term in present)
        return held / (sum(self.weights.values()) or 1)

    def file_boosts(self, path: str) -> dict[str, float]:
        files = self._corpus.files
        relative_length = files[path].chunks * len(files) / self._corpus.chunk_count
        boosts = {
            "file": FILE_BOOST * compute_bm25(self._file_weights, self._file_counts[path], relative_length, FILE_B),
            "path": PATH_BOOST * self.share_of(terms(path)),
        }
        return {reason: boost for reason, boost in boosts.items() if boost}
