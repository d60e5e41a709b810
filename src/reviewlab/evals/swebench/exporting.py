"""Writes repository tasks as instances. A buggy tree is no commit of the clone, so a git bundle holds one for each."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from time import gmtime, strftime
from typing import Any

from reviewlab.core.case import RepositoryTask
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.evals.cases.files import read_tasks
from reviewlab.evals.swebench.patches import store_tree
from reviewlab.evals.tasks.checking import check_patches
from reviewlab.evals.tasks.patches import apply_patch
from reviewlab.evals.tasks.project import TaskProject
from reviewlab.evals.tasks.runner import TaskRunner
from reviewlab.evals.tasks.snapshots import read_commit
from reviewlab.git.overlay import Overlay, PatchError, open_overlay
from reviewlab.git.repository import Repository
from reviewlab.runtime.cache import digest
from reviewlab.runtime.jsonl import write_json, write_objects
from reviewlab.runtime.outputs import check_output, is_stream, open_output
from reviewlab.runtime.progress import ProgressBar

# What an instance has no key for, and an import needs to give the same task.
OWN_KEYS = ("bug_patch", "test_patch", "hidden_tests", "also_required", "split", "bug_kind", "environment")

_BRANCHES = "refs/heads/tasks/"
_BRANCH_NAME = re.compile(r"(?!.*(\.\.|\.lock$|\.$))\w[\w.+-]{0,199}", re.ASCII)


@dataclass
class Exported:
    """`small` counts the tasks that were left out. There is no `bundle` if the clones have every `base_commit`."""

    instances: int = 0
    small: int = 0
    bundle: Path | None = None
    commits: dict[str, str] = field(default_factory=dict)  # by branch


def export_tasks(source: Path, output: Path, runner: TaskRunner) -> Exported:
    """Writes a JSON list if the name ends in `.json`, as SWE-bench's loader expects, and otherwise JSON Lines."""
    if is_stream(output):
        raise ReviewlabError("instances cannot go to a pipe, since a bundle goes beside them", "Name a file.")
    bundle = Path(str(output).removesuffix(".gz")).with_suffix(".bundle")
    if bundle == output:
        raise ReviewlabError(f"{output} is the name of the bundle", "Name a file such as instances.jsonl.")
    check_output(output, "cases export -t swe-bench")
    check_output(bundle, "cases export -t swe-bench")
    every = list(read_tasks(source))
    if not (tasks := [task for task in every if isinstance(task, RepositoryTask)]):
        raise ReviewlabError(f"{source} holds no repository task", "`reviewlab cases tasks` makes them.")
    check_patches(tasks, runner)

    exported = Exported(len(tasks), len(every) - len(tasks))
    with ExitStack() as cleanup:
        clones = [Repository.containing(root) for root in dict.fromkeys(map(runner.find_clone, tasks))]
        overlay = cleanup.enter_context(open_overlay(*clones))
        instances = list(_make_instances(tasks, runner, overlay, exported))
        if exported.commits:
            _write_bundle(overlay, exported.commits, bundle)
            exported.bundle = bundle
    (write_json if output.suffix == ".json" else write_objects)(output, instances)
    return exported


def make_base(project: TaskProject, overlay: Overlay) -> dict[str, str]:
    """The keys of an instance that describe its trees. `base_commit` has what an agent gets, and no history."""
    task = project.task
    tested = project.with_tests(project.buggy)
    trees = (project.visible, apply_patch(project.visible, project.visible_solution), tested)
    base, with_fix, with_tests = (store_tree(overlay, project.clone, task.commit, files) for files in trees)
    is_upstream = project.visible == read_commit(project.clone, task.commit)
    commit = overlay.commit_id(task.commit) if is_upstream else overlay.commit(base, "Initial commit")
    return {
        "base_commit": commit or task.commit,
        "patch": _keep_or_make_patch(overlay, task.solution, base, with_fix),
        "test_patch": _keep_or_make_patch(overlay, task.test_patch, base, with_tests),
    }


def _keep_or_make_patch(overlay: Overlay, patch: str, old: str, new: str) -> str:
    """Plain git must be able to apply it, and is stricter about line ends and encodings than the grader."""
    with suppress(PatchError, UnicodeError):
        if patch.encode().endswith(b"\n") and overlay.apply(old, patch) == new:
            return patch
    return overlay.diff(old, new)


def _make_instances(
    tasks: list[RepositoryTask], runner: TaskRunner, overlay: Overlay, exported: Exported
) -> Iterator[dict[str, Any]]:
    describe = cache(_describe_commit)
    with ProgressBar(len(tasks)) as progress:
        for done, task in enumerate(tasks, 1):
            project = runner.load(task)
            base, upstream = make_base(project, overlay), describe(project.clone, task.commit)
            if base["base_commit"] != upstream["environment_setup_commit"]:
                exported.commits[task.id if _BRANCH_NAME.fullmatch(task.id) else digest(task.id)] = base["base_commit"]
            keys = [*OWN_KEYS, "test_command", *["solution"] * (base["patch"] != task.solution)]
            yield {
                "instance_id": task.id,
                "repo": task.repo,
                **base,
                "problem_statement": task.description,
                "hints_text": "",
                "FAIL_TO_PASS": json.dumps(task.fail_to_pass),
                "PASS_TO_PASS": json.dumps(task.pass_to_pass),
                **upstream,
                # As text, so that a table of instances has one type in this column.
                "reviewlab": json.dumps({key: getattr(task, key) for key in keys}),
            }
            progress.update(f"Exported {done:,} of {count(len(tasks), 'task')}", done)


def _describe_commit(clone: Path, commit: str) -> dict[str, str]:
    repository = Repository.containing(clone)
    _, full, time = repository.run("rev-list", "-1", "--format=%ct", commit, "--").decode().split()
    version = re.search(r"\d+\.\d+", repository.line("describe", "--tags", "--abbrev=0", full) or "")
    return {
        "created_at": strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(int(time))),
        "version": version[0] if version else full[:8],
        "environment_setup_commit": full,
    }


def _write_bundle(overlay: Overlay, commits: dict[str, str], path: Path) -> None:
    updates = "".join(f"create {_BRANCHES}{branch} {commit}\n" for branch, commit in commits.items())
    overlay.run("update-ref", "--stdin", stdin=updates.encode())
    overlay.run("-c", "pack.threads=1", "bundle", "create", "-q", "tasks.bundle", "--branches")
    with (overlay.root / "tasks.bundle").open("rb") as made, open_output(path) as file:
        shutil.copyfileobj(made, file)
