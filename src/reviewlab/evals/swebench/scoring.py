"""Grades predictions, and reports them in the categories of SWE-bench's harness."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from textwrap import shorten
from typing import Any, Literal, get_args

from reviewlab.core.case import RepositoryTask
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.secrets import map_texts, mask_secrets
from reviewlab.core.text import count
from reviewlab.evals.bench.tables import Table
from reviewlab.evals.cases.files import read_tasks
from reviewlab.evals.swebench.patches import normalise_patch
from reviewlab.evals.swebench.records import read_predictions
from reviewlab.evals.tasks.batches import run_batch
from reviewlab.evals.tasks.checking import check_patches
from reviewlab.evals.tasks.runner import TaskRunner
from reviewlab.git.overlay import PatchError
from reviewlab.runtime.progress import log

SCHEMA = 1
Status = Literal["resolved", "unresolved", "empty patch", "error", "not submitted", "unscored"]

_MAX_ROWS, _MAX_WHY = 20, 200


@dataclass(frozen=True)
class InstanceScore:
    """`error` is a patch that does not apply. `unscored` is unknown, through no fault of the prediction."""

    status: Status
    why: str
    failed_tests: Sequence[str] = ()
    restored_paths: Sequence[str] = ()


@dataclass(frozen=True)
class PredictionScores:
    """The score of each task. `unknown_ids` are those of predictions for no task."""

    scores: Mapping[str, InstanceScore]
    models: Sequence[str]
    unknown_ids: Sequence[str]

    @property
    def counts(self) -> dict[str, int]:
        return {status: len(self._list(status)) for status in get_args(Status)}

    @property
    def resolved_rate(self) -> float | None:
        known = len(self.scores) - self.counts["unscored"]
        return self.counts["resolved"] / known if known and self._list(*get_args(Status)[:4]) else None

    def to_dict(self) -> dict[str, Any]:
        """With the keys of the harness's report, which counts a failure of the machine among the errors."""
        groups = {
            "submitted": self._list("resolved", "unresolved", "empty patch", "error", "unscored"),
            "completed": self._list("resolved", "unresolved"),
            "resolved": self._list("resolved"),
            "unresolved": self._list("unresolved"),
            "empty_patch": self._list("empty patch"),
            "error": self._list("error", "unscored"),
            "infra_failure": self._list("unscored"),
            "incomplete": self._list("not submitted"),
        }
        results = {
            id_: {"resolved": None if score.status == "unscored" else score.status == "resolved"}
            | map_texts(asdict(score), mask_secrets)
            for id_, score in self.scores.items()
        }
        return {
            "schema": SCHEMA,
            "task": "patch",
            "models": list(self.models),
            "resolved_rate": self.resolved_rate,
            "total_instances": len(self.scores),
            **{f"{name}_instances": len(ids) for name, ids in groups.items()},
            **{f"{name}_ids": ids for name, ids in groups.items()},
            "results": results,
            "unknown_ids": list(self.unknown_ids),
        }

    def tables(self) -> Iterator[Table]:
        counts, rate = self.counts, self.resolved_rate
        known = count(len(self.scores) - counts["unscored"], "task")
        note = "The share resolved is unknown." if rate is None else f"Resolved {rate:.1%} of {known}."
        note += " Unscored tasks are left out." * bool(counts["unscored"])
        rows = [[status, f"{number:,}"] for status, number in counts.items() if number or status != "unscored"]
        yield Table(f"Predictions of {', '.join(self.models) or 'an unnamed model'}", note, ["status", "tasks"], rows)
        missed = [id_ for status in ("unscored", "error", "unresolved") for id_ in self._list(status)]
        rows = [
            [id_, self.scores[id_].status, shorten(mask_secrets(self.scores[id_].why), _MAX_WHY)]
            for id_ in missed[:_MAX_ROWS]
        ]
        if rows:
            note = f"The first {_MAX_ROWS}. --format json gives all." if len(missed) > _MAX_ROWS else ""
            yield Table("Not resolved", note, ["instance", "status", "why"], rows, 3)

    def _list(self, *statuses: str) -> list[str]:
        return sorted(id_ for id_, score in self.scores.items() if score.status in statuses)


def score_predictions(
    task_file: Path, source: Path, runner: TaskRunner, workers: int | None = None, most: int | None = None
) -> PredictionScores:
    """Scores the first `most` repository tasks of a file."""
    predictions = read_predictions(source)
    every = [task for task in read_tasks(task_file) if isinstance(task, RepositoryTask)]
    if not every:
        raise ReviewlabError(f"{task_file} holds no repository task", "Score small ones with `reviewlab env eval`.")
    if unknown := sorted(predictions.keys() - {task.id for task in every}):
        if len(unknown) == len(predictions):
            raise ReviewlabError(f"no prediction is for a task of {task_file}", "Give the task's id as 'instance_id'.")
        log(f"warning: skipped {count(len(unknown), 'prediction')} for no task here, such as {unknown[0]!r:.80}")

    scores, jobs = {}, []
    for task in every[:most]:
        if task.id not in predictions:
            scores[task.id] = InstanceScore("not submitted", "it has no prediction")
        elif (patch := predictions[task.id].model_patch or "").strip():
            jobs.append((task, patch))
        else:
            scores[task.id] = InstanceScore("empty patch", "its patch is empty")
    check_patches([task for task, _ in jobs], runner)
    key = runner, task_file.resolve(), source.resolve()
    results = run_batch(partial(_score_one, runner), jobs, len(jobs), key=key, verb="Graded", workers=workers)
    for (task, _), result in zip(jobs, results, strict=True):
        if isinstance(result, ReviewlabError):
            result = {"status": "unscored", "why": f"{result.cause}. {result.remedy}".strip()}
        scores[task.id] = InstanceScore(**result)
    models = sorted({name for each in predictions.values() if (name := each.model_name_or_path)})
    return PredictionScores({task.id: scores[task.id] for task in every[:most]}, models, unknown)


def _score_one(runner: TaskRunner, job: tuple[RepositoryTask, str]) -> dict[str, Any]:
    task, patch = job
    project = runner.load(task)
    try:
        patch = normalise_patch(project.clone, task.commit, project.visible, patch)
    except PatchError as error:
        return asdict(InstanceScore("error", f"the patch does not apply: {error.cause}"))
    verdict = runner.grade(task, patch)
    status: Status = "resolved" if verdict.solved else "unresolved" if verdict.applies else "error"
    return asdict(InstanceScore(status, verdict.reason, list(verdict.failed), list(verdict.restored)))
