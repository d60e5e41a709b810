"""The benchmark's metrics and their intervals. Each is a ratio of counts, so that cases can be summed and resampled."""

from collections.abc import Callable, Collection, Sequence
from operator import add
from typing import Literal, NamedTuple

from reviewlab.core.case import Case
from reviewlab.evals.bench.selection import get_pair_id
from reviewlab.evals.bootstrap import TAIL, find_interval, resample_sums

MILLION = 1_000_000
RESAMPLES = 1000
MIN_REPOSITORIES = 10


class MetricCounts(NamedTuple):
    """The counts that metrics are computed from, for one case or many.

    `squared_error`, `cost` and `seconds` are in millionths, so that sums are exact in any order.
    """

    cases: int = 0
    labels: int = 0
    found: int = 0
    comments: int = 0
    rated: int = 0
    squared_error: int = 0
    place_only: int = 0
    caught: int = 0
    caught_blocking: int = 0
    clean: int = 0
    alarmed: int = 0
    blocked: int = 0
    fixable: int = 0
    fixed: int = 0
    pairs: int = 0
    told_apart: int = 0
    decided: int = 0
    decided_right: int = 0
    priced: int = 0
    cost: int = 0
    timed: int = 0
    seconds: int = 0


class Metric(NamedTuple):
    """A figure of the benchmark, defined by a numerator and a denominator."""

    title: str
    ratio: Callable[[MetricCounts], tuple[float, int]]
    unit: Literal["share", "score", "dollars", "seconds"] = "share"
    more_is_better: bool = True

    def compute(self, counts: MetricCounts) -> float | None:
        numerator, denominator = self.ratio(counts)
        return numerator / denominator if denominator else None


METRICS = {
    "precision": Metric("precision", lambda counts: (counts.found, counts.comments)),
    "recall": Metric("recall", lambda counts: (counts.found, counts.labels)),
    "f1": Metric("F1", lambda counts: (2 * counts.found, counts.labels + counts.comments)),
    "brier": Metric("Brier score", lambda counts: (counts.squared_error / MILLION, counts.rated), "score", False),
    "caught": Metric("caught", lambda counts: (counts.caught, counts.place_only)),
    "false_alarms": Metric("false alarms", lambda counts: (counts.alarmed, counts.clean), more_is_better=False),
    "caught_blocking": Metric("caught as major", lambda counts: (counts.caught_blocking, counts.place_only)),
    "false_blocks": Metric("false blocks", lambda counts: (counts.blocked, counts.clean), more_is_better=False),
    "right_fixes": Metric("right fixes", lambda counts: (counts.fixed, counts.fixable)),
    "twins_told_apart": Metric("twins told apart", lambda counts: (counts.told_apart, counts.pairs)),
    "decision_accuracy": Metric("right decisions", lambda counts: (counts.decided_right, counts.decided)),
    "cost_usd": Metric("cost a case", lambda counts: (counts.cost / MILLION, counts.priced), "dollars", False),
    "seconds": Metric("time a case", lambda counts: (counts.seconds / MILLION, counts.timed), "seconds", False),
}


class Estimate(NamedTuple):
    """A value and its 95% interval. None is unknown."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


def choose_cluster(case: Case, repos: Collection[str]) -> str:
    """Names the cluster that a case is resampled with: its repository if there are enough, or else its twin pair."""
    return f"repo {case.repo}" if case.repo and len(repos) >= MIN_REPOSITORIES else get_pair_id(case)


class Clusters:
    """The counts of several reviewers on the same cases, summed by cluster, for a cluster bootstrap."""

    def __init__(self, reviewers: int) -> None:
        self._zeros = [MetricCounts()] * reviewers
        self._sums: dict[str, list[MetricCounts]] = {}

    def add(self, cluster: str, counts: Sequence[MetricCounts]) -> None:
        pairs = zip(self._sums.get(cluster, self._zeros), counts, strict=True)
        self._sums[cluster] = [MetricCounts(*map(add, earlier, new)) for earlier, new in pairs]

    def totals(self) -> list[MetricCounts]:
        return [MetricCounts(*map(sum, self._columns(reviewer))) for reviewer in range(len(self._zeros))]

    def resamples(self, reviewers: int = 1) -> list[list[MetricCounts]]:
        """The totals of the first so many reviewers, on each bootstrap sample of the clusters."""
        if len(self._sums) < 2:
            return []
        columns = [column for reviewer in range(reviewers) for column in self._columns(reviewer)]
        fields = len(MetricCounts._fields)
        return [
            [MetricCounts(*sums[start : start + fields]) for start in range(0, len(sums), fields)]
            for sums in resample_sums(columns, RESAMPLES)
        ]

    def _columns(self, reviewer: int) -> list[tuple[int, ...]]:
        """For each field of `MetricCounts`, its value in every cluster."""
        return list(zip(*(sums[reviewer] for sums in self._sums.values()), strict=True))


def add_interval(value: float | None, resampled: Sequence[float | None]) -> Estimate:
    known = [statistic for statistic in resampled if statistic is not None]
    if value is None or not known:
        return Estimate(value)
    low, high = find_interval(known)
    return Estimate(value, min(low, value), max(high, value))


def estimate(metric: Metric, total: MetricCounts, resamples: Sequence[MetricCounts]) -> Estimate:
    """Computes a metric with its 95% interval."""
    value = metric.compute(total)
    if metric.unit == "share" and value in (0, 1):
        # Every resample of 0 in 5 is 0, which would claim certainty. This is the exact binomial bound.
        is_f1 = metric is METRICS["f1"]
        # F1 counts a match twice. It is 2s / (1 + s), where s is the share of matches among matches and errors.
        least = TAIL ** (1 / min(metric.ratio(total)[1] - is_f1 * total.found, total.cases))
        share = least if value else 1 - least
        bound = 2 * share / (1 + share) if is_f1 else share
        return Estimate(value, bound, 1) if value else Estimate(value, 0, bound)
    return add_interval(value, list(map(metric.compute, resamples)))
