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
    """A call that the gate refuses. `kind` goes into the trace, so it holds nothing that the caller wrote."""

    def __init__(self, kind: str, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.kind = kind


class CancelToken:
    """Cancels a tool call from another thread."""

    def __init__(self) -> None:
        self.is_cancelled = False
        self._actions: list[Callable[[], None]] = []

    def on_cancel(self, action: Callable[[], None]) -> None:
        self._actions.append(action)
        if self.is_cancelled:
            action()

    def cancel(self) -> None:
        self.is_cancelled = True
        for action in self._actions:
            action()


@dataclass(frozen=True)
class ToolContext:
    """What a tool call may use. `reported` holds the findings that this client has been given, by fingerprint."""

    root: Path
    config: Path | None
    reviewers: tuple[str, ...]
    models: PanelOptions
    cancellation: CancelToken
    reported: dict[str, Finding]


class ToolArguments(BaseModel):
    """The base of a tool's arguments, which are validated with the project's root as the context."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class ToolResult:
    """The base of the dataclasses that tools return."""

    @property
    def failure(self) -> str | None:
        """The kind of failure, for a call that went wrong and still has something to show."""
        return None


@dataclass(frozen=True)
class McpTool:
    """A tool: its name, its argument and result types, and the function that runs it."""

    name: str
    description: str
    arguments: type[ToolArguments]
    result: type[ToolResult]
    run: Callable[[Any, ToolContext], ToolResult]
    side_effects: bool = False


def _reject_nul(text: str) -> str:
    if b"\0" in os.fsencode(text):
        raise ValueError("it holds a NUL character")
    return text


def _check_within_root(path: str, info: ValidationInfo) -> str:
    """Resolves a path and refuses one outside the project, or in .git, which holds credentials and commands."""
    root = Path(str(info.context))
    resolved = Path(os.path.realpath(root / path))
    if not resolved.is_relative_to(root) or ".git" in map(str.lower, resolved.relative_to(root).parts):
        raise Refused("outside_root", f"{path} is outside the project's files", f"Give a path within {root}.")
    return resolved.relative_to(root).as_posix()


ArgvText = Annotated[str, AfterValidator(_reject_nul)]
ProjectPath = Annotated[ArgvText, AfterValidator(_check_within_root)]
