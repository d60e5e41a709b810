"""Finds the tests that a change adds and that fail, and confirms each failure in a rerun."""

from collections import defaultdict
from collections.abc import Sequence

from reviewlab.builds import TestOutcome, TestResult, TestRun
from reviewlab.builds.results import list_containers
from reviewlab.core.project import Tree
from reviewlab.core.text import abridge, count
from reviewlab.engine.prove.comparison import InconclusiveRun, TestComparison
from reviewlab.engine.prove.exit_codes import WHOLE_COMMAND
from reviewlab.engine.prove.outlines import read_test
from reviewlab.engine.prove.pruning import PrunedRun
from reviewlab.engine.prove.regressions import MAX_RERUNS, is_worth_rerunning
from reviewlab.engine.prove.results import (
    find_failed_parents,
    find_result,
    get_function_name,
    has_failed,
    has_passed,
    list_passed,
    strip_parameters,
)
from reviewlab.engine.prove.runner import explain_inconclusive, hit_a_limit


def find_failing_new_tests(comparison: TestComparison, own: PrunedRun) -> list[TestResult]:
    """The confirmed failures in `own`, the run of the change's own tests, that the base does not have."""
    added = [result for result in own.run.results.values() if _is_new(comparison, result)]
    if tests := [result for result in added if result.id != result.file]:
        passing = sum(map(has_passed, tests))
        comparison.notes.append(f"Of {count(len(tests), 'new test')}, {passing:,} passed.")
    # What did not compile is reported from the compiler's errors.
    uncompiled = {id_ for error in own.run.load_errors for id_ in (error.path, *list_containers(error.path))}
    explained = uncompiled | find_failed_parents(own.run)
    failing = [result for result in added if has_failed(result) and result.id not in explained]
    failing = _drop_inherited(comparison, own.run, failing)
    suspects = comparison.drop_unrunnable(failing, needs_network=True)
    return _confirm(comparison, own, suspects) if suspects else []


def explain_empty_base(comparison: TestComparison, own: TestRun, *, has_failures: bool) -> None:
    """With no passing test on the base, the review is inconclusive unless the change's own tests take their place."""
    baseline = comparison.baseline
    still_failing = any(has_failed(own.results.get(id_)) for id_, old in baseline.results.items() if has_failed(old))
    if still_failing or not (has_failures or list_passed(own)):
        comparison.failures.append(explain_inconclusive(baseline, "on the base"))
    else:
        how = ", by the test command's exit code" if WHOLE_COMMAND in own.results else ""
        comparison.notes.append(f"No test passes on the base, so only the change's own were judged{how}.")
    comparison.runner = comparison.runner.judging_like(own)


def check_exit_code(comparison: TestComparison, own: PrunedRun) -> None:
    """A script may run other checks beside the tests that report, and only its exit code shows that one fails."""
    baseline, run = comparison.baseline, own.run
    failing = (id_ for id_, result in run.results.items() if has_failed(result))
    fails_anew = any(not has_failed(baseline.results.get(id_)) for id_ in failing)
    if (
        baseline.exit_code != 0
        or not (run.exit_code and run.results)
        or run.failed_to_compile
        or own.errors
        or fails_anew
    ):
        return
    again = comparison.runner.run("Checking the test command's exit code again", comparison.project.head)
    if again.exit_code:
        last = again.output_tail.strip().rpartition("\n")[2][:200]
        comparison.failures.append(
            f"the test command exits with 0 on the base and with {again.exit_code} on the new code, although no test "
            f"newly fails ({last}); run it to see why"
        )


def _is_new(comparison: TestComparison, result: TestResult) -> bool:
    """Whether the test first runs in the change. A file or class that fails as a whole is new if all its tests are."""
    if result.id in comparison.before or result.id == WHOLE_COMMAND or result.outcome is TestOutcome.SKIPPED:
        return False
    if has_failed(old := find_result(result.id, comparison.baseline)):
        is_itself = old is not None and old.id == result.id
        return not (is_itself or _read(comparison.project.base, result))
    return not has_failed(result) or result.id not in comparison.containers


def _drop_inherited(comparison: TestComparison, own: TestRun, failing: list[TestResult]) -> list[TestResult]:
    """Leaves out the failures that only moved or got another name, and those in a setup that the base fails in too."""
    old = [result for result in comparison.baseline.results.values() if has_failed(result)]
    setups = {_first_line(result) for result in old if result.outcome is TestOutcome.ERROR} - {""}
    vacated = [result for result in old if not has_failed(own.results.get(result.id))]
    reported = {found.failure for found in comparison.regressions if found.failure and found.test.id not in own.results}
    predecessors = defaultdict(list)
    for result in (*vacated, *reported):
        for key in _list_identities(comparison.project.base, result):
            predecessors[key].append(result)
    new, inherited, taken = [], [], set()
    for result in failing:
        keys = _list_identities(comparison.project.head, result)
        former = next((other for key in keys for other in predecessors[key] if other not in taken), None)
        taken.add(former)
        if former is None and not (result.outcome is TestOutcome.ERROR and _first_line(result) in setups):
            new.append(result)
        elif former not in reported:
            inherited.append(result.id)
    if inherited:
        comparison.notes.append(f"Not counted, since the same failure is on the base: {abridge(inherited)}.")
    return new


def _list_identities(tree: Tree, result: TestResult) -> list[tuple[str, str]]:
    """What stays of a failing test when it is moved or renamed."""
    name, source = get_function_name(result.id), _read(tree, result)
    if not source:
        return [("" if result.id == result.file else name, _first_line(result))]
    case = _first_line(result) if strip_parameters(result.id) != result.id else ""
    return [(name, case), ("".join(source.replace(name, "").split()), case)]


def _confirm(comparison: TestComparison, own: PrunedRun, suspects: list[TestResult]) -> list[TestResult]:
    files = {test.file for test in suspects}
    runs = _rerun(comparison, own, suspects, [id_ for id_, test in own.run.results.items() if test.file in files])
    outcomes = {test: [find_result(test.id, run) for run in runs] for test in suspects}
    # A test may fail only after those of another file.
    if unconfirmed := [test for test in suspects if not any(map(has_failed, outcomes[test]))]:
        runs = _rerun(comparison, own, unconfirmed, None)
        outcomes |= {test: [find_result(test.id, run) for run in runs] for test in unconfirmed}
    unstable = {strip_parameters(test.id) for test in suspects if not all(map(has_failed, outcomes[test]))}
    if flaky := [test.id for test in suspects if strip_parameters(test.id) in unstable]:
        comparison.notes.append(f"New and flaky, since a rerun gave another result: {abridge(flaky)}.")
    return [test for test in suspects if strip_parameters(test.id) not in unstable]


def _rerun(
    comparison: TestComparison, own: PrunedRun, suspects: Sequence[TestResult], only: list[str] | None
) -> list[TestRun]:
    runs: list[TestRun] = []
    for number in range(1, MAX_RERUNS + 1):
        step = f"Checking {count(len(suspects), 'new test')} again{'' if only else ' in a full run'} (round {number})"
        runs.append(run := comparison.runner.run(step, comparison.project.head, own.tests, only))
        if hit_a_limit(run) or not (only or run.results):
            raise InconclusiveRun(explain_inconclusive(run, "in a rerun of the new tests"))
        is_open = any(all(has_failed(find_result(test.id, run)) for run in runs) for test in suspects)
        if not (is_open and is_worth_rerunning(sum(run.seconds for run in runs))):
            break
    return runs


def _read(tree: Tree, test: TestResult) -> str:
    return read_test(test, tree.read(test.file or ""))


def _first_line(result: TestResult) -> str:
    return result.message.partition("\n")[0]
