"""Every setting, with its default. `default.toml` explains each one, and a test keeps the two in step."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from reviewlab.core.finding import Severity
from reviewlab.llm.registry import Providers
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.settings.flow import FlowSettings
from reviewlab.settings.globs import Globs
from reviewlab.settings.mcp import McpSettings
from reviewlab.telemetry.store import TraceOptions

RuleSwitch = Literal["on", "off", "critical", "major", "minor"]


@dataclass(frozen=True)
class PathInstruction:
    """What models are told when they read a file that matches `paths`."""

    paths: tuple[str, ...]
    text: str

    def __post_init__(self) -> None:
        Globs(self.paths)  # fails on a bad pattern now, and not only once a model is on the panel


@dataclass(frozen=True)
class ClassSeverities:
    """The severity of each label that `classifier:MODEL` gives."""

    bug: Severity = "major"
    vulnerability: Severity = "critical"
    code_smell: Severity = "minor"


@dataclass(frozen=True)
class Policy:
    """The settings that a project may set in its own tree."""

    exclude: tuple[str, ...] = ()
    escalate: tuple[str, ...] = ()
    fail_on: Severity = "major"
    require_coverage: bool = False
    rules: Mapping[str, RuleSwitch | bool] = field(default_factory=dict)
    classifier: ClassSeverities = field(default_factory=ClassSeverities)
    flow: FlowSettings = field(default_factory=FlowSettings)
    instructions: tuple[PathInstruction, ...] = ()


@dataclass(frozen=True)
class Settings(Policy):
    """The policy, and what only the user may set: whatever runs a command or names an endpoint."""

    test_command: str | None = None
    models: Providers = field(default_factory=Providers)
    sandbox: SandboxOptions = field(default_factory=SandboxOptions)
    traces: TraceOptions = field(default_factory=TraceOptions)
    mcp: McpSettings = field(default_factory=McpSettings)
