"""The input and the result of proving. Every review imports this, so it imports nothing that runs tests."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from reviewlab.core.finding import Finding, Withheld
from reviewlab.core.line_coverage import LineCoverage
from reviewlab.core.records import frozen

if TYPE_CHECKING:
    from reviewlab.builds import TestRun

MUTANT_SECONDS = 300


@frozen
class RunRequest:
    """How to run the tests. `test_command` defaults to the user's setting. `progress` is told of each step.

    Up to `mutants` mutants are tested, for at most `mutant_seconds` in all.
    """

    test_command: str | None = None
    no_sandbox: bool = False
    progress: Callable[[str], None] = lambda step: None
    mutants: int = 0
    mutant_seconds: float = MUTANT_SECONDS


@dataclass
class ProofResult:
    """All of a review's findings after the tests have run. Each of `failures` escalates the review.

    `own_run` is the run of the change's own tests, if it came to that.
    """

    findings: list[Finding]
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    line_coverage: LineCoverage | None = None
    own_run: "TestRun | None" = None
