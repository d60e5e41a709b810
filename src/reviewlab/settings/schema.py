"""Every setting, with its default. `default.toml` explains each one, and a test keeps the two in step."""

import re
from collections.abc import Mapping
from dataclasses import field
from typing import Literal

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Severity
from reviewlab.core.records import frozen
from reviewlab.llm.registry import Providers
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.settings.flow import FlowSettings
from reviewlab.settings.globs import Globs
from reviewlab.telemetry.store import TraceOptions

_NAME = r"[A-Za-z][A-Za-z0-9_-]{0,39}"  # every assistant takes this, with its own prefix added


@frozen
class ToolParameter:
    """One parameter of a command tool. A `path` must lie within the project."""

    type: Literal["string", "path", "integer", "number", "boolean"] = "string"
    description: str = ""
    required: bool = True


@frozen
class CommandTool:
    """A command that the MCP server offers as a tool. `{name}` in `command` stands for that parameter."""

    command: tuple[str, ...]
    description: str = ""
    parameters: Mapping[str, ToolParameter] = field(default_factory=dict)
    side_effects: bool = True
    environment: tuple[str, ...] = ()
    timeout_seconds: float = 30
    output_kb: int = 64


@frozen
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


RuleSwitch = Literal["on", "off", "critical", "major", "minor"]


@frozen
class PathInstruction:
    """What models are told when they read a file that matches `paths`."""

    paths: tuple[str, ...]
    text: str

    def __post_init__(self) -> None:
        Globs(self.paths)  # fails on a bad pattern now, and not only once a model is on the panel


@frozen
class ClassSeverities:
    """The severity of each label that `classifier:MODEL` gives."""

    bug: Severity = "major"
    vulnerability: Severity = "critical"
    code_smell: Severity = "minor"


@frozen
class Policy:
    """The settings that a project may set in its own tree."""

    exclude: tuple[str, ...] = ()
    escalate: tuple[str, ...] = ()
    fail_on: Severity = "major"
    require_coverage: bool = False
    forbid_dismissals: Literal["none", Severity] = "none"
    rules: Mapping[str, RuleSwitch | bool] = field(default_factory=dict)
    classifier: ClassSeverities = field(default_factory=ClassSeverities)
    flow: FlowSettings = field(default_factory=FlowSettings)
    instructions: tuple[PathInstruction, ...] = ()


@frozen
class Settings(Policy):
    """The policy, and what only the user may set: whatever runs a command or names an endpoint."""

    test_command: str | None = None
    models: Providers = field(default_factory=Providers)
    sandbox: SandboxOptions = field(default_factory=SandboxOptions)
    traces: TraceOptions = field(default_factory=TraceOptions)
    mcp: McpSettings = field(default_factory=McpSettings)
