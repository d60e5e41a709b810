"""The set of tasks that the debugging environment serves."""

from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path

from reviewlab.core.case import DebugTask
from reviewlab.envs.debug.checking import can_run, check_solutions
from reviewlab.envs.debug.models import DebugTaskInfo
from reviewlab.envs.debug.tasks import BUNDLED_FILE, PreparedTask
from reviewlab.envs.selection import TaskSet
from reviewlab.evals.cases.files import read_tasks
from reviewlab.sandbox.warm import ForkServers, shared_servers


class DebugTasks(TaskSet[PreparedTask]):
    """A set of debugging tasks, from objects or a task file, which any number of environments can share.

    A task whose own solution fails is refused. `check=False` puts that off until the task is played.
    """

    def __init__(self, tasks: Iterable[DebugTask] | str | PathLike[str], *, check: bool = True) -> None:
        loaded = list(read_tasks(Path(tasks)) if isinstance(tasks, str | PathLike) else tasks)
        super().__init__(map(PreparedTask, loaded))
        self._unchecked = [task for task in loaded if check and isinstance(task, DebugTask)]
        self.check_solutions(shared_servers())

    def check_solutions(self, servers: ForkServers) -> None:
        """Runs the small tasks' solutions, once. With no sandbox, that waits for an environment that needs none."""
        if self._unchecked and can_run(servers):
            check_solutions(self._unchecked, servers)
            self._unchecked = []

    @staticmethod
    @cache
    def bundled() -> "DebugTasks":
        return DebugTasks(BUNDLED_FILE, check=False)

    def facts(self, split: str | None = None) -> list[DebugTaskInfo]:
        return [
            DebugTaskInfo(id=task.id, label=task.task.entry_point, split=task.split) for task in self.in_split(split)
        ]
