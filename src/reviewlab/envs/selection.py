"""Choosing a task: by id, or from a split by seed or index."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from random import Random
from typing import Generic, Protocol, TypeVar

from pydantic import BaseModel

from reviewlab.core.errors import ReviewlabError, suggest

_MAX_IDS_LISTED = 8


class Selectable(Protocol):
    """What a `TaskSet` needs of a task."""

    @property
    def id(self) -> str: ...

    @property
    def split(self) -> str: ...


_Task = TypeVar("_Task", bound=Selectable)


class UnknownTaskError(ReviewlabError):
    """A reset asked for a task, split or index that the set does not have."""


class TaskSet(ABC, Generic[_Task]):
    """A read-only set of tasks that sessions share. It is ordered by hashed id, since file order may be a clue."""

    has_trees = False  # whether each task shows its whole repository
    has_tests = False  # whether replacements are run against killing tests
    has_repository_tasks = False

    def __init__(self, tasks: Iterable[_Task]) -> None:
        self._tasks = tuple(sorted(tasks, key=lambda task: sha256(task.id.encode(errors="replace")).digest()))
        self._by_id: dict[str, _Task] = {}
        for task in self._tasks:
            if self._by_id.setdefault(task.id, task) is not task:
                raise ReviewlabError(f"two tasks have the id {task.id!r}", "Rename or remove one.")
        if not self._tasks:
            raise ReviewlabError("there are no tasks", "Give a file that holds at least one.")
        self.splits = tuple(sorted({task.split for task in self._tasks}))
        self._by_split = {name: tuple(task for task in self._tasks if task.split == name) for name in self.splits}

    def __len__(self) -> int:
        return len(self._tasks)

    def __iter__(self) -> Iterator[_Task]:
        return iter(self._tasks)

    def __contains__(self, task_id: object) -> bool:
        return task_id in self._by_id

    def __getitem__(self, task_id: str) -> _Task:
        if not isinstance(task_id, str) or task_id not in self._by_id:
            some = ", ".join(task.id for task in self._tasks[:_MAX_IDS_LISTED])
            nearest = suggest(str(task_id)[:200], self._by_id)
            remedy = nearest if nearest.startswith("Did") or len(self) <= _MAX_IDS_LISTED else f"Some are: {some}."
            raise UnknownTaskError(f"there is no task {task_id!r:.200}", remedy)
        return self._by_id[task_id]

    @abstractmethod
    def facts(self, split: str | None = None) -> Sequence[BaseModel]:
        """Lists each task's public metadata, in `index` order."""

    def in_split(self, split: str | None) -> tuple[_Task, ...]:
        """Returns a split's tasks in `index` order, or every task for None."""
        if split is None:
            return self._tasks
        if not isinstance(split, str) or split not in self._by_split:
            raise UnknownTaskError(f"there is no split {split!r:.200}", suggest(str(split)[:200], self.splits))
        return self._by_split[split]

    def choose(
        self,
        task_id: str | None = None,
        *,
        split: str | None = None,
        seed: int | None = None,
        index: int | None = None,
        rng: Random | None = None,
    ) -> _Task:
        """Picks by `task_id`, else by `index`, else at random. The session's own `rng` makes later draws repeatable."""
        for name, number in (("seed", seed), ("index", index)):
            if number is not None and (isinstance(number, bool) or not isinstance(number, int)):
                raise UnknownTaskError(f"the {name} {number!r:.40} is not a whole number")
        rng = rng or Random()
        if seed is not None:
            rng.seed(seed)
        if task_id is not None:
            return self[task_id]
        tasks = self.in_split(split)
        if index is None:
            return rng.choice(tasks)
        if not 0 <= index < len(tasks):
            raise UnknownTaskError(f"there is no task at index {index}", f"Use 0 to {len(tasks) - 1}.")
        return tasks[index]
