"""The `[mcp]` table: the server's panel, and the further tools that its gate may run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from reviewlab.core.errors import ReviewlabError

_NAME = r"[A-Za-z][A-Za-z0-9_-]{0,39}"  # every assistant takes this, with its own prefix added


@dataclass(frozen=True)
class ToolParameter:
    """One parameter of a command tool. A `path` must lie within the project."""

    type: Literal["string", "path", "integer", "number", "boolean"] = "string"
    description: str = ""
    required: bool = True


@dataclass(frozen=True)
class CommandTool:
    """A command that the MCP server offers as a tool. `{name}` in `command` stands for that parameter."""

    command: tuple[str, ...]
    description: str = ""
    parameters: Mapping[str, ToolParameter] = field(default_factory=dict)
    side_effects: bool = True
    environment: tuple[str, ...] = ()
    timeout_seconds: float = 30
    output_kb: int = 64


@dataclass(frozen=True)
class McpSettings:
    """The `[mcp]` table: the server's reviewers, and the further tools that it may run."""

    reviewers: tuple[str, ...] = ("builtin",)
    allow: tuple[str, ...] = ()
    approve: tuple[str, ...] = ()
    tools: Mapping[str, CommandTool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, tool in self.tools.items():
            _check_tool(name, tool)


def _check_tool(name: str, tool: CommandTool) -> None:
    key = f"mcp.tools.{name}"
    for word in (name, *tool.parameters):
        if not re.fullmatch(_NAME, word):
            raise ReviewlabError(f"'{key}' cannot use the name '{word}'", "Use up to 40 letters, digits, _ and -.")
    program = tool.command[0] if tool.command else ""
    if not program or any(f"{{{parameter}}}" in program for parameter in tool.parameters):
        raise ReviewlabError(f"'{key}.command' must begin with a fixed program", "The caller may not choose it.")
    if not (tool.timeout_seconds and tool.output_kb):
        raise ReviewlabError(f"'{key}' has a limit of zero", "Give timeout-seconds and output-kb above zero.")
