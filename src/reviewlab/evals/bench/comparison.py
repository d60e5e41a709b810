"""Paired differences between two runs, on the cases that both have answered."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.bench.baselines import BASELINES
from reviewlab.evals.bench.metrics import (
    METRICS,
    Clusters,
    Estimate,
    Metric,
    MetricCounts,
    add_interval,
    choose_cluster,
)
from reviewlab.evals.bench.results import Results
from reviewlab.evals.bench.runfile import RunFile
from reviewlab.evals.bench.scoring import Scorer

TOO_FEW = "too few cases to tell"
MIN_CASES = 20
MIN_DIFFERING = 6  # with fewer, even all in one direction could be chance

_OPTIONAL_COUNTS = {"priced": "cost", "timed": "seconds", "decided": "decided_right", "pairs": "told_apart"}


class Difference(NamedTuple):
    """One metric in two runs. `values` are the first's, the second's and the baselines'; `change` is second - first."""

    values: list[float | None]
    change: Estimate
    verdict: str


@dataclass(frozen=True)
class RunComparison:
    """Two runs compared on every metric, over the `paired` cases."""

    first: str
    second: str
    paired: int
    left_out: int
    differences: dict[str, Difference]

    def to_dict(self) -> dict[str, Any]:
        differences = {
            name: dict(zip(("first", "second", *BASELINES), difference.values, strict=True))
            | {"difference": difference.change._asdict(), "verdict": difference.verdict}
            for name, difference in self.differences.items()
        }
        return vars(self) | {"differences": differences}


def require_one_judge(runs: Sequence[RunFile]) -> None:
    """Refuses runs whose scores differ by how they were judged."""
    judges = {run.verdicts and run.verdicts.identity: run for run in runs}
    if len(judges) > 1:
        each = (f"{run.path} has {run.verdicts.judge if run.verdicts else 'none'}" for run in judges.values())
        cause = f"the runs differ in their judge or its settings: {', '.join(each)}"
        raise ReviewlabError(cause, "Score them alike, with --judge MODEL or --no-judge.")


def compare_runs(first_results: Results, second_results: Results) -> RunComparison:
    first, second = first_results.run, second_results.run
    one, other, clusters = Scorer(first), Scorer(second), Clusters(2 + len(BASELINES))
    relevant: Counter[str] = Counter()
    differing: Counter[str] = Counter()
    for record in one.read_answered():
        match = other.find_answered(record.case.id)
        if not match or one.is_apart(record) or (match.case, match.blocks) != (record.case, record.blocks):
            continue
        scored = [one.score(record), other.score(match), *(one.score(record, name) for name in BASELINES)]
        counts = [answer.to_counts() for answer in scored]
        for known, amount in _OPTIONAL_COUNTS.items():  # what is unknown for any one run is left out for all
            if not all(getattr(own, known) for own in counts):
                counts = [own._replace(**{known: 0, amount: 0}) for own in counts]
        clusters.add(choose_cluster(record.case, one.repos), counts)
        for name, metric in METRICS.items():
            ratios = metric.ratio(counts[0]), metric.ratio(counts[1])
            relevant[name] += any(denominator for _, denominator in ratios)
            differing[name] += ratios[0] != ratios[1]
    totals, resamples = clusters.totals(), clusters.resamples(2)
    differences = {}
    for name, metric in METRICS.items():
        change = add_interval(_subtract(metric, totals), [_subtract(metric, sample) for sample in resamples])
        verdict = _judge(metric, change, relevant[name], differing[name])
        differences[name] = Difference(list(map(metric.compute, totals)), change, verdict)
    paired = totals[0].cases
    left_out = len({*first.planned, *second.planned}) - paired
    return RunComparison(first_results.names[0], second_results.names[0], paired, left_out, differences)


def _subtract(metric: Metric, counts: Sequence[MetricCounts]) -> float | None:
    first, second = metric.compute(counts[0]), metric.compute(counts[1])
    return None if first is None or second is None else second - first


def _judge(metric: Metric, change: Estimate, relevant: int, differing: int) -> str:
    if change.value is None:
        return "unknown"
    if change.low is None or change.high is None or relevant < MIN_CASES or 0 < differing < MIN_DIFFERING:
        return TOO_FEW
    if change.low <= 0 <= change.high:
        return "no clear difference" if differing else "the same"
    return "better" if (change.value > 0) == metric.more_is_better else "worse"


def name_runs(runs: Sequence[RunFile]) -> list[str]:
    """Each run's name, or its path if another run has the same name. One that saw the cases' trees says so."""
    names = [(run.header.name, " with --repo" if run.header.setup.get("repo") else "") for run in runs]
    pairs = zip(runs, names, strict=True)
    return [f"{run.path if names.count((name, mark)) > 1 else name}{mark}" for run, (name, mark) in pairs]
