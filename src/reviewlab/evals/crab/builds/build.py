"""One fresh build, whatever the build system."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from reviewlab.builds.results import RunStatus, TestOutcome, TestRun
from reviewlab.builds.system import BuildSystem
from reviewlab.evals.crab.builds.gradle import GradleToolkit
from reviewlab.evals.crab.builds.maven import MavenToolkit
from reviewlab.evals.crab.builds.python import PythonToolkit
from reviewlab.evals.crab.builds.site import CannotMeasure, Lines, Site, Toolkit
from reviewlab.evals.crab.builds.store import DependencyStore
from reviewlab.sandbox import Sandbox, Scratch

_TOOLKITS: Mapping[str, Callable[[Site], Toolkit]] = {
    "maven": MavenToolkit,
    "gradle": GradleToolkit,
    "pytest": PythonToolkit,
}


@dataclass(frozen=True)
class Tested:
    """`breakage` is what the tool said of a failure outside the tests, if there was one.

    `lines` is None where coverage is unknown. `unmeasured` then says why, unless the file is just no part of the build.
    """

    __test__ = False

    run: TestRun
    breakage: str = ""
    lines: Lines | None = None
    unmeasured: str = ""

    @property
    def failures(self) -> list[str]:
        return sorted(
            id_ for id_, result in self.run.results.items() if result.outcome in (TestOutcome.FAILED, TestOutcome.ERROR)
        )

    @property
    def is_green(self) -> bool:
        return self.run.status is RunStatus.COMPLETED and not (self.failures or self.breakage)

    @property
    def was_stopped(self) -> bool:
        return self.run.status not in (RunStatus.COMPLETED, RunStatus.PARTIAL, RunStatus.NO_REPORT)


class FreshBuild:
    """The caller has filled `scratch.project`. Builds that name the same `project` share their downloads."""

    def __init__(
        self, sandbox: Sandbox, scratch: Scratch, system: BuildSystem, project: str, *, wrappers: bool = True
    ) -> None:
        store = DependencyStore(project, system.name)
        self._site = Site(sandbox, scratch, system, scratch.project.files(), store, wrappers)
        self._toolkit = _TOOLKITS[system.name](self._site)

    def fetch(self) -> None:
        """The only step with a network. Raises `NoTool` or `CannotFetch`. The code may be edited after it."""
        self._toolkit.fetch()

    def test(self, measured: str | None = None) -> Tested:
        """Runs all the tests, and finds which lines of the file `measured` they reach."""
        if measured is None:
            return self._judged(self._toolkit.test())
        try:
            tested = self._judged(self._toolkit.test_measuring(measured))
        except CannotMeasure as error:
            return replace(self.test(), unmeasured=error.cause)
        if tested.is_green:
            return self._with_lines(tested, measured)
        if tested.was_stopped or tested.run.failed_to_compile or not (tested.run.results or tested.breakage):
            return tested
        # Measuring can itself break tests: by a second agent, a member that reflection finds, or a line on stderr.
        return replace(self.test(), unmeasured="the tests do not pass while they are measured")

    def _judged(self, run: TestRun) -> Tested:
        return Tested(run, self._site.gist(run.output_tail) if self._toolkit.broke(run.output_tail) else "")

    def _with_lines(self, tested: Tested, path: str) -> Tested:
        try:
            return replace(tested, lines=self._toolkit.lines(path))
        except CannotMeasure as error:
            return replace(tested, unmeasured=error.cause)
