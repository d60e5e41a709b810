"""The registry of environments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reviewlab.core.errors import ReviewlabError, suggest

if TYPE_CHECKING:  # `--help` reads the names, and must not load pydantic
    from pathlib import Path

    from reviewlab.envs.environment import EnvironmentClass
    from reviewlab.envs.review.tasks import Clones
    from reviewlab.envs.selection import TaskSet
    from reviewlab.evals.cases.fix_tests import FixTests

_CLASSES = {"review": "ReviewEnvironment", "debug": "DebugEnvironment"}
ENVIRONMENTS = tuple(_CLASSES)


def load_tasks(
    name: str, file: "str | Path | None", repo: "Clones" = (), tests: "FixTests | None" = None
) -> "TaskSet[Any]":
    """An environment's tasks, from a file or else the bundled ones. Only those of a review can have a `repo`."""
    if not repo:
        return load_environment(name).load_tasks(file)
    if name != "review":
        raise ReviewlabError(f"--repo is for the review environment, and this is {name}")
    from reviewlab.envs.review import ReviewEnvironment

    return ReviewEnvironment.load_tasks(file, repo, tests)


def load_environment(name: str) -> "EnvironmentClass":
    """Imports the class of the environment with this name."""
    if name not in _CLASSES:
        raise ReviewlabError(f"there is no environment named {name!r:.80}", suggest(name, _CLASSES))
    found: EnvironmentClass = getattr(import_module(f"reviewlab.envs.{name}"), _CLASSES[name])
    return found
