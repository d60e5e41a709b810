"""One session of the debugging environment."""

from collections.abc import Iterable, Mapping
from os import PathLike
from random import Random
from typing import Any, ClassVar

from pydantic import BaseModel

from reviewlab.core.case import DebugTask
from reviewlab.envs.debug.episode import DebugEpisode
from reviewlab.envs.debug.models import DebugObservation, DebugState
from reviewlab.envs.debug.tasks import DebugTasks
from reviewlab.envs.environment import Step, under_way
from reviewlab.sandbox.warm import Isolation, shared_servers


class DebugEnvironment:
    """Plays one episode at a time, on the bundled tasks unless it is given others.

    It is cheap to make: all of a process's environments share a few fork-servers. `reset` and `step` block on them.
    """

    name: ClassVar[str] = "debug"
    version: ClassVar[str] = "1.0.0"

    def __init__(
        self, tasks: DebugTasks | Iterable[DebugTask] | str | PathLike[str] | None = None, *, no_sandbox: bool = False
    ) -> None:
        tasks = DebugTasks.bundled() if tasks is None else tasks
        self.tasks = tasks if isinstance(tasks, DebugTasks) else DebugTasks(tasks)
        self._servers = shared_servers(no_sandbox=no_sandbox)
        self._rng = Random()
        self._episode: DebugEpisode | None = None

    def isolation(self) -> Isolation:
        """The layers around an agent's code: none with `no_sandbox`. Raises `ReviewlabError` where none works."""
        return self._servers.isolation()

    def reset(
        self, task_id: str | None = None, *, split: str | None = None, seed: int | None = None, index: int | None = None
    ) -> DebugObservation:
        exercise = self.tasks.choose(task_id, split=split, seed=seed, index=index, rng=self._rng)
        self._episode = DebugEpisode(exercise.exam(self._servers), self._servers)
        return self._episode.start()

    def step(self, action: BaseModel | Mapping[str, Any]) -> Step[DebugObservation]:
        return under_way(self._episode).step(action)

    def state(self) -> DebugState:
        return self._episode.state() if self._episode else DebugState()

    def close(self) -> None:
        self._episode = None
