"""Benchmark runs and training curves on this machine. A `--public` server has none to show."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.checkpoint import CurvePoint, read_checkpoint
from reviewlab.runtime.folders import data_folder
from reviewlab.server.problems import ApiError
from reviewlab.server.result_store import ResultStore, StoredResult
from reviewlab.server.runs import CaseResults, RunEntry, RunReport, cases_of, name_of_run, report_of
from reviewlab.server.services import Served, Services

router = APIRouter(tags=["Results"])


def _shelf(served: Services, usual_folder: str, endings: tuple[str, ...], noun: str) -> ResultStore:
    if served.options.public:
        raise ApiError(403, "a demonstration server shows no stored results", "Run `reviewlab serve` on your machine.")
    return ResultStore(served.options.results or data_folder() / usual_folder, endings, noun)


async def _runs(served: Served) -> ResultStore:
    return _shelf(served, "runs", (".run", ".jsonl"), "run")


_Runs = Annotated[ResultStore, Depends(_runs)]


class Runs(BaseModel):
    runs: list[RunEntry]


class Curve(StoredResult):
    """`version` is the environment's."""

    environment: str
    version: str
    seed: int
    points: list[CurvePoint]


class Curves(BaseModel):
    curves: list[Curve]


@router.get("/api/runs")
def list_runs(shelf: _Runs) -> Runs:
    """The runs that `reviewlab bench` wrote, the newest first."""
    named = ((stored, name_of_run(path)) for stored, path in shelf.listed())
    return Runs(runs=[RunEntry(**stored.model_dump(), name=name) for stored, name in named if name is not None])


@router.get("/api/runs/{run_id}")
def read_run(run_id: str, shelf: _Runs) -> RunReport:
    """A run's scores, beside those of the trivial baselines."""
    return report_of(shelf.path_of(run_id))


@router.get("/api/runs/{run_id}/cases")
def read_run_cases(
    run_id: str,
    shelf: _Runs,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=5000)] = 500,
) -> CaseResults:
    """What was matched, missed and extra in each case of a run, and why."""
    return cases_of(shelf.path_of(run_id), offset, limit)


@router.get("/api/curves")
def list_curves(served: Served) -> Curves:
    """The learning curve of each checkpoint that `reviewlab env train` wrote, the newest first."""
    curves = []
    for stored, path in _shelf(served, "checkpoints", (".json",), "checkpoint").listed():
        with suppress(ReviewlabError):  # some other JSON file
            found = read_checkpoint(path)
            about = {"environment": found.environment, "version": found.version, "seed": found.seed}
            curves.append(Curve.model_validate(stored.model_dump() | about | {"points": found.curve}))
    return Curves(curves=curves)
