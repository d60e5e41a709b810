"""The verdict on a patch."""

from dataclasses import dataclass, field

from reviewlab.builds import TestRun
from reviewlab.core.text import abridge
from reviewlab.engine.prove.results import has_passed
from reviewlab.evals.tasks.patches import BadPatch, apply_patch
from reviewlab.evals.tasks.project import TaskProject
from reviewlab.evals.tasks.restoring import restore_tests


@dataclass(frozen=True)
class Verdict:
    """`failed` holds the required tests that did not pass, and `restored` the paths whose changes were undone.

    `applies` is false for a patch that is malformed or does not fit. `run` is the last test run, if there was one.
    `reason`, `failed` and `run` may tell of hidden tests, so they are not for an agent's eyes.
    """

    solved: bool
    reason: str
    failed: tuple[str, ...] = ()
    restored: tuple[str, ...] = ()
    applies: bool = True
    run: TestRun | None = field(default=None, compare=False, repr=False)


def grade(project: TaskProject, patch: str) -> Verdict:
    task = project.task
    try:
        submitted = apply_patch(project.visible, patch)
    except BadPatch as error:
        return Verdict(False, error.cause, task.fail_to_pass, applies=False)
    files, restored = restore_tests(project, submitted)
    if files == project.buggy:
        return Verdict(False, "the patch changes no code", task.fail_to_pass, tuple(restored))
    required = [*task.fail_to_pass, *task.pass_to_pass]
    run = project.run_tests(project.apply_own(files, "test_patch"), required)
    failed = tuple(id_ for id_ in required if not has_passed(run.results.get(id_)))
    reason = f"required tests did not pass: {abridge(failed)}" if failed else "the required tests pass"
    return Verdict(not failed, reason, failed, tuple(restored), run=run)
