"""Every metric is a ratio of counts, so that cases add up and clusters of them can be resampled."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Literal, NamedTuple

from reviewlab.core.case import Case
from reviewlab.evals.bench.selection import family

MILLION = 1_000_000
RESAMPLES = 1000
FEWEST_REPOSITORIES = 10

_SEED = 0
_TAIL = 0.025
_BITS = 64


class MetricCounts(NamedTuple):
    """`squared_error`, `cost` and `seconds` are in millionths, so that sums are exact in any order."""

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
    pairs: int = 0
    told_apart: int = 0
    decided: int = 0
    decided_right: int = 0
    priced: int = 0
    cost: int = 0
    timed: int = 0
    seconds: int = 0


class Metric(NamedTuple):
    title: str
    ratio: Callable[[MetricCounts], tuple[float, int]]
    unit: Literal["share", "score", "dollars", "seconds"] = "share"
    more_is_better: bool = True

    def of(self, tally: MetricCounts) -> float | None:
        amount, among = self.ratio(tally)
        return amount / among if among else None


METRICS = {
    "precision": Metric("precision", lambda x: (x.found, x.comments)),
    "recall": Metric("recall", lambda x: (x.found, x.labels)),
    "f1": Metric("F1", lambda x: (2 * x.found, x.labels + x.comments)),
    "brier": Metric("Brier score", lambda x: (x.squared_error / MILLION, x.rated), "score", False),
    "caught": Metric("caught", lambda x: (x.caught, x.place_only)),
    "false_alarms": Metric("false alarms", lambda x: (x.alarmed, x.clean), more_is_better=False),
    "caught_blocking": Metric("caught as major", lambda x: (x.caught_blocking, x.place_only)),
    "false_blocks": Metric("false blocks", lambda x: (x.blocked, x.clean), more_is_better=False),
    "twins_told_apart": Metric("twins told apart", lambda x: (x.told_apart, x.pairs)),
    "decision_accuracy": Metric("right decisions", lambda x: (x.decided_right, x.decided)),
    "cost_usd": Metric("cost a case", lambda x: (x.cost / MILLION, x.priced), "dollars", False),
    "seconds": Metric("time a case", lambda x: (x.seconds / MILLION, x.timed), "seconds", False),
}


class Estimate(NamedTuple):
    """A value and its 95% interval. None is unknown."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


def cluster_of(case: Case, repos: Collection[str]) -> str:
    """Cases of one repository are alike, and twins more so; what is alike is resampled together."""
    return f"repo {case.repo}" if case.repo and len(repos) >= FEWEST_REPOSITORIES else family(case)


class Clusters:
    """Tallies of several reviewers on the same cases, added up by cluster.

    A cluster's counts are fields of one integer. That keeps it small, and makes a resample a single `sum`.
    """

    def __init__(self, reviewers: int) -> None:
        self._reviewers = reviewers
        self._packed: dict[str, int] = defaultdict(int)

    def add(self, cluster: str, tallies: Sequence[MetricCounts]) -> None:
        counts = (count for tally in tallies for count in tally)
        self._packed[cluster] += sum(count << (at * _BITS) for at, count in enumerate(counts) if count)

    def totals(self) -> list[MetricCounts]:
        return self._unpacked(sum(self._packed.values()))

    def resamples(self) -> list[list[MetricCounts]]:
        packed, chance = list(self._packed.values()), random.Random(_SEED)
        rounds = RESAMPLES if len(packed) > 1 else 0
        return [self._unpacked(sum(chance.choices(packed, k=len(packed)))) for _ in range(rounds)]

    def _unpacked(self, packed: int) -> list[MetricCounts]:
        width, mask = len(MetricCounts._fields), (1 << _BITS) - 1
        counts = [(packed >> (at * _BITS)) & mask for at in range(width * self._reviewers)]
        return [MetricCounts(*counts[start : start + width]) for start in range(0, len(counts), width)]


def with_interval(value: float | None, resampled: Sequence[float | None]) -> Estimate:
    values = sorted(each for each in resampled if each is not None)
    if value is None or not values:
        return Estimate(value)
    cut = int(len(values) * _TAIL)
    return Estimate(value, min(values[cut], value), max(values[-1 - cut], value))


def estimate(metric: Metric, total: MetricCounts, resamples: Sequence[MetricCounts]) -> Estimate:
    value = metric.of(total)
    if metric.unit == "share" and value in (0, 1):
        # Every resample of 0 in 5 is 0, which would claim certainty. This is the exact binomial bound.
        is_f1 = metric is METRICS["f1"]
        # F1 counts a match twice. It is 2s / (1 + s), where s is the share of matches among matches and errors.
        sure = _TAIL ** (1 / min(metric.ratio(total)[1] - is_f1 * total.found, total.cases))
        share = sure if value else 1 - sure
        bound = 2 * share / (1 + share) if is_f1 else share
        return Estimate(value, bound, 1) if value else Estimate(value, 0, bound)
    return with_interval(value, list(map(metric.of, resamples)))
