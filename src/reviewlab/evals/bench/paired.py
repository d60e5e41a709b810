"""Paired differences between reviewers that answered the same cases, and whether each is clear."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from reviewlab.evals.bench.metrics import METRICS, Clusters, Estimate, MetricCounts, add_interval

Outcome = Literal["better", "worse", "the same", "no clear difference", "too few cases to tell", "unknown"]

TOO_FEW: Outcome = "too few cases to tell"
MIN_CASES = 20
MIN_DIFFERING = 6  # with fewer, even all in one direction could be chance


class Measure(NamedTuple):
    """What reviewers are compared on: one of `METRICS`, or one `less` another that counts other cases."""

    metric: str
    less: str | None = None

    @property
    def parts(self) -> list[str]:
        return [self.metric, self.less] if self.less else [self.metric]

    @property
    def title(self) -> str:
        return " minus ".join(METRICS[name].title for name in self.parts)

    def compute(self, counts: MetricCounts) -> float | None:
        return _subtract(METRICS[self.metric].compute(counts), METRICS[self.less].compute(counts) if self.less else 0)


def choose_headline(counts: MetricCounts) -> Measure | None:
    """The one figure that sums up a run. Where the cases allow it, neither trivial baseline can win it."""
    if counts.labels:
        return Measure("f1")
    if counts.place_only:
        return Measure("caught", "false_alarms" if counts.clean else None)
    if counts.clean:
        return Measure("false_alarms")
    return Measure("decision_accuracy") if counts.decided else None


class Difference(NamedTuple):
    """One measure for each reviewer. `change` is the compared one's less the first's, and `verdict` is on that one."""

    values: list[float | None]
    change: Estimate
    verdict: Outcome


class PairedCounts(Clusters):
    """The counts of several reviewers, each of which can be compared with the first."""

    def __init__(self, reviewers: int) -> None:
        super().__init__(reviewers)
        self._relevant: Counter[tuple[int, str]] = Counter()
        self._differing: Counter[tuple[int, str]] = Counter()

    def add(self, cluster: str, counts: Sequence[MetricCounts]) -> None:
        super().add(cluster, counts)
        for name, metric in METRICS.items():
            first, *others = map(metric.ratio, counts)
            for reviewer, other in enumerate(others, 1):
                self._relevant[reviewer, name] += bool(first[1] or other[1])
                self._differing[reviewer, name] += first != other

    def compare(self, measure: Measure, reviewer: int = 1) -> Difference:
        """Call it only once every case has been added."""

        def subtract(counts: Sequence[MetricCounts]) -> float | None:
            return _subtract(measure.compute(counts[reviewer]), measure.compute(counts[0]))

        totals, resamples = self._samples
        change = add_interval(subtract(totals), list(map(subtract, resamples)))
        relevant = min(self._relevant[reviewer, name] for name in measure.parts)
        differing = sum(self._differing[reviewer, name] for name in measure.parts)
        return Difference(list(map(measure.compute, totals)), change, _judge(measure, change, relevant, differing))

    @cached_property
    def _samples(self) -> tuple[list[MetricCounts], list[list[MetricCounts]]]:
        totals = self.totals()
        return totals, self.resamples(len(totals))


def describe_difference(measure: Measure, names: Sequence[str], difference: Difference, reviewer: int = 1) -> str:
    """Says who did better on a measure that is a share, and whether that is clear."""
    (gap, low, high), pair = difference.change, [0, reviewer]
    if gap is None:
        return f"{names[0]} and {names[reviewer]} cannot be compared on {measure.title}."
    if (gap > 0) == METRICS[measure.metric].more_is_better and gap:
        pair.reverse()
    (winner, better), (loser, worse) = ((names[at], f"{difference.values[at]:z.1%}") for at in pair)
    if gap:
        lead = f"{winner} did better than {loser} on {measure.title}, {better} against {worse}."
    else:
        lead = f"{winner} and {loser} scored the same on {measure.title}, {better}."
    if difference.verdict == TOO_FEW or low is None or high is None:
        return f"{lead} Too few cases apply or differ to tell whether that is chance."
    if difference.verdict == "the same":
        return lead
    low, high = (low, high) if gap >= 0 else (-high, -low)
    size = f"{abs(gap) * 100:.1f} points (95% interval {low * 100:z.1f} to {high * 100:z.1f})"
    is_clear = difference.verdict != "no clear difference"
    return f"{lead} The difference is {'clear' if is_clear else 'not clear, and may be chance'}: {size}."


def _subtract(value: float | None, other: float | None) -> float | None:
    return None if value is None or other is None else value - other


def _judge(measure: Measure, change: Estimate, relevant: int, differing: int) -> Outcome:
    if change.value is None:
        return "unknown"
    if change.low is None or change.high is None or relevant < MIN_CASES or 0 < differing < MIN_DIFFERING:
        return TOO_FEW
    if change.low <= 0 <= change.high:
        return "no clear difference" if differing else "the same"
    return "better" if (change.value > 0) == METRICS[measure.metric].more_is_better else "worse"
