"""The rankings that are compared. All read the same index, so they see the same files, chunks and terms."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from reviewlab.evidence.corpus import Corpus
from reviewlab.evidence.ranking import Query, bm25_share, rarity
from reviewlab.evidence.search import MIN_CANDIDATES, rank
from reviewlab.evidence.terms import terms

PRODUCT, BM25_CHUNKS, BM25_FILES = "reviewlab", "bm25-chunks", "bm25-files"

_MOST_CHUNKS = MIN_CANDIDATES // 2  # asking for more would have the search weigh more candidates than it usually does


def rankings(corpus: Corpus, text: str) -> dict[str, list[str]]:
    """Each ranker's files, best first. A file stands where its best chunk does. BM25 scores every match."""
    query = Query(corpus, terms(text))
    best_chunks: dict[str, float] = defaultdict(float)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for chunk in {chunk for term in query.weights for chunk in corpus.chunks_with(term)}:
        path, found = corpus.place(chunk)[0], corpus.chunk(chunk).terms.split()
        best_chunks[path] = max(best_chunks[path], query.bm25(found))
        counts[path].update(filter(query.weights.__contains__, found))
    return {
        PRODUCT: list(dict.fromkeys(each.path for each in rank(corpus, text, _MOST_CHUNKS))),
        BM25_CHUNKS: _best_first(best_chunks),
        BM25_FILES: _best_first(_whole_file_scores(corpus, counts)),
    }


def _whole_file_scores(corpus: Corpus, counts: Mapping[str, Counter[str]]) -> dict[str, float]:
    files = corpus.files
    holders = Counter(term for found in counts.values() for term in found)
    weights = {term: rarity(count, len(files)) for term, count in sorted(holders.items())}
    total = sum(file.terms for file in files.values())
    return {path: bm25_share(weights, found, files[path].terms * len(files) / total) for path, found in counts.items()}


def _best_first(scores: Mapping[str, float]) -> list[str]:
    return sorted(scores, key=lambda path: (-scores[path], path))
