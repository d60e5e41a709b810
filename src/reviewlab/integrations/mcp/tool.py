"""What a tool is, and what it is given."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Finding
from reviewlab.engine.reviewers.model.options import PanelOptions


class Refused(ReviewlabError):
    """The gate's no. `kind` goes into the trace, so it holds nothing that the caller wrote."""

    def __init__(self, kind: str, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.kind = kind


class Stop:
    """Ends a call from another thread."""

    def __init__(self) -> None:
        self.is_asked = False
        self._actions: list[Callable[[], None]] = []

    def then(self, action: Callable[[], None]) -> None:
        self._actions.append(action)
        if self.is_asked:
            action()

    def ask(self) -> None:
        self.is_asked = True
        for action in self._actions:
            action()


@dataclass(frozen=True)
class ToolContext:
    """`reported` lasts from call to call: the findings that this client has been given, by fingerprint."""

    root: Path
    config: Path | None
    reviewers: tuple[str, ...]
    models: PanelOptions
    stop: Stop
    reported: dict[str, Finding]


class Arguments(BaseModel):
    """Validated with the project's root as the context."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Result:
    """The base of the dataclasses that tools return."""

    @property
    def failure(self) -> str | None:
        """The kind of failure, for a call that went wrong and still has something to show."""
        return None


@dataclass(frozen=True)
class McpTool:
    name: str
    description: str
    arguments: type[Arguments]
    result: type[Result]
    run: Callable[[Any, ToolContext], Result]
    side_effects: bool = False


def _fit_for_a_command(text: str) -> str:
    if b"\0" in os.fsencode(text):
        raise ValueError("it holds a NUL character")
    return text


def _within_root(path: str, info: ValidationInfo) -> str:
    """Links are followed first. Git's folder counts as outside, since it may hold credentials and names programs."""
    root = Path(str(info.context))
    resolved = Path(os.path.realpath(root / path))
    if not resolved.is_relative_to(root) or ".git" in map(str.lower, resolved.relative_to(root).parts):
        raise Refused("outside_root", f"{path} is outside the project's files", f"Give a path within {root}.")
    return resolved.relative_to(root).as_posix()


Word = Annotated[str, AfterValidator(_fit_for_a_command)]
ProjectPath = Annotated[Word, AfterValidator(_within_root)]
