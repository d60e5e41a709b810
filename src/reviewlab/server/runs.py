"""Benchmark runs as the API shows them."""

from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from reviewlab.core.review import Decision
from reviewlab.evals.bench.metrics import METRICS
from reviewlab.evals.bench.results import Results, case_by_case
from reviewlab.evals.bench.runfile import RunFile
from reviewlab.grading.verdict import Kind
from reviewlab.server.result_store import StoredResult

_LONGEST_HEADER = 100_000


class RunEntry(StoredResult):
    name: str


class Estimate(BaseModel):
    """A value and its 95% interval. Null is unknown."""

    value: float | None
    low: float | None
    high: float | None


class MetricFacts(BaseModel):
    title: str
    unit: str = Field(description="share, score, dollars or seconds")
    more_is_better: bool


class Scores(BaseModel):
    counts: dict[str, int]
    metrics: dict[str, Estimate]


class Group(Scores):
    baselines: dict[str, Scores]


class Confusion(BaseModel):
    label: str
    finding: str
    count: int


class Reliability(BaseModel):
    findings: int
    confidence: float
    precision: float


class RunReport(BaseModel):
    """`by` has a group for each language, category and basis. `metrics` names what each group measures."""

    name: str
    setup: dict[str, Any]
    scored: int
    failed: int
    not_run: int
    resampled: str
    spent_usd: float | None
    latency: dict[str, float | None]
    metrics: dict[str, MetricFacts]
    overall: Group
    by: dict[str, dict[str, Group]]
    confusion: dict[str, list[Confusion]]
    reliability: list[Reliability]


class Remark(BaseModel):
    place: str
    text: str


class Pairing(BaseModel):
    """A label that was missed has no `finding`, and a finding that was extra has no `label`."""

    label: Remark | None = None
    finding: Remark | None = None
    why: str


class CaseResult(BaseModel):
    """With a `failure`, the case was not scored."""

    id: str
    failure: str | None
    kind: Kind | None = None
    decision: Decision | None = None
    expected: Decision | None = None
    matches: list[Pairing] = []
    missed: list[Pairing] = []
    extra: list[Pairing] = []


class CaseResults(BaseModel):
    cases: list[CaseResult]
    has_more: bool


class _Header(BaseModel):
    name: str
    line: str = Field(pattern="^reviewlab-run$")


def name_of_run(path: Path) -> str | None:
    """None for a file that is not a run. Only its first line is read."""
    try:
        with path.open("rb") as file:
            return _Header.model_validate_json(file.readline(_LONGEST_HEADER)).name
    except (OSError, ValueError):
        return None


def report_of(path: Path) -> RunReport:
    with RunFile.reading(path) as run:
        results = Results(run, run.header.name).to_dict()
    overall = results["overall"]
    return RunReport.model_validate(
        results
        | {
            "metrics": {name: metric._asdict() for name, metric in METRICS.items()},
            "overall": _group(overall),
            "by": {facet: {name: _group(x) for name, x in groups.items()} for facet, groups in results["by"].items()},
            "confusion": overall["confusion"],
            "reliability": overall["reliability"],
        }
    )


def cases_of(path: Path, offset: int, limit: int) -> CaseResults:
    with RunFile.reading(path) as run:
        cases = list(islice(case_by_case(run), offset, offset + limit + 1))
    return CaseResults.model_validate({"cases": cases[:limit], "has_more": len(cases) > limit})


def _group(scores: dict[str, Any]) -> dict[str, Any]:
    baselines = {name: _group(each) for name, each in scores.get("baselines", {}).items()}
    return {"counts": scores["counts"], "metrics": {name: scores[name] for name in METRICS}, "baselines": baselines}
