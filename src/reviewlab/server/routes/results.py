"""Benchmark runs and training curves on this machine. A `--public` server has none to show."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.review import Decision
from reviewlab.core.text import encode_path, printable
from reviewlab.envs.agents.checkpoint import CurvePoint, read_checkpoint
from reviewlab.evals.bench.metrics import METRICS
from reviewlab.evals.bench.results import Results, explain_cases
from reviewlab.evals.bench.runfile import RunFile
from reviewlab.grading.verdict import Kind
from reviewlab.runtime.folders import data_folder
from reviewlab.server.errors import ApiError
from reviewlab.server.services import Services, ServicesDep

_MAX_HEADER_LENGTH = 100_000
_MAX_FOLDERS = 2000
_ID_LENGTH = 16

router = APIRouter(tags=["Results"])


class StoredResult(BaseModel):
    """A result file. `file` is its path within the results folder."""

    id: str
    file: str
    modified: datetime


class RunEntry(StoredResult):
    """A benchmark run's file and name."""

    name: str


class MetricEstimate(BaseModel):
    """A value and its 95% interval. Null is unknown."""

    value: float | None
    low: float | None
    high: float | None


class MetricInfo(BaseModel):
    """How to show a metric."""

    title: str
    unit: str = Field(description="share, score, dollars or seconds")
    more_is_better: bool


class RunScores(BaseModel):
    """The counts and metrics of one reviewer."""

    counts: dict[str, int]
    metrics: dict[str, MetricEstimate]


class GroupScores(RunScores):
    """The scores on a group of cases, beside those of the trivial baselines."""

    baselines: dict[str, RunScores]


class ConfusionCell(BaseModel):
    """One cell of a confusion matrix."""

    label: str
    finding: str
    count: int


class ReliabilityPoint(BaseModel):
    """One bin of a reliability diagram."""

    findings: int
    confidence: float
    precision: float


class RunReport(BaseModel):
    """The scores of a benchmark run. `by` has a group for each language, category and basis."""

    name: str
    setup: dict[str, Any]
    judge: str | None = Field(description="The model that compared the texts. Null where the matcher did.")
    scored: int
    failed: int
    not_run: int
    resampled: str
    spent_usd: float | None
    latency: dict[str, float | None]
    metrics: dict[str, MetricInfo]
    overall: GroupScores
    by: dict[str, dict[str, GroupScores]]
    confusion: dict[str, list[ConfusionCell]]
    reliability: list[ReliabilityPoint]


class PlacedText(BaseModel):
    """A label's or a finding's text and location."""

    place: str
    text: str


class Pairing(BaseModel):
    """A label and the finding that matches it. A missed label has no `finding`, and an extra finding has no `label`."""

    label: PlacedText | None = None
    finding: PlacedText | None = None
    why: str


class CaseResult(BaseModel):
    """The result of one case. With a `failure`, the case was not scored."""

    id: str
    failure: str | None
    kind: Kind | None = None
    decision: Decision | None = None
    expected: Decision | None = None
    matches: list[Pairing] = []
    missed: list[Pairing] = []
    extra: list[Pairing] = []


class CaseResults(BaseModel):
    """One page of case results."""

    cases: list[CaseResult]
    has_more: bool


class _RunHeader(BaseModel):
    name: str
    line: str = Field(pattern="^reviewlab-run$")


def _read_run_name(path: Path) -> str | None:
    """Reads a run's name from its first line. Returns None if the file is not a run."""
    try:
        with path.open("rb") as file:
            return _RunHeader.model_validate_json(file.readline(_MAX_HEADER_LENGTH)).name
    except (OSError, ValueError):
        return None


def _reshape_group(scores: dict[str, Any]) -> dict[str, Any]:
    baselines = {name: _reshape_group(baseline) for name, baseline in scores.get("baselines", {}).items()}
    return {"counts": scores["counts"], "metrics": {name: scores[name] for name in METRICS}, "baselines": baselines}


_ResultFiles = list[tuple[StoredResult, Path]]


def _list_files(services: Services, default_folder: str, suffixes: tuple[str, ...]) -> _ResultFiles:
    """Lists result files, the newest first. A client names one by an id, and never by a path."""
    if services.options.public:
        raise ApiError(403, "a demonstration server shows no stored results", "Run `reviewlab serve` on your machine.")
    root, found = services.options.results or data_folder() / default_folder, []
    for parent, folders, names in islice(os.walk(root), _MAX_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in names if name.endswith(suffixes)):
            if path.is_file():
                file = path.relative_to(root).as_posix()
                digest = sha256(encode_path(file)).hexdigest()[:_ID_LENGTH]
                modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)
                found.append((StoredResult(id=digest, file=printable(file), modified=modified), path))
    return sorted(found, key=lambda result: result[0].modified, reverse=True)


def _list_run_files(services: ServicesDep) -> _ResultFiles:
    return _list_files(services, "runs", (".run", ".jsonl"))


_Runs = Annotated[_ResultFiles, Depends(_list_run_files)]


def _find_run(files: _ResultFiles, run_id: str) -> Path:
    for stored, path in files:
        if stored.id == run_id:
            return path
    raise ApiError(404, f"there is no run '{run_id}'", "It may have been moved. List them again.")


class RunList(BaseModel):
    """The stored benchmark runs."""

    runs: list[RunEntry]


class LearningCurve(StoredResult):
    """The learning curve of a checkpoint. `version` is the environment's."""

    environment: str
    version: str
    judge: str | None
    seed: int
    points: list[CurvePoint]


class CurveList(BaseModel):
    """The stored learning curves."""

    curves: list[LearningCurve]


@router.get("/api/runs")
def list_runs(files: _Runs) -> RunList:
    """The runs that `reviewlab bench` wrote, the newest first."""
    named = ((stored, _read_run_name(path)) for stored, path in files)
    return RunList(runs=[RunEntry(**stored.model_dump(), name=name) for stored, name in named if name is not None])


@router.get("/api/runs/{run_id}")
def read_run(run_id: str, files: _Runs) -> RunReport:
    """A run's scores, beside those of the trivial baselines."""
    with RunFile.reading(_find_run(files, run_id)) as run:
        results = Results(run, run.header.name).to_dict()
    overall = results["overall"]
    results["metrics"] = {name: metric._asdict() for name, metric in METRICS.items()}
    results["by"] = {
        facet: {name: _reshape_group(group) for name, group in groups.items()}
        for facet, groups in results["by"].items()
    }
    results.update(overall=_reshape_group(overall), confusion=overall["confusion"], reliability=overall["reliability"])
    return RunReport.model_validate(results)


@router.get("/api/runs/{run_id}/cases")
def read_run_cases(
    run_id: str,
    files: _Runs,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=5000)] = 500,
) -> CaseResults:
    """What was matched, missed and extra in each case of a run, and why."""
    with RunFile.reading(_find_run(files, run_id)) as run:
        cases = list(islice(explain_cases(run), offset, offset + limit + 1))
    return CaseResults.model_validate({"cases": cases[:limit], "has_more": len(cases) > limit})


@router.get("/api/curves")
def list_curves(services: ServicesDep) -> CurveList:
    """The learning curve of each checkpoint that `reviewlab env train` wrote, the newest first."""
    curves = []
    for stored, path in _list_files(services, "checkpoints", (".json",)):
        with suppress(ReviewlabError):  # some other JSON file
            found = read_checkpoint(path)
            about = {
                "environment": found.environment,
                "version": found.version,
                "seed": found.seed,
                "judge": found.judge,
            }
            curves.append(LearningCurve.model_validate(stored.model_dump() | about | {"points": found.curve}))
    return CurveList(curves=curves)
