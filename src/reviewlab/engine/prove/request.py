"""What the user asked for on the command line. Every review imports this, so it imports nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field

from reviewlab.core.finding import Finding


@dataclass(frozen=True)
class RunRequest:
    """With no `test_command`, the one in the user's settings is taken. `progress` is given each step as it begins."""

    test_command: str | None = None
    no_sandbox: bool = False
    progress: Callable[[str], None] = lambda step: None


@dataclass
class ProofResult:
    """All of a review's findings after the tests have run. Each of `failures` escalates the review."""

    findings: list[Finding]
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
