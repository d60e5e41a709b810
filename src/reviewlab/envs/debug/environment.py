"""The debugging environment, which serves small tasks and repository tasks."""

from dataclasses import replace
from typing import TYPE_CHECKING

from reviewlab.envs.debug.episode import DebugEpisode
from reviewlab.envs.debug.models import DebugAction, DebugObservation, DebugState
from reviewlab.envs.debug.task_set import DebugTasks, PreparedRepositoryTask, TaskSource
from reviewlab.envs.debug.tasks import PreparedTask
from reviewlab.envs.environment import Environment, Episode
from reviewlab.sandbox.warm import Isolation, shared_servers

if TYPE_CHECKING:
    from reviewlab.evals.tasks.workspace import Workspace

_Tasks = DebugTasks | TaskSource | None


class DebugEnvironment(Environment[DebugObservation, DebugState]):
    """A session of the debugging environment, on the bundled tasks unless it is given others.

    All but the first are cheap to create, since they share fork servers and trees. `reset` and `step` block.
    An episode on a repository task may hold a folder, which goes at its end, at the next `reset`, or at `close`.
    """

    name = "debug"
    version = "1.1.0"
    description = "Fix a Python function, or a bug in a repository, until its hidden tests pass."
    score_range = (-3.0, 1.1)  # four of the worst attempts and an unfixed submission; analysis and a fix
    runs_code = True
    action_model, observation_model, state_model = DebugAction, DebugObservation, DebugState
    tasks: DebugTasks

    def __init__(self, tasks: _Tasks = None, *, no_sandbox: bool = False) -> None:
        super().__init__(self.load_tasks(tasks))
        self._no_sandbox = no_sandbox
        self._servers = shared_servers(no_sandbox=no_sandbox)
        self.tasks.check_solutions(self._servers)
        if self.tasks.has_repository_tasks:
            from reviewlab.envs.debug.repository.episode import warm_up

            warm_up(self.tasks.one_for_each_commit, no_sandbox=no_sandbox)

    def isolation(self) -> Isolation:
        """Returns the sandbox layers in force: none with `no_sandbox`. Raises `ReviewlabError` if none works."""
        return self._servers.isolation()

    @property
    def workspace(self) -> "Workspace | None":
        """The files of the latest episode, if it is on a repository task. Reading them takes no step."""
        return getattr(self._episode, "workspace", None)

    @staticmethod
    def load_tasks(source: _Tasks) -> DebugTasks:
        if source is None:
            return DebugTasks.bundled()
        return source if isinstance(source, DebugTasks) else DebugTasks(source)

    def _create_episode(self, task: PreparedTask | PreparedRepositoryTask) -> Episode[DebugObservation, DebugState]:
        if isinstance(task, PreparedTask):
            return DebugEpisode(task.split_tests(self._servers), self._servers)
        from reviewlab.envs.debug.repository.episode import RepositoryEpisode

        return RepositoryEpisode(task.task, replace(task.runner, no_sandbox=self._no_sandbox))
