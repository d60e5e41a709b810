"""Every setting, with its default. `default.toml` explains each one, and a test keeps the two in step."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from reviewlab.core.finding import Severity
from reviewlab.settings.flow import FlowSettings

RuleSwitch = Literal["on", "off", "critical", "major", "minor"]


@dataclass(frozen=True)
class Policy:
    """The terms of a review. A project may set these in its own tree."""

    exclude: tuple[str, ...] = ()
    escalate: tuple[str, ...] = ()
    fail_on: Severity = "major"
    rules: Mapping[str, RuleSwitch | bool] = field(default_factory=dict)
    flow: FlowSettings = field(default_factory=FlowSettings)


@dataclass(frozen=True)
class Settings(Policy):
    """The policy, and what only the user may set: whatever runs a command or names an endpoint."""
