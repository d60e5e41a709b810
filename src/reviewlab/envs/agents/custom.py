"""An agent that the user wrote: a Python file with a function `act(observations)`."""

import sys
import tokenize
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.agent import Action, Transcript

_USAGE = "Define act(observations) to return an action, such as {'action_type': ...}."


class CustomAgent:
    """An agent loaded from a user's file. It is pickled as source, so a cluster's nodes need no copy of the file."""

    def __init__(self, path: Path, source: str) -> None:
        self._path, self._source = path, source
        module = ModuleType(f"reviewlab_agent_{path.stem}")
        module.__file__ = str(path)
        sys.modules[module.__name__] = module  # dataclasses look for it there
        sys.path.append(str(path.parent))  # for the modules beside it
        with self._guard():
            exec(compile(source, path, "exec"), vars(module))
        if not callable(getattr(module, "act", None)):
            raise ReviewlabError(f"{path} has no function named act", _USAGE)
        self._act: Callable[[list[Any]], object] = module.act

    @classmethod
    def read(cls, path: Path) -> "CustomAgent":
        try:
            with tokenize.open(path) as file:
                source = file.read()
        except OSError as error:
            raise ReviewlabError(f"cannot read the agent {path}: {error.strerror}", "Check the path.") from error
        except (SyntaxError, UnicodeError) as error:
            raise ReviewlabError(f"the agent {path} is not UTF-8", "Save it as UTF-8.") from error
        return cls(path.resolve(), source)

    def __reduce__(self) -> tuple[Any, ...]:
        return CustomAgent, (self._path, self._source)

    def act(self, transcript: Transcript) -> Action:
        with self._guard():
            action = self._act([transcript.start, *(turn.step.observation for turn in transcript.turns)])
        if not isinstance(action, BaseModel | Mapping):
            raise ReviewlabError(f"act in {self._path} returned {action!r:.80}", _USAGE)
        # A copy, which a trajectory can hold, and which the agent cannot change afterwards.
        fields: Action = to_jsonable_python(action, exclude_none=True, fallback=str)
        return fields

    @contextmanager
    def _guard(self) -> Iterator[None]:
        """Sends the agent's prints to stderr, and reports its exceptions as its own and not as reviewlab's."""
        try:
            with redirect_stdout(sys.stderr):
                yield
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(self._path)]
            place = f"{self._path}, line {lines[-1]}" if lines else self._path
            cause = f"{place}: {type(error).__name__}: {error}"
            raise ReviewlabError(cause, "Fix the agent. --debug shows the traceback.") from error
