"""Paired differences between two runs, on the cases that both have answered."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from reviewlab.evals.bench.metrics import METRICS, Clusters, Estimate, Metric, MetricCounts, cluster_of, with_interval
from reviewlab.evals.bench.results import Results
from reviewlab.evals.bench.runfile import RunFile
from reviewlab.evals.bench.scoring import BASELINES, Scorer

TOO_FEW = "too few cases to tell"
FEWEST_CASES = 20
FEWEST_DIFFERING = 6  # with fewer, even all in one direction could be chance


class Difference(NamedTuple):
    """`values` are the first run's, the second's and the baselines'. `change` is the second less the first."""

    values: list[float | None]
    change: Estimate
    verdict: str


@dataclass(frozen=True)
class RunComparison:
    first: str
    second: str
    paired: int
    left_out: int
    differences: dict[str, Difference]

    def to_dict(self) -> dict[str, Any]:
        differences = {
            name: dict(zip(("first", "second", *BASELINES), each.values, strict=True))
            | {"difference": each.change._asdict(), "verdict": each.verdict}
            for name, each in self.differences.items()
        }
        return vars(self) | {"differences": differences}


def compare(first_results: Results, second_results: Results) -> RunComparison:
    first, second = first_results.run, second_results.run
    one, other, clusters = Scorer(first), Scorer(second), Clusters(2 + len(BASELINES))
    bearing: Counter[str] = Counter()
    differing: Counter[str] = Counter()
    for record in one.answered():
        match = other.answered_record(record.case.id)
        if not match or (match.case, match.blocks) != (record.case, record.blocks):
            continue
        scored = [one.score(record), other.score(match), *(one.score(record, name) for name in BASELINES)]
        tallies = _on_equal_terms([each.tally() for each in scored])
        clusters.add(cluster_of(record.case, one.repos), tallies)
        for name, metric in METRICS.items():
            ratios = metric.ratio(tallies[0]), metric.ratio(tallies[1])
            bearing[name] += any(among for _, among in ratios)
            differing[name] += ratios[0] != ratios[1]
    totals, resamples = clusters.totals(), clusters.resamples()
    differences = {}
    for name, metric in METRICS.items():
        change = with_interval(_change(metric, totals), [_change(metric, each) for each in resamples])
        verdict = _verdict(metric, change, bearing[name], differing[name])
        differences[name] = Difference(list(map(metric.of, totals)), change, verdict)
    paired = totals[0].cases
    left_out = len({*first.planned, *second.planned}) - paired
    return RunComparison(first_results.names[0], second_results.names[0], paired, left_out, differences)


def _on_equal_terms(tallies: list[MetricCounts]) -> list[MetricCounts]:
    """What is unknown of one run on a case is left out for all."""
    for known, amount in (
        ("priced", "cost"),
        ("timed", "seconds"),
        ("decided", "decided_right"),
        ("pairs", "told_apart"),
    ):
        if not all(getattr(each, known) for each in tallies):
            tallies = [each._replace(**{known: 0, amount: 0}) for each in tallies]
    return tallies


def _change(metric: Metric, tallies: Sequence[MetricCounts]) -> float | None:
    first, second = metric.of(tallies[0]), metric.of(tallies[1])
    return None if first is None or second is None else second - first


def _verdict(metric: Metric, change: Estimate, bearing: int, differing: int) -> str:
    if change.value is None:
        return "unknown"
    if change.low is None or change.high is None or bearing < FEWEST_CASES or 0 < differing < FEWEST_DIFFERING:
        return TOO_FEW
    if change.low <= 0 <= change.high:
        return "no clear difference" if differing else "the same"
    return "better" if (change.value > 0) == metric.more_is_better else "worse"


def distinct_names(runs: Sequence[RunFile]) -> list[str]:
    """Runs of one panel go by their files."""
    names = [run.header.name for run in runs]
    return [str(run.path) if names.count(name) > 1 else name for run, name in zip(runs, names, strict=True)]
