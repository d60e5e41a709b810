"""Runs the base revision's tests against the new code, and confirms each failure on both sides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from reviewlab.builds import RunStatus, TestResult, TestRun
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.core.text import count
from reviewlab.engine.prove.results import family, has_failed, has_passed, passed
from reviewlab.engine.prove.runner import Runner, hit_a_limit, trouble
from reviewlab.engine.prove.salvage import Salvaged, run_salvaging

_MAX_RERUNS = 3
_SECONDS_FOR_RERUNS = 10  # One rerun is always made. More are only worth it while they are quick.
_MAX_NAMED = 3


class Unsettled(Exception):
    """A run was neither a pass nor a failure. The message gives the cause and the next step."""


@dataclass(frozen=True)
class Regression:
    """`test` is the result on the base. `failure` is None for a case that the new code no longer generates."""

    test: TestResult
    failure: TestResult | None
    does_not_load: bool = False


@dataclass
class Comparison:
    """`before` holds the tests that pass on the base. A failure is something that could not be settled."""

    before: dict[str, TestResult] = field(default_factory=dict)
    regressions: list[Regression] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def compare(runner: Runner, project: Project) -> Comparison:
    comparison = Comparison()
    try:
        _compare(runner, project, comparison)
    except Unsettled as error:
        comparison.failures.append(str(error))
    return comparison


def _compare(runner: Runner, project: Project, comparison: Comparison) -> None:
    # The whole base is run, since nothing else tells which tests are missing on the new code.
    baseline = runner.run("Running the tests on the base", project.base)
    comparison.before = before = passed(baseline)
    if hit_a_limit(baseline) or not before:
        raise Unsettled(trouble(baseline, "on the base"))
    code, files = _with_old_selection(runner, project), {test.file for test in before.values()}
    crossed = run_salvaging(runner, "Running the base's tests on the new code", code, project.base, files)
    if hit_a_limit(crossed.run) or (crossed.run.status is RunStatus.NO_REPORT and not _is_all_taken_out(crossed)):
        raise Unsettled(trouble(crossed.run, "on the new code"))
    for run, where in ((baseline, "on the base"), (crossed.run, "on the new code")):
        if run.status is RunStatus.PARTIAL:
            comparison.failures.append(trouble(run, where))
    still = passed(crossed.run)
    suspects = [test for test in before.values() if test.id not in still]
    comparison.failures += _left_uncompilable(project, crossed, {test.file for test in suspects})
    ran = count(len(before), "test")
    comparison.notes.append(
        f"Of {ran} that passed on the base, {len(before) - len(suspects):,} passed on the new code."
    )
    if suspects:
        _sort_out(suspects, _rerun(runner, project.base, code, crossed, suspects, before), comparison)


def _left_uncompilable(project: Project, crossed: Salvaged, accounted_for: set[str | None]) -> Iterator[str]:
    """Taking out an unused import lets every test pass here, while the change as it stands can run none."""
    for path, (error, *_) in crossed.errors.items():
        if path not in accounted_for and project.head.read(path) == project.base.read(path):
            yield f"{path}:{error.line} no longer compiles ({error.message}); mend that first"


def _is_all_taken_out(crossed: Salvaged) -> bool:
    return bool(crossed.errors) and not crossed.run.failed_to_compile


def changed_selection(runner: Runner, project: Project) -> dict[str, str | None]:
    """The settings files in which the change alters which tests run, each with that undone."""
    if not (system := runner.system):
        return {}
    paths = {path for tree in (project.base, project.head) for path in tree.blob_ids() if system.configures_tests(path)}
    texts = {path: (project.base.read(path), project.head.read(path)) for path in sorted(paths)}
    undone = {path: system.with_old_selection(path, old, new) for path, (old, new) in texts.items() if old != new}
    return {path: text for path, text in undone.items() if text != texts[path][1]}


def _with_old_selection(runner: Runner, project: Project) -> Tree:
    return TextTree(changed_selection(runner, project), project.head)


@dataclass
class _Runs:
    old: list[TestRun]
    new: list[Salvaged]

    def passes_on_base(self, test: TestResult) -> bool:
        return all(has_passed(run.results.get(test.id)) for run in self.old)

    def failures(self, test: TestResult) -> list[TestResult]:
        return [result for each in self.new if (result := each.result_of(test)) and has_failed(result)]

    def ever_passes(self, test: TestResult) -> bool:
        return any(has_passed(each.result_of(test)) for each in self.new)


def _rerun(
    runner: Runner, base: Tree, code: Tree, crossed: Salvaged, suspects: list[TestResult], before: dict[str, TestResult]
) -> _Runs:
    """Tests may lean on those before them in their file, so these are rerun too."""
    files = {test.file for test in suspects}
    only, runs, seconds = [id_ for id_, test in before.items() if test.file in files], _Runs([], [crossed]), 0.0
    for number in range(1, _MAX_RERUNS + 1):
        step = f"Checking {count(len(suspects), 'test')} again (round {number})"
        new = runner.run(f"{step} on the new code", code, crossed.tests, only)
        old = runner.run(f"{step} on the base", base, only=only)
        for run, where in ((new, "on the new code"), (old, "on the base")):
            if hit_a_limit(run) or (run is old and run.status is RunStatus.NO_REPORT):
                raise Unsettled(trouble(run, f"in a rerun {where}"))
        runs.new.append(replace(crossed, run=new))
        runs.old.append(old)
        seconds += new.seconds + old.seconds
        counts = {len(runs.failures(test)) for test in suspects if not runs.ever_passes(test)}
        if not any(counts) or (seconds > _SECONDS_FOR_RERUNS and 1 not in counts):
            break
    return runs


def _sort_out(suspects: Sequence[TestResult], runs: _Runs, comparison: Comparison) -> None:
    flaky, missing, crossed = [], [], runs.new[0]
    families = {family(id_) for id_ in passed(crossed.run)}
    for test in suspects:
        failures = runs.failures(test)
        if runs.ever_passes(test) or not runs.passes_on_base(test):
            flaky.append(test.id)
        elif len(failures) > 1:
            comparison.regressions.append(Regression(test, failures[0], crossed.was_taken_out(test)))
        elif not failures and not crossed.result_of(test) and family(test.id) in families:
            comparison.regressions.append(Regression(test, None))
        else:
            missing.append(test.id)
    if flaky:
        comparison.notes.append(f"Not counted, since a rerun gave another result: {some(flaky)}.")
    if missing:
        comparison.failures.append(
            f"{count(len(missing), 'test')} that passed on the base did not run on the new code ({some(missing)}); "
            "find what skips, deselects or stops them"
        )


def some(names: Sequence[str]) -> str:
    more = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {more:,} more" if more > 0 else "")
