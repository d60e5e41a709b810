"""Where agents play: an environment's tasks, and the workers that share the episodes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.environment import Environment
from reviewlab.envs.registry import environment_kind
from reviewlab.envs.selection import TaskSet
from reviewlab.runtime.workers.pool import Died, core_count, open_pool

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_Play = Callable[[Environment[Any, Any], _Job], _Result]


@dataclass(frozen=True)
class RolloutRunner:
    """With no `workers` there is one for each core. `ray` is the address of a cluster to use instead."""

    environment: str
    tasks: TaskSet[Any]
    workers: int | None = None
    ray: str | None = None
    no_sandbox: bool = False

    @classmethod
    def of(cls, environment: str, file: Path | None = None, **manner: Any) -> "RolloutRunner":
        return cls(environment, environment_kind(environment).load_tasks(file), **manner)

    def open(self) -> Environment[Any, Any]:
        return environment_kind(self.environment).make(self.tasks, no_sandbox=self.no_sandbox)

    @staticmethod
    def families_of(tasks: Iterable[Any]) -> list[list[str]]:
        """Their ids, with twins together, so that any sample of whole families is balanced."""
        families: dict[str, list[str]] = {}
        for task in dict.fromkeys(tasks):
            families.setdefault(getattr(task, "pair", None) or task.id, []).append(task.id)
        return list(families.values())

    @contextmanager
    def playing(
        self, play: _Play[_Job, _Result], most_at_once: int
    ) -> Iterator[Callable[[Iterable[Sequence[_Job]]], Iterator[_Result]]]:
        """Gives a function from batches of jobs to their results, in order, so that no figure depends on the workers.

        The tasks travel with `play`, once to each worker, so a cluster's nodes need no file.
        """
        workers = self.workers or (None if self.ray else max(min(core_count(), most_at_once), 1))
        with open_pool(partial(_play_batch, self, play), workers=workers, ray=self.ray) as map_batches:
            yield lambda batches: chain.from_iterable(_in_order(map_batches(enumerate(batches))))


def batched(jobs: Sequence[_Job], size: int) -> Iterator[Sequence[_Job]]:
    return (jobs[at : at + size] for at in range(0, len(jobs), size))


def _play_batch(
    arena: RolloutRunner, play: _Play[_Job, _Result], batch: tuple[int, Sequence[_Job]]
) -> tuple[int, list[_Result]]:
    number, jobs = batch
    environment = arena.open()
    try:
        return number, [play(environment, job) for job in jobs]
    finally:
        environment.close()


def _in_order(answers: Iterable[tuple[int, list[_Result]] | Died[Any]]) -> Iterator[list[_Result]]:
    early: dict[int, list[_Result]] = {}
    due = 0
    for answer in answers:
        if isinstance(answer, Died):
            raise ReviewlabError("a worker died twice on the same episodes", "Try fewer --workers, to save memory.")
        early[answer[0]] = answer[1]
        while due in early:
            yield early.pop(due)
            due += 1
