"""A run's scores, and its comparison with the baselines or with another run, in the form that the server gives."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import printable
from reviewlab.evals.bench.baselines import BASELINES
from reviewlab.evals.bench.comparison import pair_runs, require_one_judge
from reviewlab.evals.bench.glossary import MEANINGS
from reviewlab.evals.bench.metrics import METRICS
from reviewlab.evals.bench.paired import Measure, Outcome, choose_headline, describe_difference
from reviewlab.evals.bench.results import Results, ReviewerScores
from reviewlab.evals.bench.runfile import RunFile
from reviewlab.evals.cases.validation import validate_as


@dataclass(frozen=True)
class MetricEstimate:
    """A value and its 95% interval. Null is unknown."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class MetricInfo:
    """How to show a metric. `unit` is share, score, dollars or seconds."""

    title: str
    unit: str
    more_is_better: bool
    meaning: str


@dataclass(frozen=True)
class RunScores:
    """The counts and metrics of one reviewer."""

    counts: dict[str, int]
    metrics: dict[str, MetricEstimate]


@dataclass(frozen=True)
class GroupScores(RunScores):
    """The scores on a group of cases, beside those of the trivial baselines."""

    baselines: dict[str, RunScores]


@dataclass(frozen=True)
class ConfusionCell:
    """One cell of a confusion matrix."""

    label: str
    finding: str
    count: int


@dataclass(frozen=True)
class ReliabilityPoint:
    """One bin of a reliability diagram."""

    findings: int
    confidence: float
    precision: float


@dataclass(frozen=True)
class Standing:
    """How a run stands against another reviewer on its headline measure. `verdict` is on the run."""

    verdict: Outcome
    sentence: str
    measure: str
    meaning: str


@dataclass(frozen=True)
class RunReport:
    """The scores of a benchmark run. `by` has a group for each language, category and basis.

    `judge` is null where the matcher compared the texts. `baselines` says what each is, and `standings` how the run
    did against each, the stronger first.
    """

    name: str
    setup: dict[str, Any]
    judge: str | None
    scored: int
    failed: int
    not_run: int
    resampled: str
    spent_usd: float | None
    latency: dict[str, float | None]
    metrics: dict[str, MetricInfo]
    baselines: dict[str, str]
    standings: list[Standing]
    overall: GroupScores
    reversed: GroupScores | None
    by: dict[str, dict[str, GroupScores]]
    confusion: dict[str, list[ConfusionCell]]
    reliability: list[ReliabilityPoint]
    baseline_reliability: dict[str, list[ReliabilityPoint]]


@dataclass(frozen=True)
class MetricDifference:
    """One metric for this run, the other and each baseline. `change` is this run's less the other's."""

    values: list[float | None]
    change: MetricEstimate
    verdict: Outcome


@dataclass(frozen=True)
class RunDifferences:
    """Two runs on the `paired` cases that both answered. `names` are in the order of each metric's `values`."""

    names: list[str]
    paired: int
    left_out: int
    standing: Standing | None
    differences: dict[str, MetricDifference]


_OPPOSITES: dict[Outcome, Outcome] = {"better": "worse", "worse": "better"}


def report_run(path: Path) -> RunReport:
    with RunFile.reading(path) as run:
        results = Results(run, run.header.name)
    own, *baselines = (details.to_dict() for details in results.details)
    metrics = {name: metric._asdict() | {"meaning": MEANINGS[name]} for name, metric in METRICS.items()}
    shaped = {
        "metrics": metrics,
        "baselines": {name: MEANINGS[name] for name in BASELINES},
        "standings": _rank_against_baselines(results),
        "overall": _shape_group(results.overall),
        "reversed": _shape_group(results.reversed) if results.reversed else None,
        "by": {facet: {name: _shape_group(one) for name, one in by.items()} for facet, by in results.by.items()},
        "baseline_reliability": {name: one["reliability"] for name, one in zip(BASELINES, baselines, strict=True)},
    }
    return validate_as(RunReport, results.to_dict() | own | shaped)


def compare_files(path: Path, other_path: Path) -> RunDifferences:
    with RunFile.reading(path) as run, RunFile.reading(other_path) as other:
        require_one_judge([run, other])
        counts = pair_runs(other, run)
    if not (paired := counts.totals()[0].cases):
        raise ReviewlabError("the runs have answered no case in common", "Choose a run of the same cases and labels.")
    name, other_name = run.header.name, other.header.name
    if name == other_name:
        common = os.path.commonpath([path, other_path]) if path != other_path else path.parent
        name, other_name = (printable(one.relative_to(common).as_posix()) for one in (path, other_path))
    differences = {}
    for metric in METRICS:
        (first, second, *baselines), change, verdict = counts.compare(Measure(metric))
        differences[metric] = MetricDifference([second, first, *baselines], MetricEstimate(*change), verdict)
    standing = None
    if measure := choose_headline(counts.totals()[1]):
        difference = counts.compare(measure)
        standing = _make_standing(
            measure, difference.verdict, describe_difference(measure, [other_name, name], difference)
        )
    left_out = len({*run.planned, *other.planned}) - paired
    return RunDifferences([name, other_name, *BASELINES], paired, left_out, standing, differences)


def _rank_against_baselines(results: Results) -> list[Standing]:
    if not (measure := choose_headline(results.overall[0].counts)):
        return []
    names = [results.names[0], *(f"“{name}”" for name in BASELINES)]
    differences = {at: results.paired.compare(measure, at) for at in range(1, len(names))}
    sign = -1 if METRICS[measure.metric].more_is_better else 1
    return [
        _make_standing(measure, _OPPOSITES.get(one.verdict, one.verdict), describe_difference(measure, names, one, at))
        for at, one in sorted(differences.items(), key=lambda entry: sign * (entry[1].change.value or 0))
    ]


def _make_standing(measure: Measure, verdict: Outcome, sentence: str) -> Standing:
    return Standing(verdict, sentence, measure.title, MEANINGS[" minus ".join(measure.parts)])


def _shape_group(scores: list[ReviewerScores]) -> dict[str, Any]:
    entries = (one.to_dict() for one in scores)
    own, *baselines = ({"counts": entry.pop("counts"), "metrics": entry} for entry in entries)
    return own | {"baselines": dict(zip(BASELINES, baselines, strict=True))}
