"""How well the evidence search finds the files that past commits edited, beside plain BM25."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import NamedTuple

from reviewlab.analysis.symbols.modules import module_of
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_source
from reviewlab.evals.cases.clones import commit_named
from reviewlab.git.history import GitHistory
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.eligible import is_eligible
from reviewlab.retrieval.index import consult
from reviewlab.retrieval.ranking import Query, bm25_share, rarity
from reviewlab.retrieval.search import MIN_CANDIDATES, rank
from reviewlab.retrieval.terms import terms
from reviewlab.runtime.progress import paced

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


MAX_ANSWERS = 5  # a commit that edits more is seldom about one thing
MIN_TERMS = 3
COMMITS_PER_QUERY = 20  # how far back to look

_EDITED = ("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames", "--diff-filter=MD")


class PastQuery(NamedTuple):
    commit: str
    text: str
    answers: tuple[str, ...]


def is_searched(path: str) -> bool:
    """Only source can be an answer, so no ranker is shown the rest and none gains by knowing that."""
    return is_source(path) and is_eligible(path)


def past_queries(repository: Repository, revision: str, wanted: int) -> Iterator[PastQuery]:
    """Newest first. A file that the commit added is no answer, since it was not there to be found."""
    seen: set[str] = set()
    for commit in GitHistory(repository, revision).recent(wanted * COMMITS_PER_QUERY):
        answers = tuple(filter(is_searched, repository.paths(*_EDITED, commit.id, "--")))
        text = without_names(commit.subject, answers)
        if 1 <= len(answers) <= MAX_ANSWERS and len(set(terms(text))) >= MIN_TERMS and text not in seen:
            seen.add(text)
            yield PastQuery(commit.id, text, answers)
        if len(seen) == wanted:
            return


def without_names(subject: str, paths: Collection[str]) -> str:
    """The subject without any word that is the name of one of these files, or of the module that it is."""
    names = {name.lower() for path in paths for name in _names(path) if name}
    for name in sorted(names, key=lambda name: (-len(name), name)):
        subject = re.sub(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", " ", subject)
    return " ".join(subject.split())


def _names(path: str) -> tuple[str, ...]:
    name = path.rpartition("/")[2]
    return path, name, name.partition(".")[0], module_of(path).rpartition("/")[2]


RECALL_AT = (1, 5, 10)
DEPTH = max(RECALL_AT)
RESAMPLES = 2000
MIN_QUERIES = 20  # with fewer, a bootstrap interval is narrower than the truth


@dataclass(frozen=True)
class QueryResult:
    """`ranks` gives, by ranker, the places from 1 to `DEPTH` at which it put an answer."""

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
    """`scores` is by ranker and then measure, and `leads` by baseline and then measure."""

    revision: str
    scores: dict[str, dict[str, float]]
    leads: dict[str, dict[str, MeanDifference]]
    trials: list[QueryResult]


def measure(repository: Repository, revision: str, wanted: int, tell: Callable[[str], None]) -> Measurement:
    commit = commit_named(repository, revision)
    if not (queries := list(past_queries(repository, commit, wanted))):
        raise ReviewlabError(
            "no commit in this history makes a query",
            f"One must edit 1 to {MAX_ANSWERS} source files and have {MIN_TERMS} telling words in its subject."
            + " Fetch the rest of this shallow clone with `git fetch --unshallow`." * repository.is_shallow,
        )
    trials, progress = [], paced(tell)
    for done, query in enumerate(queries):
        progress(f"Searching: {done:,} of {len(queries):,} queries")
        trials.append(_trial(repository, query))
    return summarise(commit, trials)


def _trial(repository: Repository, query: PastQuery) -> QueryResult:
    before = CommitTree(repository, f"{query.commit}^")
    ranked = consult([before], partial(rankings, text=query.text), lambda path: not is_searched(path))
    ranks = {
        ranker: [place for place, path in enumerate(paths[:DEPTH], 1) if path in query.answers]
        for ranker, paths in ranked.items()
    }
    return QueryResult(query.commit, query.text, query.answers, ranks)


def summarise(revision: str, trials: list[QueryResult]) -> Measurement:
    values = {ranker: _values(trials, ranker) for ranker in trials[0].ranks}
    scores = {ranker: {name: fmean(each) for name, each in own.items()} for ranker, own in values.items()}
    ours = values.pop(PRODUCT)
    leads = {ranker: {name: _lead(ours[name], theirs[name]) for name in ours} for ranker, theirs in values.items()}
    return Measurement(revision, scores, leads, trials)


def _values(trials: Sequence[QueryResult], ranker: str) -> dict[str, list[float]]:
    """Each measure's value on each query."""
    recalls = {
        f"recall@{k}": [sum(rank <= k for rank in trial.ranks[ranker]) / len(trial.answers) for trial in trials]
        for k in RECALL_AT
    }
    return recalls | {"mrr": [max((1 / rank for rank in trial.ranks[ranker]), default=0) for trial in trials]}


def _lead(ours: Sequence[float], theirs: Sequence[float]) -> MeanDifference:
    gaps = [one - other for one, other in zip(ours, theirs, strict=True)]
    if len(gaps) < MIN_QUERIES:
        return MeanDifference(fmean(gaps), None)
    dice = random.Random(0)
    means = sorted(fmean(dice.choices(gaps, k=len(gaps))) for _ in range(RESAMPLES))
    tail = RESAMPLES // 40
    return MeanDifference(fmean(gaps), (means[tail], means[-tail - 1]))
