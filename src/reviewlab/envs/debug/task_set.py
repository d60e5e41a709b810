"""The set of tasks that the debugging environment serves."""

from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from reviewlab.core.case import DebugTask, RepositoryTask, Task
from reviewlab.envs.debug.checking import can_run, check_solutions
from reviewlab.envs.debug.models import DebugTaskInfo, TaskKind
from reviewlab.envs.debug.tasks import BUNDLED_FILE, PreparedTask
from reviewlab.envs.selection import TaskSet
from reviewlab.evals.cases.files import read_tasks
from reviewlab.evals.cases.partition import split_by_name
from reviewlab.sandbox.warm import ForkServers, shared_servers

if TYPE_CHECKING:
    from reviewlab.evals.tasks.runner import TaskRunner

TaskSource = Iterable[Task] | str | PathLike[str]


class PreparedRepositoryTask:
    """A repository task with its split, and the runner that finds its clone. Agents never get one."""

    kind: ClassVar[TaskKind] = "repository"

    def __init__(self, task: RepositoryTask, runner: "TaskRunner") -> None:
        self.task, self.runner = task, runner
        self.id, self.label = task.id, task.repo
        # Each task of a repository shows the right code for the others.
        self.split = task.split or split_by_name(task.repo)


class DebugTasks(TaskSet[PreparedTask | PreparedRepositoryTask]):
    """A set of debugging tasks, from objects or a task file, which any number of environments can share.

    A small task whose own solution fails is refused. `check=False` puts that off until the task is played.
    For repository tasks, `repo` (a clone, a folder of clones, or several) and `test_command` replace their own, and
    `config` is a settings file with a `[sandbox]`.
    """

    def __init__(
        self,
        tasks: TaskSource,
        *,
        repo: str | PathLike[str] | Iterable[str | PathLike[str]] = (),
        test_command: str | None = None,
        config: str | Path | None = None,
        check: bool = True,
    ) -> None:
        loaded = list(read_tasks(Path(tasks)) if isinstance(tasks, str | PathLike) else tasks)
        prepared: list[PreparedTask | PreparedRepositoryTask]
        prepared = [PreparedTask(task) for task in loaded if isinstance(task, DebugTask)]
        if whole := [task for task in loaded if isinstance(task, RepositoryTask)]:
            from reviewlab.evals.tasks.checking import check_patches
            from reviewlab.evals.tasks.runner import TaskRunner

            # Absolute, since a worker may start in another folder.
            clones = tuple(Path(clone).absolute() for clone in ([repo] if isinstance(repo, str | PathLike) else repo))
            private = (Path(tasks).absolute(),) if isinstance(tasks, str | PathLike) else ()
            runner = TaskRunner(clones, test_command, config and Path(config).absolute(), private=private)
            prepared += (PreparedRepositoryTask(task, runner) for task in whole)
            check_patches(whole if check else (), runner)
        super().__init__(prepared)
        self.has_repository_tasks = bool(whole)
        by_commit = {task.task.commit: task for task in prepared if isinstance(task, PreparedRepositoryTask)}
        self.one_for_each_commit = list(by_commit.values())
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
            DebugTaskInfo(id=task.id, kind=task.kind, label=task.label, split=task.split)
            for task in self.in_split(split)
        ]
