"""The registry of environments."""

from importlib import import_module
from typing import TYPE_CHECKING

from reviewlab.core.errors import ReviewlabError, suggest

if TYPE_CHECKING:  # `--help` reads the names, and must not load pydantic
    from reviewlab.envs.environment import EnvironmentClass

_CLASSES = {"review": "ReviewEnvironment", "debug": "DebugEnvironment"}
ENVIRONMENTS = tuple(_CLASSES)


def load_environment(name: str) -> "EnvironmentClass":
    """Imports the class of the environment with this name."""
    if name not in _CLASSES:
        raise ReviewlabError(f"there is no environment named {name!r:.80}", suggest(name, _CLASSES))
    found: EnvironmentClass = getattr(import_module(f"reviewlab.envs.{name}"), _CLASSES[name])
    return found
