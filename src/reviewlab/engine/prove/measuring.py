"""Measures coverage in a run that is made anyway, without letting that change any test's result."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from reviewlab.builds import RunStatus, TestRun
from reviewlab.core.project import Tree
from reviewlab.engine.prove.results import has_passed, list_passed
from reviewlab.engine.prove.runner import TestRunner

# Coverage is to blame for a timeout only if a plain run is about as quick as the base's, or far within the limit.
_SLOWDOWN = 3
_SHARE_OF_LIMIT = 0.1


@dataclass(frozen=True)
class CoveragePlan:
    """The files to measure. `not_passing` are the tests that do not pass on the base, where all took `seconds`."""

    paths: Collection[str] = ()
    per_test: bool = False
    not_passing: Collection[str] = ()
    seconds: float = 0

    def run(self, runner: TestRunner, step: str, code: Tree, tests: Tree) -> TestRun:
        """Runs every test. If coverage may have upset the run, the results are those of another without it."""
        if not self.paths:
            return runner.run(step, code, tests)
        measured = runner.run(step, code, tests, cover=self.paths, per_test=self.per_test)
        again = "Running them again without coverage"
        if measured.status is not RunStatus.COMPLETED or not list_passed(measured):
            timed_out = measured.status is RunStatus.TIMEOUT
            allowed = max(_SLOWDOWN * self.seconds, _SHARE_OF_LIMIT * measured.seconds)
            plain = (runner.limited_to(allowed) if timed_out else runner).run(again, code, tests)
            if timed_out and plain.status is RunStatus.TIMEOUT:
                return measured
            if list_passed(plain).keys() == list_passed(measured).keys() and plain.status is measured.status:
                return _with_coverage(plain, measured)
            cause = f"the tests run only without it ({measured.problem or 'none passed'})"
            return replace(plain, coverage_problem=cause)
        results = measured.results
        suspects = [id_ for id_ in results if not has_passed(results[id_]) and id_ not in self.not_passing]
        if suspects and list_passed(runner.run(again, code, tests, suspects)):
            plain = runner.run(again, code, tests)
            unmeasured = tuple(id_ for id_ in suspects if has_passed(plain.results.get(id_)))
            return replace(_with_coverage(plain, measured), unmeasured=unmeasured)
        return measured


def _with_coverage(plain: TestRun, measured: TestRun) -> TestRun:
    return replace(plain, coverage=measured.coverage, coverage_problem=measured.coverage_problem)
