"""The registry of environments: what an adapter, a server or an agent needs to know of each."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.envs.environment import Environment
from reviewlab.envs.selection import TaskSet


@dataclass(frozen=True)
class EnvironmentKind:
    """The description of an environment, with the means to create it.

    `load_tasks` reads a file, or returns the bundled tasks for None. A step that `runs_code` waits for a process, so an
    event loop must hand it to a thread.
    """

    name: str
    version: str
    description: str
    action: type[BaseModel]
    observation: type[BaseModel]
    state: type[BaseModel]
    score_range: tuple[float, float]
    runs_code: bool
    load_tasks: Callable[[Path | None], TaskSet[Any]]
    environment: Callable[..., Environment[Any, Any]]

    def make(self, tasks: TaskSet[Any], *, no_sandbox: bool = False) -> Environment[Any, Any]:
        return self.environment(tasks, no_sandbox=no_sandbox) if self.runs_code else self.environment(tasks)


def _review() -> EnvironmentKind:
    from reviewlab.envs import review

    return EnvironmentKind(
        review.ReviewEnvironment.name,
        review.ReviewEnvironment.version,
        "Read a pull request, comment on any defect, and approve, reject or escalate it.",
        review.ReviewAction,
        review.ReviewObservation,
        review.ReviewState,
        score_range=(0.0, 1.0),
        runs_code=False,
        load_tasks=lambda path: review.ReviewTasks(path) if path else review.ReviewTasks.bundled(),
        environment=review.ReviewEnvironment,
    )


def _debug() -> EnvironmentKind:
    from reviewlab.envs import debug

    return EnvironmentKind(
        debug.DebugEnvironment.name,
        debug.DebugEnvironment.version,
        "Fix a Python function until its hidden tests pass.",
        debug.DebugAction,
        debug.DebugObservation,
        debug.DebugState,
        score_range=(-3.0, 1.1),  # four of the worst attempts and an unfixed submission; analysis and a fix
        runs_code=True,
        load_tasks=lambda path: debug.DebugTasks(path) if path else debug.DebugTasks.bundled(),
        environment=debug.DebugEnvironment,
    )


_KINDS = {"review": _review, "debug": _debug}
ENVIRONMENTS = tuple(_KINDS)


def environment_kind(name: str) -> EnvironmentKind:
    """Looks up an environment by name, and imports only that one."""
    if name not in _KINDS:
        raise ReviewlabError(f"there is no environment named {name!r:.80}", suggest(name, _KINDS))
    return _KINDS[name]()
