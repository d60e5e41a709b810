"""Benchmark runs and training curves on this machine. A `--public` server has none to show."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.checkpoint import CurvePoint, read_checkpoint
from reviewlab.evals.bench.case_index import CaseDetail, CaseIndex, CaseResults, RunSummary
from reviewlab.evals.bench.case_results import Filter
from reviewlab.evals.bench.overview import RunDifferences, RunReport, compare_files, report_run
from reviewlab.evals.bench.runfile import read_run_name
from reviewlab.runtime.folders import data_folder
from reviewlab.server.bodies import JSON
from reviewlab.server.errors import ApiError
from reviewlab.server.services import Services, ServicesDep
from reviewlab.server.stored_results import FileCache, StoredResult, list_results

router = APIRouter(tags=["Results"])

_indexes = FileCache(CaseIndex, room=50_000, weigh=len)
_summaries = FileCache(lambda path: _indexes.get(path).summary, room=1000)
_reports = FileCache(report_run, room=50)
_comparisons = FileCache(compare_files, room=50)


@dataclass(frozen=True)
class RunEntry(StoredResult):
    """A benchmark run's file and name."""

    name: str


@dataclass(frozen=True)
class RunList:
    """The stored benchmark runs."""

    runs: list[RunEntry]


@dataclass(frozen=True)
class LearningCurve(StoredResult):
    """The learning curve of a checkpoint. `version` is the environment's."""

    environment: str
    version: str
    judge: str | None
    seed: int
    points: list[CurvePoint]


@dataclass(frozen=True)
class CurveList:
    """The stored learning curves."""

    curves: list[LearningCurve]


def _list_files(services: Services, default_folder: str, *suffixes: str) -> dict[StoredResult, Path]:
    if services.options.public:
        raise ApiError(403, "a demonstration server shows no stored results", "Run `reviewlab serve` on your machine.")
    return list_results(services.options.results or data_folder() / default_folder, suffixes)


def _list_run_files(services: Services) -> dict[StoredResult, Path]:
    return _list_files(services, "runs", ".run", ".jsonl")


def _find_run(run_id: str, services: ServicesDep) -> Path:
    for stored, path in _list_run_files(services).items():
        if stored.id == run_id:
            return path
    raise ApiError(404, f"there is no run '{run_id}'", "Its file may have been moved or renamed.")


def _reply(record: Any) -> Response:
    # Written by `json`, because pydantic cannot write a path or a text that is not UTF-8.
    return Response(json.dumps(asdict(record)), media_type=JSON)


_Run = Annotated[Path, Depends(_find_run)]
_Filter = Annotated[Filter, Query(alias="filter")]
_Search = Annotated[str, Query(max_length=500, description="Parts of a case's id or paths, or words of its texts.")]


@router.get("/api/runs")
def list_runs(services: ServicesDep) -> RunList:
    """The runs that `reviewlab bench` wrote, the newest first."""
    named = ((stored, read_run_name(path)) for stored, path in _list_run_files(services).items())
    return RunList([RunEntry(**vars(stored), name=name) for stored, name in named if name is not None])


@router.get("/api/runs/{run_id}", response_model=RunReport)
def read_run(run: _Run) -> Response:
    """A run's scores, beside those of the trivial baselines."""
    _summaries.get(run)  # on a large run the cases are ready much sooner, so they go first
    return _reply(_reports.get(run))


@router.get("/api/runs/{run_id}/summary", response_model=RunSummary)
def read_run_summary(run: _Run) -> Response:
    """A run's set of cases and its headline score."""
    return _reply(_summaries.get(run))


@router.get("/api/runs/{run_id}/against/{other_id}", response_model=RunDifferences)
def compare_with_run(run: _Run, other_id: str, services: ServicesDep) -> Response:
    """A run's paired differences from another, as `reviewlab bench compare` gives them."""
    return _reply(_comparisons.get(run, _find_run(other_id, services)))


@router.get("/api/runs/{run_id}/cases", response_model=CaseResults)
def read_run_cases(
    run: _Run,
    kind: _Filter = "all",
    search: _Search = "",
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=5000)] = 500,
) -> Response:
    """What was matched, missed and extra in each case that passes the filter and the search, and why."""
    return _reply(_indexes.get(run).list_cases(kind, search, offset, limit))


@router.get("/api/runs/{run_id}/case", response_model=CaseDetail)
def read_run_case(
    run: _Run, case_id: Annotated[str, Query(alias="id")], kind: _Filter = "all", search: _Search = ""
) -> Response:
    """One case with its masked code, from the case file that the run names."""
    if case_id not in (index := _indexes.get(run)):
        raise ApiError(404, f"this run has no answer to a case '{case_id}'", "Choose one from the run's list.")
    return _reply(index.open_case(case_id, kind, search))


@router.get("/api/curves")
def list_curves(services: ServicesDep) -> CurveList:
    """The learning curve of each checkpoint that `reviewlab env train` wrote, the newest first."""
    curves = []
    for stored, path in _list_files(services, "checkpoints", ".json").items():
        with suppress(ReviewlabError):  # some other JSON file
            found = read_checkpoint(path)
            about = found.environment, found.version, found.judge, found.seed, found.curve
            curves.append(LearningCurve(stored.id, stored.file, stored.modified, *about))
    return CurveList(curves)
