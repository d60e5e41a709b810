"""How well the evidence search finds the files that past commits edited, beside plain BM25."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from reviewlab.bench.retrieval_queries import MAX_ANSWERS, MIN_TERMS, PastQuery, is_searched, past_queries
from reviewlab.bench.retrieval_rankers import PRODUCT, rankings
from reviewlab.cases.clones import commit_named
from reviewlab.cases.progress import paced
from reviewlab.core.errors import ReviewlabError
from reviewlab.evidence.index import consult
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree

RECALL_AT = (1, 5, 10)
DEPTH = max(RECALL_AT)
RESAMPLES = 2000
MIN_QUERIES = 20  # with fewer, a bootstrap interval is narrower than the truth


@dataclass(frozen=True)
class Trial:
    """`ranks` gives, by ranker, the places from 1 to `DEPTH` at which it put an answer."""

    commit: str
    query: str
    answers: tuple[str, ...]
    ranks: dict[str, list[int]]


@dataclass(frozen=True)
class Lead:
    """The product's score less a baseline's, with a 95% interval where there are enough queries for one."""

    mean: float
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Measurement:
    """`scores` is by ranker and then measure, and `leads` by baseline and then measure."""

    revision: str
    scores: dict[str, dict[str, float]]
    leads: dict[str, dict[str, Lead]]
    trials: list[Trial]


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


def _trial(repository: Repository, query: PastQuery) -> Trial:
    before = CommitTree(repository, f"{query.commit}^")
    ranked = consult([before], partial(rankings, text=query.text), lambda path: not is_searched(path))
    ranks = {
        ranker: [place for place, path in enumerate(paths[:DEPTH], 1) if path in query.answers]
        for ranker, paths in ranked.items()
    }
    return Trial(query.commit, query.text, query.answers, ranks)


def summarise(revision: str, trials: list[Trial]) -> Measurement:
    values = {ranker: _values(trials, ranker) for ranker in trials[0].ranks}
    scores = {ranker: {name: fmean(each) for name, each in own.items()} for ranker, own in values.items()}
    ours = values.pop(PRODUCT)
    leads = {ranker: {name: _lead(ours[name], theirs[name]) for name in ours} for ranker, theirs in values.items()}
    return Measurement(revision, scores, leads, trials)


def _values(trials: Sequence[Trial], ranker: str) -> dict[str, list[float]]:
    """Each measure's value on each query."""
    recalls = {
        f"recall@{k}": [sum(rank <= k for rank in trial.ranks[ranker]) / len(trial.answers) for trial in trials]
        for k in RECALL_AT
    }
    return recalls | {"mrr": [max((1 / rank for rank in trial.ranks[ranker]), default=0) for trial in trials]}


def _lead(ours: Sequence[float], theirs: Sequence[float]) -> Lead:
    gaps = [one - other for one, other in zip(ours, theirs, strict=True)]
    if len(gaps) < MIN_QUERIES:
        return Lead(fmean(gaps), None)
    dice = random.Random(0)
    means = sorted(fmean(dice.choices(gaps, k=len(gaps))) for _ in range(RESAMPLES))
    tail = RESAMPLES // 40
    return Lead(fmean(gaps), (means[tail], means[-tail - 1]))
