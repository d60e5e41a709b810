"""Tests that pass on the base and fail only as the change has edited them, or their helpers."""

from collections.abc import Sequence

from reviewlab.builds import RunStatus, TestResult
from reviewlab.core.project import Project
from reviewlab.engine.prove.regressions import Regression, TestComparison, recheck
from reviewlab.engine.prove.results import has_failed
from reviewlab.engine.prove.runner import TestRunner, trouble
from reviewlab.engine.prove.salvage import Salvaged


def broken_by_edits(
    runner: TestRunner, project: Project, comparison: TestComparison, own: Salvaged
) -> Sequence[Regression]:
    """`own` is the run of the change's own tests."""
    if own.run.status is RunStatus.NO_REPORT and not own.errors and not comparison.regressions:
        comparison.failures.append(trouble(own.run, "with the change's own tests"))
    suspects = [
        test
        for test in comparison.before.values()
        if test.id not in comparison.suspected and has_failed(own.result_of(test)) and _is_kept(test, project)
    ]
    return recheck(runner, project.base, project.head, own, suspects, comparison) if suspects else []


def _is_kept(test: TestResult, project: Project) -> bool:
    return test.file is None or project.head.read(test.file) is not None
