"""The retrieval benchmark: how well the evidence search, and plain BM25, find the files that past commits edited."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import NamedTuple

from reviewlab.analysis.languages.paths import module_of
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_source
from reviewlab.evals.bootstrap import find_interval, resample
from reviewlab.evals.cases.clones import resolve_commit
from reviewlab.git.history import GitHistory
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree
from reviewlab.retrieval.chunks import is_eligible
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.index import query_index
from reviewlab.retrieval.ranking import Query, compute_bm25, compute_idf
from reviewlab.retrieval.search import MIN_CANDIDATES, rank
from reviewlab.retrieval.terms import terms
from reviewlab.runtime.progress import ProgressBar

PRODUCT, BM25_CHUNKS, BM25_FILES = "reviewlab", "bm25-chunks", "bm25-files"
RECALL_AT = (1, 5, 10)
DEPTH = max(RECALL_AT)
RESAMPLES = 2000
MIN_QUERIES = 20  # with fewer, a bootstrap interval is narrower than the truth
MAX_ANSWERS = 5  # a commit that edits more is seldom about one thing
MIN_TERMS = 3
COMMITS_PER_QUERY = 20  # how far back to look

_EDITED = ("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames", "--diff-filter=MD")
_MAX_CHUNKS = MIN_CANDIDATES // 2  # asking for more would have the search weigh more candidates than it usually does


def rank_files(corpus: Corpus, text: str) -> dict[str, list[str]]:
    """Each ranker's files, best first. A file ranks as its best chunk does. BM25 scores every match."""
    query = Query(corpus, terms(text))
    best_chunks: dict[str, float] = defaultdict(float)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for chunk in {chunk for term in query.weights for chunk in corpus.chunks_with(term)}:
        path, found = corpus.place(chunk)[0], corpus.chunk(chunk).terms.split()
        best_chunks[path] = max(best_chunks[path], query.bm25(found))
        counts[path].update(filter(query.weights.__contains__, found))
    files = corpus.files
    document_frequency = Counter(term for held in counts.values() for term in held)
    weights = {term: compute_idf(count, len(files)) for term, count in sorted(document_frequency.items())}
    total = sum(file.terms for file in files.values())
    whole = {path: compute_bm25(weights, held, files[path].terms * len(files) / total) for path, held in counts.items()}
    return {
        PRODUCT: list(dict.fromkeys(hit.path for hit in rank(corpus, text, _MAX_CHUNKS))),
        BM25_CHUNKS: _sort_by_score(best_chunks),
        BM25_FILES: _sort_by_score(whole),
    }


def _sort_by_score(scores: Mapping[str, float]) -> list[str]:
    return sorted(scores, key=lambda path: (-scores[path], path))


class PastQuery(NamedTuple):
    """A commit's subject as a query, whose answers are the files that it edited."""

    commit: str
    text: str
    answers: tuple[str, ...]


def is_searched(path: str) -> bool:
    """Whether a file is in the corpus. Only source can be an answer, so no ranker gains by knowing that."""
    return is_source(path) and is_eligible(path)


def find_past_queries(repository: Repository, revision: str, wanted: int) -> Iterator[PastQuery]:
    """Makes queries of commits, newest first. A file that a commit added is no answer: it was not there to find."""
    seen: set[str] = set()
    for commit in GitHistory(repository, revision).recent(wanted * COMMITS_PER_QUERY):
        answers = tuple(filter(is_searched, repository.paths(*_EDITED, commit.id, "--")))
        text = remove_file_names(commit.subject, answers)
        if 1 <= len(answers) <= MAX_ANSWERS and len(set(terms(text))) >= MIN_TERMS and text not in seen:
            seen.add(text)
            yield PastQuery(commit.id, text, answers)
        if len(seen) == wanted:
            return


def remove_file_names(subject: str, paths: Collection[str]) -> str:
    """The subject without any word that is the name of one of these files, or of the module that it is."""
    names: set[str] = set()
    for path in paths:
        file_name, module = path.rpartition("/")[2], module_of(path).rpartition("/")[2]
        names.update(name.lower() for name in (path, file_name, file_name.partition(".")[0], module) if name)
    for name in sorted(names, key=lambda name: (-len(name), name)):
        subject = re.sub(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", " ", subject)
    return " ".join(subject.split())


@dataclass(frozen=True)
class QueryResult:
    """One query's result. `ranks` gives, by ranker, the ranks up to `DEPTH` at which it put an answer."""

    commit: str
    query: str
    answers: tuple[str, ...]
    ranks: dict[str, list[int]]


@dataclass(frozen=True)
class MeanDifference:
    """The product's score less a baseline's, with a 95% interval where there are enough queries for one."""

    mean: float
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Measurement:
    """The benchmark's results. `scores` is by ranker and then measure, and `leads` by baseline and then measure."""

    revision: str
    scores: dict[str, dict[str, float]]
    leads: dict[str, dict[str, MeanDifference]]
    trials: list[QueryResult]


def measure(repository: Repository, revision: str, wanted: int) -> Measurement:
    commit = resolve_commit(repository, revision)
    if not (queries := list(find_past_queries(repository, commit, wanted))):
        raise ReviewlabError(
            "no commit in this history makes a query",
            f"One must edit 1 to {MAX_ANSWERS} source files and have {MIN_TERMS} searchable words in its subject."
            + " Fetch the rest of this shallow clone with `git fetch --unshallow`." * repository.is_shallow,
        )
    trials = []
    with ProgressBar(len(queries)) as bar:
        for done, query in enumerate(queries):
            bar.update(f"Searching: {done:,} of {len(queries):,} queries", done)
            before = CommitTree(repository, f"{query.commit}^")
            ranked = query_index([before], partial(rank_files, text=query.text), lambda path: not is_searched(path))
            ranks = {
                ranker: [place for place, path in enumerate(paths[:DEPTH], 1) if path in query.answers]
                for ranker, paths in ranked.items()
            }
            trials.append(QueryResult(query.commit, query.text, query.answers, ranks))
    return summarise(commit, trials)


def summarise(revision: str, trials: list[QueryResult]) -> Measurement:
    values = {ranker: _compute_measures(trials, ranker) for ranker in trials[0].ranks}
    scores = {ranker: {name: fmean(column) for name, column in own.items()} for ranker, own in values.items()}
    ours = values.pop(PRODUCT)
    leads: dict[str, dict[str, MeanDifference]] = {ranker: {} for ranker in values}
    for ranker, theirs in values.items():
        for name in ours:
            gaps = [one - other for one, other in zip(ours[name], theirs[name], strict=True)]
            interval = find_interval(map(fmean, resample(gaps, RESAMPLES))) if len(gaps) >= MIN_QUERIES else None
            leads[ranker][name] = MeanDifference(fmean(gaps), interval)
    return Measurement(revision, scores, leads, trials)


def _compute_measures(trials: Sequence[QueryResult], ranker: str) -> dict[str, list[float]]:
    """Each measure's value on each query."""
    recalls = {
        f"recall@{k}": [sum(rank <= k for rank in trial.ranks[ranker]) / len(trial.answers) for trial in trials]
        for k in RECALL_AT
    }
    return recalls | {"mrr": [max((1 / rank for rank in trial.ranks[ranker]), default=0) for trial in trials]}
