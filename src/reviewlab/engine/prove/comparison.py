"""What is known while two revisions' test results are compared."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from reviewlab.builds import LoadError, TestResult, TestRun
from reviewlab.builds.results import list_containers
from reviewlab.core.project import Project
from reviewlab.core.text import abridge
from reviewlab.engine.prove.environment import explain_missing_dependency, explain_missing_network
from reviewlab.engine.prove.results import (
    list_passed,
    read_error,
)
from reviewlab.engine.prove.runner import TestRunner


class InconclusiveRun(Exception):
    """A run was neither a pass nor a failure. The message gives the cause and the next step."""


@dataclass(frozen=True)
class Regression:
    """A test that passed on the base and no longer does. `failure` is None for a case that is no longer generated."""

    test: TestResult
    failure: TestResult | None
    does_not_load: bool = False


@dataclass
class TestComparison:
    """The comparison of two revisions' test results.

    `before` holds the tests that pass on the base, and `suspected` those that did not pass on the new code. `failures`
    are inconclusive results, and so are `build_failures` unless a finding gives their cause.
    """

    runner: TestRunner
    project: Project
    baseline: TestRun
    suspected: set[str] = field(default_factory=set)
    regressions: list[Regression] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    build_failures: list[str] = field(default_factory=list)

    @cached_property
    def before(self) -> dict[str, TestResult]:
        return list_passed(self.baseline)

    @cached_property
    def containers(self) -> set[str]:
        """The folders, files and classes that hold the tests of `before`."""
        return {id_ for test in self.before for id_ in list_containers(test)}

    def list_new_errors(self, errors: Sequence[LoadError]) -> list[LoadError]:
        known = {(error.path, error.message) for error in self.baseline.load_errors}
        return [error for error in errors if (error.path, error.message) not in known]

    def drop_unrunnable(self, failures: Sequence[TestResult], *, needs_network: bool = False) -> list[TestResult]:
        """Leaves out the failures that the sandbox causes, which are inconclusive."""
        is_offline = needs_network and self.runner.sandbox.is_isolated and not self.runner.sandbox.options.network
        causes: dict[str, str] = {}  # by error, since hundreds of tests may share one
        by_cause = defaultdict(list)
        for failure in failures:
            if (error := read_error(failure)) not in causes:
                network = explain_missing_network(error) if is_offline else ""
                causes[error] = network or explain_missing_dependency(error, self.project)
            by_cause[causes[error]].append(failure)
        for cause, group in by_cause.items():
            if cause:
                self.failures.append(f"{abridge([test.id for test in group])} could not be judged, since {cause}")
        return by_cause[""]
