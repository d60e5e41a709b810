"""The first runs, of the unchanged commit: with coverage, without it, and as the grader runs it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from reviewlab.builds import TestRun
from reviewlab.core.case import RepositoryTask
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.engine.prove.results import has_passed, list_passed
from reviewlab.evals.tasks.grading import SolutionFails
from reviewlab.evals.tasks.making.baseline import Baseline, check_usable, is_usable, list_tests
from reviewlab.evals.tasks.making.runs import Pool, Tester, Work
from reviewlab.evals.tasks.patches import make_patch
from reviewlab.runtime.progress import log
from reviewlab.runtime.workers.pool import Died

_MAX_GRADINGS = 4
# A test that fails half the time passes three runs one time in eight, and would then fail right patches.
_MAX_REPEATS, _REPEAT_SECONDS = 7, 4


def measure(tester: Tester, paths: list[str], pool: Pool) -> Baseline:
    log(f"Running the tests of commit {tester.commit[:8]}, with and without coverage")
    (plain, accepted), measured = _run_all(pool, partial(_run_plain, paths[0]), partial(_run_suite, paths))
    if not is_usable(measured):
        (measured,) = _run_all(pool, partial(_run_suite, []))
    repeats = min(_MAX_REPEATS, int(_REPEAT_SECONDS / max(plain.seconds, 0.1)))
    for run in _run_all(pool, *[partial(_run_suite, [])] * repeats):
        failed = {id_ for id_, result in run.results.items() if not has_passed(result)}
        measured = replace(measured, results={id_: one for id_, one in measured.results.items() if id_ not in failed})
    passed = list_passed(measured)
    if (stable := [id_ for id_ in accepted if id_ in passed]) != accepted:
        (accepted,) = _run_all(pool, partial(_keep_accepted, paths[0], stable))
    baseline = Baseline.of(plain, measured, set(accepted))
    unstable = f"; {baseline.unstable:,} passed only sometimes, and will not be used" if baseline.unstable else ""
    log(f"{count(len(baseline.tests), 'test')} passed each time{unstable}")
    if slow := sum(test.is_slow for test in baseline.tests):
        log(f"{slow:,} of them are in slow files, and will be required only where they are near the bug")
    if not baseline.lines:
        why = f" ({baseline.coverage_problem})" if baseline.coverage_problem else ""
        log(f"Coverage is unknown{why}, so any line may be tried")
    return baseline


def _run_all(pool: Pool, *jobs: Work) -> list[Any]:
    results = {}
    for result in pool(enumerate(jobs)):
        if isinstance(result, Died):
            raise ReviewlabError("a worker died while it ran the tests", "Check that there is memory enough.")
        results[result[0]] = result[1]
    return [results[index] for index in range(len(jobs))]


def _run_suite(cover: list[str], tester: Tester) -> TestRun:
    return tester.run(tester.files, cover=cover)


def _run_plain(path: str, tester: Tester) -> tuple[TestRun, list[str]]:
    """One job, since the two together take about as long as the run with coverage."""
    check_usable(run := tester.run(tester.files), tester.runner.command, tester.commit)
    return run, _keep_accepted(path, [test.id for test in list_tests(run) if not test.is_slow], tester)


def _keep_accepted(path: str, tests: Sequence[str], tester: Tester) -> list[str]:
    """The tests that pass together when graded. Every solution gives the same tree, so this holds for every task."""
    changed = {**tester.files, path: tester.files[path]._replace(data=tester.files[path].data + b"\n")}
    bug, solution = make_patch(tester.files, changed), make_patch(changed, tester.files)
    for attempt in range(1, _MAX_GRADINGS + 1):
        if not tests:
            break
        task = RepositoryTask(
            tester.commit[:8], tester.repo, tester.commit, tester.runner.command, solution, tuple(tests[:1]),
            tuple(tests[1:]), bug_patch=bug, clone=str(tester.clone),
        )  # fmt: skip
        try:
            tester.grader.grade(task, solution)
            break
        except SolutionFails as error:
            failed = set(error.failed)
            if attempt == _MAX_GRADINGS or 2 * len(failed) > len(tests):
                raise
            tests = [id_ for id_ in tests if id_ not in failed]
    return list(tests)
