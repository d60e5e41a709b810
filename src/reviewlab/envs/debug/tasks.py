"""The set of tasks that sessions share."""

from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path

from reviewlab.core.case import DebugTask
from reviewlab.envs.debug.models import DebugTaskFacts
from reviewlab.envs.debug.test_split import TestSplit
from reviewlab.envs.selection import TaskSet
from reviewlab.evals.cases.files import read_tasks
from reviewlab.evals.cases.splits import split_of
from reviewlab.sandbox.warm import ForkServers

BUNDLED_FILE = Path(__file__).with_name("tasks.jsonl.gz")


class Exercise:
    """A task, with its answer. Agents never get one."""

    def __init__(self, task: DebugTask) -> None:
        self.task = task
        self.id = task.id
        # Tasks that share a solution give each other away, so they share a split.
        self.split = task.split or split_of(task.solution)
        self._exam: TestSplit | None = None

    def exam(self, servers: ForkServers) -> TestSplit:
        """Made on first use, so that a file of thousands of tasks opens at once."""
        if self._exam is None:
            self._exam = TestSplit.of(self.task, servers)
        return self._exam


class DebugTasks(TaskSet[Exercise]):
    """Made once, from tasks or the path of a task file, and shared by any number of environments."""

    def __init__(self, tasks: Iterable[DebugTask] | str | PathLike[str]) -> None:
        super().__init__(map(Exercise, read_tasks(Path(tasks)) if isinstance(tasks, str | PathLike) else tasks))

    @staticmethod
    @cache
    def bundled() -> "DebugTasks":
        return DebugTasks(BUNDLED_FILE)

    def facts(self, split: str | None = None) -> list[DebugTaskFacts]:
        """What is public about each task, in the order that `index` counts in."""
        return [
            DebugTaskFacts(id=each.id, label=each.task.entry_point, split=each.split) for each in self.in_split(split)
        ]
