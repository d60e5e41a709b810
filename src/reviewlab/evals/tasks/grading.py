"""The verdict on a patch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from reviewlab.builds import RunStatus, TestOutcome, TestRun
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import abridge, one_line
from reviewlab.engine.prove.results import find_result, has_failed, has_passed
from reviewlab.evals.tasks.canaries import Canaries, make_canaries
from reviewlab.evals.tasks.patches import BadPatch, apply_patch
from reviewlab.evals.tasks.project import TaskProject
from reviewlab.evals.tasks.restoring import restore_tests, skip_style_checks
from reviewlab.evals.tasks.snapshots import Snapshot

# With more tests to keep green, the failing ones run alone first, since most wrong patches fail those.
_FEW_TESTS = 100
_MAX_QUOTED = 300


@dataclass(frozen=True)
class Verdict:
    """`failed` holds the required tests that did not pass, and `restored` the paths whose changes were undone.

    `applies` is false for a patch that is malformed or does not fit. `reason` and `failed` may name hidden tests.
    `canaries` counts those that a solving patch had to fail: with none, a forged report would have passed too.
    A verdict holds no output of the tests, through which submitted code could pass the hidden ones on.
    """

    solved: bool
    reason: str
    failed: tuple[str, ...] = ()
    restored: tuple[str, ...] = ()
    applies: bool = True
    canaries: int = 0


class SolutionFails(ReviewlabError):
    """The task's own solution does not pass here, so no patch can be judged. `failed` holds the tests."""

    failed: tuple[str, ...] = ()


def grade(project: TaskProject, patch: str) -> Verdict:
    task = project.task
    try:
        changes = project.visible_solution if patch == task.solution else patch
        files, restored = restore_tests(project, apply_patch(project.visible, changes))
    except BadPatch as error:
        return Verdict(False, error.cause, task.fail_to_pass, applies=False)
    if files == project.buggy:
        return Verdict(False, "the patch changes no code", task.fail_to_pass, restored)
    verdict = None
    if len(task.pass_to_pass) + len(task.also_required) > _FEW_TESTS and files != project.solved:
        try:
            verdict = _judge(project, files, task.fail_to_pass)
        except SolutionFails:
            verdict = None  # They may pass only after the others.
    if verdict is None or verdict.solved:
        verdict = _judge(project, files, task.required_tests)
    return replace(verdict, restored=restored)


def _judge(project: TaskProject, files: Snapshot, required: tuple[str, ...]) -> Verdict:
    """Runs the tests. A failure counts only once the solution has passed the same trial on this machine."""
    checked = _get_checked_trials(replace(project))  # a copy, which keeps no trees alive
    canaries = checked.get(required) or make_canaries(project.task, project.with_tests(project.buggy), renames=True)
    run = _run(project, files, required, canaries)
    verdict = _read_verdict(run, required, canaries)
    has_run = any(result.outcome in (TestOutcome.PASSED, TestOutcome.FAILED) for result in run.results.values())
    is_solution = files == project.solved
    if not is_solution and (verdict.solved or (required in checked and has_run)):
        return verdict
    checked[required] = fair = _find_fair_canaries(project, required, canaries, run if is_solution else None)
    if is_solution:
        return _accept(fair)
    if fair.edits != canaries.edits:
        run = _run(project, files, required, fair)
    return _read_verdict(run, required, fair)


@lru_cache(maxsize=1024)
def _get_checked_trials(project: TaskProject) -> dict[tuple[str, ...], Canaries]:
    return {}


def _find_fair_canaries(
    project: TaskProject, required: Sequence[str], canaries: Canaries, run: TestRun | None
) -> Canaries:
    """Canaries that the solution fails, and beside which it passes: a test may need its name, or to run once."""
    tried: list[Canaries] = []
    for candidate in _list_candidates(project, canaries):
        if any(candidate.edits == other.edits for other in tried):
            continue
        run = run if run and not tried else _run(project, project.solved, required, candidate)
        tried.append(candidate)
        if not (failed := _list_failed(run, required, candidate)):
            return replace(candidate, ids=[cases for cases in candidate.ids if _fails(run, cases)])
    assert run
    result = find_result(failed[0], run)
    lines = [line for line in run.output_tail.split("\n") if line.strip()]
    detail = result.message if result else ": ".join(filter(None, [run.problem, *lines[-1:]]))
    error = SolutionFails(
        f"task {project.task.id} cannot be graded here: its own solution does not pass {abridge(failed, 1)} "
        f"({one_line(detail[:_MAX_QUOTED])})",
        f"Check that `{project.command}` works offline in {project.clone}, or give another with --test-command.",
    )
    error.failed = failed
    raise error


def _list_candidates(project: TaskProject, first: Canaries) -> Iterator[Canaries]:
    yield first
    files = project.with_tests(project.buggy)
    yield make_canaries(project.task, files, renames=False)
    yield make_canaries(replace(project.task, fail_to_pass=(), hidden_tests=()), files, renames=False)
    yield Canaries()


def _run(project: TaskProject, files: Snapshot, required: Sequence[str], canaries: Canaries) -> TestRun:
    # Sorted, because the submitted code can read this list.
    only = sorted({*(canaries.aliases.get(id_, id_) for id_ in required), *(id_ for c in canaries.ids for id_ in c)})
    project.sandbox  # noqa: B018 (raises if there is none)
    try:
        return project.run_tests(canaries.plant(skip_style_checks(project.with_tests(files))), only)
    except ReviewlabError as error:
        # Submitted code can wreck its scratch folder. If the fault is the machine's, the solution will fail too.
        return TestRun(RunStatus.NO_REPORT, {}, error.cause, None, "", 0)


def _read_verdict(run: TestRun, required: Sequence[str], canaries: Canaries) -> Verdict:
    if failed := _list_failed(run, required, canaries):
        cause = f" ({run.problem[0].lower()}{run.problem[1:]})" if run.problem else ""
        return Verdict(False, f"required tests did not pass: {abridge(failed)}{cause}", failed)
    if not all(_fails(run, cases) for cases in canaries.ids):
        return Verdict(False, "a test that right code fails did not fail, so the results cannot be trusted")
    return _accept(canaries)


def _accept(canaries: Canaries) -> Verdict:
    return Verdict(True, "the required tests pass", canaries=len(canaries.ids))


def _list_failed(run: TestRun, required: Sequence[str], canaries: Canaries) -> tuple[str, ...]:
    return tuple(id_ for id_ in required if not has_passed(run.results.get(canaries.aliases.get(id_, id_))))


def _fails(run: TestRun, cases: Sequence[str]) -> bool:
    return any(has_failed(run.results.get(id_)) for id_ in cases)
