"""Turns instances into repository tasks, and keeps those that work here."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from reviewlab.core.case import RepositoryTask
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import abridge
from reviewlab.evals.cases.files import to_record
from reviewlab.evals.cases.importers.sources import ImportSummary
from reviewlab.evals.cases.task_validation import parse_repository_task
from reviewlab.evals.cases.validation import check_commit, validate_as
from reviewlab.evals.swebench.exporting import OWN_KEYS, make_base
from reviewlab.evals.swebench.patches import normalise_patch
from reviewlab.evals.swebench.records import Instance, parse_instance, read_records
from reviewlab.evals.swebench.verifying import verify_tests
from reviewlab.evals.tasks.batches import run_batch
from reviewlab.evals.tasks.grading import SolutionFails
from reviewlab.evals.tasks.hiding import choose_hidden
from reviewlab.evals.tasks.patches import apply_patch, make_patch
from reviewlab.evals.tasks.runner import TaskRunner
from reviewlab.evals.tasks.snapshots import Snapshot, read_commit, read_text
from reviewlab.evals.tasks.splitting import split_tasks
from reviewlab.git.overlay import PatchError, open_overlay
from reviewlab.git.repository import Repository
from reviewlab.runtime.jsonl import write_objects

# SWE-smith's OWNER__NAME.COMMIT.KIND__HASH. Its `repo` and `base_commit` are those of a copy with another history.
_SMITH_ID = re.compile(r"([\w.-]+?)__([\w.-]+)\.([0-9a-f]{8})\.(\w+?)(?:__\w+|_\d+)?")


def import_instances(
    source: Path, runner: TaskRunner, summary: ImportSummary, workers: int | None = None, most: int | None = None
) -> Iterator[RepositoryTask]:
    """The first `most` instances, less those that `summary` lists with their reasons."""
    names: dict[str, None] = {}

    def read(summary: ImportSummary) -> Iterator[Instance]:
        names.clear()
        for place, record in read_records(source):
            if len(names) == most:
                return
            try:
                if (instance := parse_instance(record)).instance_id in names:
                    raise ReviewlabError("an earlier instance has its id")
            except ReviewlabError as error:
                summary.omit("instance", error.cause, place)
            else:
                names[instance.instance_id] = None
                yield instance

    # The whole file is read first, so that a damaged line is not found after hours of tests.
    for instance in read(summary):
        if not (runner.test_command or instance.reviewlab.get("test_command")):
            remedy = "Give --test-command, such as 'path/to/venv/bin/python -m pytest'."
            raise ReviewlabError(f"{source} does not say how to run the tests", remedy)
    ids, job, key = list(names), partial(_import_one, runner), (runner, source.resolve())
    results = run_batch(job, read(ImportSummary()), len(ids), key=key, verb="Checked", workers=workers)
    for id_, result in zip(ids, results, strict=True):
        with summary.row("instance", id_):
            if isinstance(result, ReviewlabError):
                raise result
            if "left_out" in result:
                raise ReviewlabError(result["left_out"])
            for reason, tests in result["dropped"].items():
                for test in tests:
                    summary.omit("test", reason, f"{test} of {id_}")
            yield parse_repository_task(result["task"])


def write_imported(path: Path, tasks: list[RepositoryTask]) -> int:
    """Keeps the splits that an export carried, unless a task has none."""
    tasks = tasks if all(task.split for task in tasks) else split_tasks(tasks)
    return write_objects(path, (to_record(task) | {"origin": {"format": "swe-bench"}} for task in tasks))


def _import_one(runner: TaskRunner, instance: Instance) -> dict[str, Any]:
    task = _restore(instance, runner) or _convert(instance, runner)
    verified = verify_tests(runner.load(task))
    if isinstance(verified, str) and not (task.test_patch or task.bug_patch):
        # With another id than SWE-smith's, only a run can tell that the patch makes the bug.
        turned = _turn_around(task, runner.load(task).buggy)
        if not isinstance(again := verify_tests(runner.load(turned)), str):
            task, verified = turned, again
    if isinstance(verified, str):
        return {"left_out": verified}
    task = replace(task, fail_to_pass=verified.fail_to_pass, pass_to_pass=verified.pass_to_pass)
    task = runner.load(replace(task, hidden_tests=_choose_hidden(task, instance, runner))).pin()
    record = to_record(parse_repository_task(to_record(task)))
    try:
        verdict = runner.grade(task, task.solution)
    except SolutionFails as error:
        return {"left_out": f"with its patch, {abridge(error.failed, 1)} passed once, but not when it was graded"}
    if not verdict.solved:
        return {"left_out": f"its own patch is not graded as a fix: {verdict.reason}"}
    return {"task": record, "dropped": verified.dropped}


def _start_task(instance: Instance, runner: TaskRunner, commit: str) -> RepositoryTask:
    check_commit(commit, "base_commit")
    command = runner.test_command or str(instance.reviewlab["test_command"])
    return RepositoryTask(
        instance.instance_id, instance.repo, commit, command, instance.patch, instance.FAIL_TO_PASS,
        instance.PASS_TO_PASS, description=instance.problem_statement,
    )  # fmt: skip


def _restore(instance: Instance, runner: TaskRunner) -> RepositoryTask | None:
    """The task that was exported, if its commit is here and the instance still describes it."""
    if not instance.reviewlab:
        return None
    with suppress(ReviewlabError):
        record = to_record(_start_task(instance, runner, instance.environment_setup_commit))
        own = {key: value for key, value in instance.reviewlab.items() if key in (*OWN_KEYS, "solution")}
        project = runner.load(task := parse_repository_task(record | own))
        with open_overlay(Repository.containing(project.clone)) as overlay:
            base = make_base(project, overlay)
        if all(getattr(instance, key) == value for key, value in base.items()):
            return task
    return None


def _convert(instance: Instance, runner: TaskRunner) -> RepositoryTask:
    smith = None if instance.test_patch or instance.reviewlab else _SMITH_ID.fullmatch(instance.instance_id)
    if not (smith or instance.base_commit):
        raise ReviewlabError("the key 'base_commit' is missing")
    task = _start_task(instance, runner, smith[3] if smith else instance.base_commit)
    try:
        clone = runner.find_clone(task)
    except ReviewlabError as error:
        raise ReviewlabError(f"no clone has its commit of {instance.repo}") from error
    commit = Repository.containing(clone).commit_id(task.commit) or task.commit
    files = read_commit(clone, commit)

    def normalise(key: str, tree: Snapshot) -> str:
        try:
            return getattr(instance, key) and normalise_patch(clone, commit, tree, getattr(instance, key))
        except PatchError as error:
            raise ReviewlabError(f"its '{key}' does not apply: {error.cause}") from error

    if not (patch := normalise("patch", files)):
        raise ReviewlabError("its 'patch' changes nothing")
    if smith:
        repo = f"{smith[1]}/{smith[2]}"
        return _turn_around(replace(task, repo=repo, commit=commit, solution=patch, bug_kind=smith[4]), files)
    kept = ("hidden_tests", "split", "bug_kind", "environment")
    own = {key: value for key, value in instance.reviewlab.items() if key in kept}
    record = vars(task) | own | {"commit": commit, "solution": patch, "test_patch": normalise("test_patch", files)}
    return validate_as(RepositoryTask, record)


def _turn_around(task: RepositoryTask, files: Snapshot) -> RepositoryTask:
    """The task whose bug is this one's `solution`."""
    return replace(task, bug_patch=task.solution, solution=make_patch(apply_patch(files, task.solution), files))


def _choose_hidden(task: RepositoryTask, instance: Instance, runner: TaskRunner) -> tuple[str, ...]:
    """SWE-bench tells an agent of no test. With no `test_patch`, some are hidden as in the tasks that we make."""
    if "hidden_tests" in instance.reviewlab:
        return tuple(test for test in task.hidden_tests if test in task.fail_to_pass)
    if task.test_patch:
        return task.fail_to_pass
    return choose_hidden(task.fail_to_pass, partial(read_text, runner.load(task).buggy))
