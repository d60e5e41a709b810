"""The set of tasks that the debugging environment serves."""

from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path

from reviewlab.core.case import DebugTask
from reviewlab.envs.debug.models import DebugTaskInfo
from reviewlab.envs.debug.tasks import BUNDLED_FILE, PreparedTask
from reviewlab.envs.selection import TaskSet
from reviewlab.evals.cases.files import read_tasks


class DebugTasks(TaskSet[PreparedTask]):
    """A set of debugging tasks, from objects or a task file, which any number of environments can share."""

    def __init__(self, tasks: Iterable[DebugTask] | str | PathLike[str]) -> None:
        super().__init__(map(PreparedTask, read_tasks(Path(tasks)) if isinstance(tasks, str | PathLike) else tasks))

    @staticmethod
    @cache
    def bundled() -> "DebugTasks":
        return DebugTasks(BUNDLED_FILE)

    def facts(self, split: str | None = None) -> list[DebugTaskInfo]:
        return [
            DebugTaskInfo(id=task.id, label=task.task.entry_point, split=task.split) for task in self.in_split(split)
        ]
