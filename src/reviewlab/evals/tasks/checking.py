"""Checks repository tasks before they are served: cheaply on loading, and by running their tests on request."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from reviewlab.core.case import RepositoryTask
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import abridge
from reviewlab.engine.prove.results import has_passed
from reviewlab.evals.tasks.batches import run_batch
from reviewlab.evals.tasks.patches import BadPatch, apply_patch
from reviewlab.evals.tasks.runner import TaskRunner
from reviewlab.evals.tasks.snapshots import File
from reviewlab.git.repository import Repository

_OLD_PATH = re.compile(r"^--- a/(.+?)\t?$", re.MULTILINE)


def check_patches(tasks: Iterable[RepositoryTask], runner: TaskRunner) -> None:
    """Raises unless each task's clone and commit are here, and its patches apply. No test is run."""
    for _, error in find_unfit(tasks, runner):
        raise error


def find_unfit(tasks: Iterable[RepositoryTask], runner: TaskRunner) -> Iterator[tuple[str, ReviewlabError]]:
    """The id of each task that `check_patches` refuses, with the reason."""
    by_clone: dict[Path, list[RepositoryTask]] = defaultdict(list)
    for task in tasks:
        try:
            by_clone[runner.find_clone(task)].append(task)
        except ReviewlabError as error:
            yield task.id, _name_task(task, error)
    for clone, own in by_clone.items():
        with Repository.containing(clone) as repository:
            for task in own:
                try:
                    if not _fits_named_files(task, repository):
                        project = runner.load(task)
                        project.with_tests(project.solved)
                except ReviewlabError as error:
                    yield task.id, _name_task(task, error)


def run_solutions(
    tasks: Sequence[RepositoryTask], runner: TaskRunner, workers: int | None
) -> dict[str, ReviewlabError]:
    """An error for each task whose solution is not graded as one, or whose tests do not fail without it."""
    key, faults = (runner, [task.id for task in tasks]), {}
    results = run_batch(partial(_run_solution, runner), tasks, len(tasks), key=key, verb="Ran", workers=workers)
    for task, result in zip(tasks, results, strict=True):
        if isinstance(result, ReviewlabError):
            faults[task.id] = _name_task(task, result)
        elif result["fault"]:
            faults[task.id] = ReviewlabError(result["fault"], "Check the test command and what it needs installed.")
    return faults


def _name_task(task: RepositoryTask, error: ReviewlabError) -> ReviewlabError:
    is_named = f"task {task.id} " in error.cause
    return error if is_named else ReviewlabError(f"task {task.id} cannot be played: {error.cause}", error.remedy)


def _run_solution(runner: TaskRunner, task: RepositoryTask) -> dict[str, Any]:
    if not (verdict := runner.grade(task, task.solution)).solved:
        return {"fault": f"the solution of task {task.id} fails: {verdict.reason}"}
    project = runner.load(task)
    run = project.run_tests(project.with_tests(project.buggy), list(task.fail_to_pass))
    passing = [id_ for id_ in task.fail_to_pass if has_passed(run.results.get(id_))]
    return {"fault": passing and f"the buggy code of task {task.id} passes {abridge(passing)}"}


def _fits_named_files(task: RepositoryTask, repository: Repository) -> bool:
    """Tries the patches on the few files that they name. Imported tasks each have a commit, too slow to read whole."""
    patches = list(filter(None, [task.bug_patch, task.solution, task.test_patch]))
    files = {}
    for path in {path for patch in patches for path in _OLD_PATH.findall(patch)}:
        if found := repository.read_object(f"{task.commit}:{path}", limit=sys.maxsize):
            files[path] = File(found[0])
    try:
        for patch in patches:
            files = apply_patch(files, patch)
    except BadPatch:
        return False
    return True
