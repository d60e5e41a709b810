"""The registry of environments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reviewlab.core.errors import ReviewlabError, suggest

if TYPE_CHECKING:  # `--help` reads the names, and must not load pydantic
    from pathlib import Path

    from reviewlab.envs.debug import DebugTasks
    from reviewlab.envs.debug.task_set import TaskSource
    from reviewlab.envs.environment import EnvironmentClass
    from reviewlab.envs.review.tasks import Clones
    from reviewlab.envs.selection import TaskSet
    from reviewlab.evals.cases.fix_tests import FixTests

_CLASSES = {"review": "ReviewEnvironment", "debug": "DebugEnvironment"}
ENVIRONMENTS = tuple(_CLASSES)


def load_tasks(name: str, file: Any, repo: "Clones" = (), tests: "FixTests | None" = None) -> "TaskSet[Any]":
    """An environment's tasks, from a file or a task set, or else the bundled ones. `tests` is for a review's."""
    if name == "debug":
        return load_debug_tasks(file, repo)
    load_environment(name)
    from reviewlab.envs.review import ReviewEnvironment

    return ReviewEnvironment.load_tasks(file, repo, tests)


def load_debug_tasks(
    file: "DebugTasks | TaskSource | None",
    repo: "Clones" = (),
    test_command: str | None = None,
    config: "Path | None" = None,
) -> "DebugTasks":
    """Refuses a `repo` or a `test_command` that no task would use."""
    from reviewlab.envs.debug import DebugTasks

    if isinstance(file, DebugTasks):
        if repo or test_command:
            raise ReviewlabError("these tasks are loaded already", "Give repo and test_command to DebugTasks.")
        return file
    tasks = (
        DebugTasks(file, repo=repo or (), test_command=test_command, config=config) if file else DebugTasks.bundled()
    )
    if (repo or test_command) and not tasks.has_repository_tasks:
        flag = "--repo" if repo else "--test-command"
        raise ReviewlabError(f"{flag} is for repository tasks and review cases, and there are none", "Leave it out.")
    return tasks


def load_environment(name: str) -> "EnvironmentClass":
    """Imports the class of the environment with this name."""
    if name not in _CLASSES:
        raise ReviewlabError(f"there is no environment named {name!r:.80}", suggest(name, _CLASSES))
    found: EnvironmentClass = getattr(import_module(f"reviewlab.envs.{name}"), _CLASSES[name])
    return found
