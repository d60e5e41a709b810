"""Runs the base revision's tests against the new code, and confirms each failure on both sides."""

from dataclasses import dataclass, replace

from reviewlab.builds import CodeKind, RunStatus, TestResult, TestRun
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.core.text import abridge, count
from reviewlab.engine.prove.comparison import InconclusiveRun, Regression, TestComparison
from reviewlab.engine.prove.exit_codes import WHOLE_COMMAND
from reviewlab.engine.prove.measuring import CoveragePlan
from reviewlab.engine.prove.moves import MovedCode
from reviewlab.engine.prove.outlines import parse_outline
from reviewlab.engine.prove.pruning import PrunedRun, run_with_pruning
from reviewlab.engine.prove.results import (
    find_failed_parents,
    has_failed,
    has_passed,
    list_passed,
    strip_parameters,
)
from reviewlab.engine.prove.runner import TestRunner, explain_inconclusive, hit_a_limit

MAX_RERUNS = 3
_SECONDS_FOR_RERUNS = 10  # One rerun is always made. More are only worth it while they are quick.
_MAX_QUOTED = 200


def is_worth_rerunning(seconds: float) -> bool:
    return seconds <= _SECONDS_FOR_RERUNS


def run_baseline(runner: TestRunner, project: Project) -> TestComparison:
    """Runs all of the base's tests, since only that shows which are missing on the new code."""
    baseline = runner.run("Running the tests on the base", project.base)
    comparison = TestComparison(runner.judging_like(baseline), project, baseline)
    if hit_a_limit(baseline):
        raise InconclusiveRun(explain_inconclusive(baseline, "on the base"))
    if not comparison.before:
        return comparison
    if WHOLE_COMMAND in baseline.results:
        comparison.notes.append("The test command gives no results per test, so it was judged by its exit code.")
    if baseline.status is RunStatus.PARTIAL:
        comparison.failures.append(explain_inconclusive(baseline, "on the base"))
    # A missing dependency can take most of a suite out of the comparison.
    if failing := [id_ for id_, result in baseline.results.items() if has_failed(result)]:
        cause = baseline.load_errors[0].message if baseline.load_errors else baseline.results[failing[0]].message
        detail = f" ({words})" if (words := cause.partition("\n")[0][:_MAX_QUOTED]) else ""
        comparison.notes.append(f"These fail on the base already, and so check nothing: {abridge(failing)}{detail}.")
    return comparison


def compare(comparison: TestComparison, tests: Tree, moves: MovedCode, plan: CoveragePlan) -> PrunedRun:
    """Runs `tests`, which are the base's, on the new code. Raises `InconclusiveRun`."""
    runner, project, before = comparison.runner, comparison.project, comparison.before
    code, cross_run = _run_on_new_code(comparison, tests, plan)
    if cross_run.run.failed_to_compile is CodeKind.MAIN and comparison.list_new_errors(cross_run.run.load_errors):
        comparison.build_failures.append(explain_inconclusive(cross_run.run, "on the new code"))
        comparison.suspected = set(before)
        return cross_run
    is_all_pruned = cross_run.errors and not cross_run.run.failed_to_compile
    if hit_a_limit(cross_run.run) or (cross_run.run.status is RunStatus.NO_REPORT and not is_all_pruned):
        raise InconclusiveRun(explain_inconclusive(cross_run.run, "on the new code"))
    if cross_run.run.status is RunStatus.PARTIAL:
        comparison.failures.append(explain_inconclusive(cross_run.run, "on the new code"))
    still_passing = list_passed(cross_run.run)
    suspects = [test for test in before.values() if test.id not in still_passing]
    # Other test files may compile here only because an unused import was pruned.
    accounted_for = {test.file for test in suspects}
    for path, (error, *_) in cross_run.errors.items():
        if path not in accounted_for and project.head.read(path) == project.base.read(path):
            cause = f"{path}:{error.line} no longer compiles ({error.message})"
            comparison.build_failures.append(f"{cause}; fix that first")
    ran, passing = count(len(before), "test"), len(before) - len(suspects)
    if WHOLE_COMMAND not in before:
        comparison.notes.append(f"Of {ran} that passed on the base, {passing:,} passed on the new code.")
    comparison.suspected = {test.id for test in suspects}
    # A test that fails may never reach its later subtests, and stands for them.
    reported, suspected = cross_run.run.results, comparison.suspected
    parents = {test.id: strip_parameters(test.id) for test in suspects if test.id not in reported}
    unreached = {id_ for id_, parent in parents.items() if parent in suspected and has_failed(reported.get(parent))}
    suspects = [test for test in suspects if test.id not in unreached]
    # One that fails along with a subtest is judged again with the change's own tests.
    comparison.suspected -= find_failed_parents(cross_run.run)
    doctests = (test for test in suspects if not runner.is_test(test.id.partition("::")[0]))
    gone = [test for test in doctests if _is_gone(test, project, moves, cross_run.run)]
    comparison.regressions += (Regression(test, None) for test in gone)
    if suspects := [test for test in suspects if test not in gone]:
        comparison.regressions += recheck(comparison, code, cross_run, suspects)
    return cross_run


def _run_on_new_code(comparison: TestComparison, tests: Tree, plan: CoveragePlan) -> tuple[Tree, PrunedRun]:
    """Returns the code that ran too. A source file whose old tests no longer compile keeps the change's own."""
    runner, project = comparison.runner, comparison.project
    restored, files = revert_test_selection(runner, project), {test.file for test in comparison.before.values()}
    replaced: list[str] = []
    while True:
        code = TextTree(dict(restored), project.head)
        run = run_with_pruning(runner, "Running the base's tests on the new code", code, tests, files, plan)
        if not (stale := sorted({error.path for error in run.run.load_errors} & restored.keys())):
            break
        restored = {path: text for path, text in restored.items() if path not in stale}
        replaced += stale
    if replaced and not run.run.failed_to_compile:
        comparison.notes.append(f"The base's tests in {abridge(replaced)} no longer compile, so the change's own ran.")
    return code, run


def _is_gone(test: TestResult, project: Project, moves: MovedCode, run: TestRun) -> bool:
    """Whether a doctest went with the definition that it described, or passes where that is now."""
    path, _, dotted = test.id.partition("::")
    name, text = dotted.rpartition(".")[2], project.head.read(path)
    if path.endswith(".rs"):  # a test that is part of an edited source file, and could not be put back
        return test.id not in run.results and text != project.base.read(path)
    was_defined = any(definition.name == name for definition in parse_outline(path, project.base.read(path)))
    if not path.endswith(".py") or any(definition.name == name for definition in parse_outline(path, text)):
        return False
    if not moves.names.isdisjoint(dotted.split(".")):
        return any(id_.endswith(f".{name}") for id_ in list_passed(run))
    return was_defined or text is None


def revert_test_selection(runner: TestRunner, project: Project) -> dict[str, str | None]:
    """Returns the config files in which the change alters which tests run, each with that edit reverted."""
    if not (system := runner.system):
        return {}
    paths = {path for tree in (project.base, project.head) for path in tree.blob_ids() if system.configures_tests(path)}
    texts = {path: (project.base.read(path), project.head.read(path)) for path in sorted(paths)}
    undone = {path: system.restore_test_selection(path, old, new) for path, (old, new) in texts.items() if old != new}
    return {path: text for path, text in undone.items() if text != texts[path][1]}


@dataclass
class _Reruns:
    """The repeated runs of the suspects on the base and on the new code."""

    old: list[TestRun]
    new: list[PrunedRun]

    def passes_on_base(self, test: TestResult) -> bool:
        return all(has_passed(run.results.get(test.id)) for run in self.old)

    def list_failures(self, test: TestResult) -> list[TestResult]:
        return [result for run in self.new if (result := run.result_of(test)) and has_failed(result)]

    def ever_passes(self, test: TestResult) -> bool:
        return any(has_passed(run.result_of(test)) for run in self.new)

    def may_be_order_dependent(self, test: TestResult) -> bool:
        """Whether it failed in the full run, and on one side always gave another result without the other files."""
        passes_alone = all(has_passed(run.result_of(test)) for run in self.new[1:])
        needs_others = not any(has_passed(run.results.get(test.id)) for run in self.old)
        return has_failed(self.new[0].result_of(test)) and (passes_alone or needs_others)


def recheck(comparison: TestComparison, code: Tree, first: PrunedRun, suspects: list[TestResult]) -> list[Regression]:
    """Reruns the suspects from `first`, with the rest of their files, and returns the confirmed regressions."""
    failed = [
        replace(result, id=test.id) for test in suspects if (result := first.result_of(test)) and has_failed(result)
    ]
    unrunnable = {test.id for test in failed} - {test.id for test in comparison.drop_unrunnable(failed)}
    explained = unrunnable | find_failed_parents(first.run)
    if not (suspects := [test for test in suspects if test.id not in explained]):
        return []
    files = {test.file for test in suspects}
    only = [id_ for id_, test in comparison.before.items() if test.file in files]
    partial = _rerun(comparison, code, first, suspects, only)
    runs = dict.fromkeys(suspects, partial)
    if order_dependent := [
        test for test in suspects if test.id != WHOLE_COMMAND and partial.may_be_order_dependent(test)
    ]:
        runs |= dict.fromkeys(order_dependent, _rerun(comparison, code, first, order_dependent, None))

    regressions, flaky, missing = [], [], []
    base_ids = {strip_parameters(id_) for id_ in list_passed(first.run)}
    # One flaky case marks its whole test: among many random cases, some fail every time by chance.
    unstable = {
        strip_parameters(test.id) for test, own in runs.items() if own.ever_passes(test) or not own.passes_on_base(test)
    }
    for test, own in runs.items():
        failures = own.list_failures(test)
        if strip_parameters(test.id) in unstable:
            flaky.append(test.id)
        elif len(failures) > 1:
            regressions.append(Regression(test, failures[0], first.was_pruned(test)))
        elif not failures and not first.result_of(test) and strip_parameters(test.id) in base_ids:
            regressions.append(Regression(test, None))
        else:
            missing.append(test.id)
    if flaky:
        comparison.notes.append(
            f"Not counted, since a rerun gave another result for the test or one of its cases: {abridge(flaky)}."
        )
    if missing:
        comparison.failures.append(
            f"{count(len(missing), 'test')} that passed on the base did not run on the new code ({abridge(missing)}); "
            "find what skips, deselects or stops them"
        )
    return regressions


def _rerun(
    comparison: TestComparison, code: Tree, first: PrunedRun, suspects: list[TestResult], only: list[str] | None
) -> _Reruns:
    runner, base, runs, seconds = comparison.runner, comparison.project.base, _Reruns([], [first]), 0.0
    for number in range(1, MAX_RERUNS + 1):
        step = f"Checking {count(len(suspects), 'test')} again{'' if only else ' in a full run'} (round {number})"
        new = runner.run(f"{step} on the new code", code, first.tests, only)
        old = runner.run(f"{step} on the base", base, only=only)
        for run, where in ((new, "on the new code"), (old, "on the base")):
            if hit_a_limit(run) or (run is old and run.status is RunStatus.NO_REPORT):
                raise InconclusiveRun(explain_inconclusive(run, f"in a rerun {where}"))
        runs.new.append(replace(first, run=new))
        runs.old.append(old)
        seconds += new.seconds + old.seconds
        counts = {len(runs.list_failures(test)) for test in suspects if not runs.ever_passes(test)}
        if not any(counts) or (not is_worth_rerunning(seconds) and 1 not in counts):
            break
    return runs
