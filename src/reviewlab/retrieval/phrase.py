"""A query that a person worded. Its words match in any form, and whole files and their paths are weighed too."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.ranking import Query, bm25_share, rarity
from reviewlab.retrieval.terms import terms, word_forms

FILE_BOOST, PATH_BOOST = 0.6, 0.5
FILE_B = 0.3  # a long file holds more of what is looked for, so its length is held against it less than a chunk's


class Phrase(Query):
    def __init__(self, corpus: Corpus, text: str) -> None:
        self._term_for = {form: term for term in sorted(terms(text)) for form in word_forms(term)}
        super().__init__(corpus, self._term_for.values())
        # A file's count of a term is how many of its chunks hold it, which the index knows without reading them.
        self._file_counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._file_weights = {}
        for term, chunks in self._chunks.items():
            holders = corpus.count_by_path(chunks)
            self._file_weights[term] = rarity(len(holders), len(corpus.files))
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
            "file": FILE_BOOST * bm25_share(self._file_weights, self._file_counts[path], relative_length, FILE_B),
            "path": PATH_BOOST * self.share_of(terms(path)),
        }
        return {reason: boost for reason, boost in boosts.items() if boost}
