"""One build from scratch, whatever the build system."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from reviewlab.builds.results import CoverageUnknown, RunStatus, TestOutcome, TestRun
from reviewlab.builds.system import BuildSystem
from reviewlab.evals.crab.builds.jvm import GradleToolkit, MavenToolkit
from reviewlab.evals.crab.builds.python import PythonToolkit
from reviewlab.evals.crab.builds.workspace import (
    DependencyStore,
    LineHits,
    MissingToolError,
    Toolkit,
    Workspace,
)
from reviewlab.sandbox.runner import Sandbox
from reviewlab.sandbox.scratch import Scratch

_TOOLKITS: Mapping[str, Callable[[Workspace], Toolkit]] = {
    "maven": MavenToolkit,
    "gradle": GradleToolkit,
    "pytest": PythonToolkit,
}


@dataclass(frozen=True)
class BuildResult:
    """The result of building and testing a project. `build_error` describes any failure outside the tests.

    `lines` is None where coverage is unknown. `coverage_error` then says why, unless the file is not in the build.
    """

    run: TestRun
    build_error: str = ""
    lines: LineHits | None = None
    coverage_error: str = ""

    @property
    def failures(self) -> list[str]:
        failed = (TestOutcome.FAILED, TestOutcome.ERROR)
        return sorted(id_ for id_, result in self.run.results.items() if result.outcome in failed)

    @property
    def passing_tests(self) -> set[str]:
        return {id_ for id_, result in self.run.results.items() if result.outcome is TestOutcome.PASSED}

    @property
    def has_passed(self) -> bool:
        return self.run.status is RunStatus.COMPLETED and not (self.failures or self.build_error)

    @property
    def was_stopped(self) -> bool:
        return self.run.status not in (RunStatus.COMPLETED, RunStatus.PARTIAL, RunStatus.NO_REPORT)


class FreshBuild:
    """A build of the files in `scratch.project`. Builds that name the same `project` share their downloads."""

    def __init__(
        self, sandbox: Sandbox, scratch: Scratch, system: BuildSystem, project: str, *, wrappers: bool = True
    ) -> None:
        if system.name not in _TOOLKITS:
            raise MissingToolError(f"CRAB cannot build {system.name} projects", f"It supports {', '.join(_TOOLKITS)}.")
        store = DependencyStore(project, system.name)
        self._workspace = Workspace(sandbox, scratch, system, scratch.project.files(), store, wrappers)
        self._toolkit = _TOOLKITS[system.name](self._workspace)

    def fetch(self) -> None:
        """Downloads the dependencies, in the only step with a network. Raises `MissingToolError` or `FetchError`."""
        self._toolkit.fetch()

    def test(self, measured: str | None = None) -> BuildResult:
        """Runs all the tests, and finds which lines of the file `measured` they reach."""
        if measured is None:
            return self._to_result(self._toolkit.test())
        try:
            tested = self._to_result(self._toolkit.test_with_coverage(measured))
        except CoverageUnknown as error:
            return replace(self.test(), coverage_error=str(error))
        if tested.has_passed:
            try:
                return replace(tested, lines=self._toolkit.read_lines(measured))
            except CoverageUnknown as error:
                return replace(tested, coverage_error=str(error))
        if tested.was_stopped or tested.run.failed_to_compile or not (tested.run.results or tested.build_error):
            return tested
        # Measuring can itself break tests: by a second agent, a member that reflection finds, or a line on stderr.
        return replace(self.test(), coverage_error="the tests do not pass while they are measured")

    def _to_result(self, run: TestRun) -> BuildResult:
        if self._toolkit.has_build_error(run.output_tail):
            return BuildResult(run, self._workspace.summarize_errors(run.output_tail))
        return BuildResult(run)
