"""Runs an instance's tests before and after its patch, and turns its names for them into ids."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from reviewlab.builds import TestRun
from reviewlab.core import paths
from reviewlab.core.text import one_line
from reviewlab.engine.prove.results import has_failed, has_passed
from reviewlab.evals.swebench.names import NameIndex
from reviewlab.evals.tasks.project import TaskProject
from reviewlab.evals.tasks.snapshots import Snapshot, list_changed, read_text

_MAX_DETAIL = 200


@dataclass(frozen=True)
class VerifiedTests:
    """`dropped` has the names that are no longer in their list, by reason."""

    fail_to_pass: tuple[str, ...]
    pass_to_pass: tuple[str, ...]
    dropped: dict[str, list[str]]


def verify_tests(project: TaskProject) -> VerifiedTests | str:
    """The tests that hold here, or why the instance is no use. The task's own lists hold the instance's names."""
    task = project.task
    if not task.fail_to_pass:
        return "its 'FAIL_TO_PASS' is empty"
    after, only, found = _run_fixed(project)
    if not after.results:
        return f"its tests do not run here: {_shorten(after.problem or after.output_tail)}"
    passing = {name: [id_ for id_ in ids if has_passed(after.results[id_])] for name, ids in found.items()}
    if name := next((name for name in task.fail_to_pass if not passing[name]), None):
        return f"with its patch, {name} {_explain(after, found[name])}"

    before = project.run_tests(project.with_tests(project.buggy), only)
    dropped: dict[str, list[str]] = defaultdict(list)
    fail_to_pass: dict[str, None] = {}
    for name in task.fail_to_pass:
        turned = [id_ for id_ in passing[name] if not has_passed(before.results.get(id_))]
        fail_to_pass |= dict.fromkeys(turned)
        if not turned:
            dropped["it passes here without the patch, so it moved from FAIL_TO_PASS to PASS_TO_PASS"].append(name)
    if not fail_to_pass:
        return "its FAIL_TO_PASS tests pass here without its patch"

    lost = [name for name in task.pass_to_pass if not passing[name]]
    for name in lost:
        if any(has_passed(before.results.get(id_)) and has_failed(after.results[id_]) for id_ in found[name]):
            return f"its patch breaks {name}"
        dropped[f"it is in PASS_TO_PASS, and {'does not pass' if found[name] else 'was not found'} here"].append(name)
    if len(lost) > max(1, len(task.pass_to_pass) / 2):
        return f"most of its PASS_TO_PASS tests do not pass here: {lost[0]} {_explain(after, found[lost[0]])}"
    kept = (id_ for name in (*task.pass_to_pass, *task.fail_to_pass) for id_ in passing[name])
    return VerifiedTests(
        tuple(fail_to_pass), tuple(dict.fromkeys(id_ for id_ in kept if id_ not in fail_to_pass)), dropped
    )


def _run_fixed(project: TaskProject) -> tuple[TestRun, list[str] | None, dict[str, list[str]]]:
    """Runs the files that should hold the tests, and every test only if that does not find them.

    Returns the run, those files, and the ids for each name.
    """
    task, files = project.task, project.with_tests(project.solved)
    names = (*task.fail_to_pass, *task.pass_to_pass)
    placed = {name for name in names if name.partition("::")[0] in files}
    likely = {name.partition("::")[0] for name in placed} or _list_patched_tests(project.solved, files)
    for only in (sorted(likely), None) if likely else (None,):
        run = project.run_tests(files, only)
        index = NameIndex(run.results, partial(read_text, files))
        found = {name: index.find(name) for name in names}
        if all(found[name] for name in names if name not in placed):
            break
    return run, only, found


def _list_patched_tests(before: Snapshot, after: Snapshot) -> set[str]:
    changed = (path for path in list_changed(before, after) if path in after)
    return {path for path in changed if paths.is_test(path) and path.endswith((".py", ".java", ".kt"))}


def _explain(run: TestRun, ids: list[str]) -> str:
    if ids:
        result = run.results[ids[0]]
        return f"{'fails' if has_failed(result) else 'is skipped'}: {_shorten(result.message)}".removesuffix(": ")
    # A file that does not load is reported under its own path.
    unloaded = next((result for result in run.results.values() if result.id == result.file), None)
    problem = f"{unloaded.id} does not load: {unloaded.message}" if unloaded else run.problem
    return "is not among the tests that ran" + (f" ({_shorten(problem)})" if problem else "")


def _shorten(text: str) -> str:
    line = one_line(text.strip())
    return line if len(line) <= _MAX_DETAIL else f"{line[: _MAX_DETAIL // 2]} ... {line[-_MAX_DETAIL // 2 :]}"
