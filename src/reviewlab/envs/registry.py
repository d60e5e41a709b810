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
    """`load_tasks` reads a file, or gives the bundled tasks for None. `make` opens one session on what it gave.

    A step that `blocks` waits for a process, so an event loop must hand it to a thread. Such an environment
    runs code, and its `make` also takes `no_sandbox`.
    """

    name: str
    version: str
    description: str
    action: type[BaseModel]
    observation: type[BaseModel]
    state: type[BaseModel]
    score_range: tuple[float, float]
    blocks: bool
    load_tasks: Callable[[Path | None], TaskSet[Any]]
    make: Callable[..., Environment[Any, Any]]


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
        blocks=False,
        load_tasks=lambda path: review.ReviewTasks(path) if path else review.ReviewTasks.bundled(),
        make=review.ReviewEnvironment,
    )


def _debug() -> EnvironmentKind:
    from reviewlab.envs import debug

    return EnvironmentKind(
        debug.DebugEnvironment.name,
        debug.DebugEnvironment.version,
        "Mend a Python function until its hidden tests pass.",
        debug.DebugAction,
        debug.DebugObservation,
        debug.DebugState,
        score_range=(-3.0, 1.1),  # four of the worst attempts and an unfixed submission; analysis and a fix
        blocks=True,
        load_tasks=lambda path: debug.DebugTasks(path) if path else debug.DebugTasks.bundled(),
        make=debug.DebugEnvironment,
    )


_KINDS = {"review": _review, "debug": _debug}
ENVIRONMENTS = tuple(_KINDS)


def environment_kind(name: str) -> EnvironmentKind:
    """Imports that environment alone."""
    if name not in _KINDS:
        raise ReviewlabError(f"there is no environment named {name!r:.80}", suggest(name, _KINDS))
    return _KINDS[name]()
