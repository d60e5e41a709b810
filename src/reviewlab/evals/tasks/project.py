"""A task as this machine can run it: its trees, its test command and its sandbox."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from posixpath import basename

from reviewlab.builds import TestRun, run_tests
from reviewlab.builds.python.environment import (
    PythonEnvironment,
    find_environment,
    find_interpreter,
    is_python,
    strip_runner,
)
from reviewlab.builds.system import to_argv
from reviewlab.core.case import RepositoryTask
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.tasks.hiding import hide_tests
from reviewlab.evals.tasks.installed import SYSTEM_PREFIXES, InstalledCopy, find_copies
from reviewlab.evals.tasks.patches import BadPatch, apply_patch, make_patch
from reviewlab.evals.tasks.snapshots import LINK, File, Snapshot, list_changed, read_commit, read_text, write_files
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.sandbox.runner import Sandbox, open_sandbox
from reviewlab.sandbox.scratch import Scratch, scratch_folder
from reviewlab.sandbox.untrusted import UntrustedFolder


@dataclass(frozen=True)
class TaskProject:
    """`private` are the files and folders, besides the clone, that no command may read."""

    task: RepositoryTask
    clone: Path
    command: str
    options: SandboxOptions
    no_sandbox: bool
    private: tuple[Path, ...]

    @property
    def sandbox(self) -> Sandbox:
        return _open_sandbox(self.options, self.no_sandbox)

    @cached_property
    def buggy(self) -> Snapshot:
        return self.apply_own(read_commit(self.clone, self.task.commit), "bug_patch")

    @cached_property
    def solved(self) -> Snapshot:
        return self.apply_own(self.buggy, "solution")

    @cached_property
    def repaired(self) -> list[str]:
        """The paths that the solution changes."""
        return list_changed(self.buggy, self.solved)

    @cached_property
    def visible(self) -> Snapshot:
        """What an agent gets."""
        return self._hide_tests(_drop_answers(self.buggy, self.solved, self.repaired))

    @cached_property
    def visible_solution(self) -> str:
        """The solution as a patch of what an agent gets. Its own context may be a hidden test in the same file."""
        with suppress(BadPatch):
            apply_patch(self.visible, self.task.solution)
            return self.task.solution
        trees = (self.visible, self._hide_tests(self.solved))
        return make_patch(*({path: tree[path] for path in self.repaired if path in tree} for tree in trees))

    def pin(self) -> RepositoryTask:
        """The task with the clone and environment that it has here, so that it runs alike from any shell."""
        is_named = "/" in self._interpreter and is_python(self._interpreter)
        prefix = self._python.prefix if self._python and not is_named else None
        if prefix and prefix.is_relative_to(self.clone):
            prefix = prefix.relative_to(self.clone)
        environment = str(prefix) if prefix and prefix not in SYSTEM_PREFIXES else None
        return replace(self.task, clone=str(self.clone), environment=environment)

    @property
    def _interpreter(self) -> str:
        return find_interpreter(strip_runner(to_argv(self.command)))

    @property
    def _made_in(self) -> Path | None:
        return self.clone / self.task.environment if self.task.environment else None

    @cached_property
    def _python(self) -> PythonEnvironment | None:
        """The environment that runs the tests, if the bug is in Python."""
        is_needed = any(path.endswith(".py") for path in self.repaired)
        return find_environment(self._interpreter, self.clone, self._made_in) if is_needed else None

    def _hide_tests(self, files: Snapshot) -> Snapshot:
        """A test that `test_patch` will replace stays, since it is not the one that is graded."""
        replaced = list_changed(self.buggy, self.with_tests(self.buggy)) if self.task.test_patch else []
        texts = hide_tests(self.task.hidden_tests, lru_cache(partial(read_text, files)), files, self.task.visible_tests)
        return {**files, **{path: files[path].edited(text) for path, text in texts.items() if path not in replaced}}

    def with_tests(self, files: Snapshot) -> Snapshot:
        """The tree with `test_patch` applied. Where it no longer fits, the files that it changes are put back."""
        with suppress(BadPatch):
            return apply_patch(files, self.task.test_patch)
        tested = self.apply_own(self.buggy, "test_patch")
        changed = set(list_changed(self.buggy, tested))
        kept = {path: file for path, file in files.items() if path not in changed}
        return kept | {path: tested[path] for path in changed & tested.keys()}

    def apply_own(self, files: Snapshot, field: str) -> dict[str, File]:
        """Applies one of the task's own patches. If it does not fit, that is no fault of an agent's."""
        try:
            return apply_patch(files, getattr(self.task, field))
        except BadPatch as error:
            cause = f"the {field} of task {self.task.id}{error.cause.removeprefix('the patch')}"
            raise ReviewlabError(cause, "Make or import the task again.") from error

    @contextmanager
    def lay_out(self, files: Snapshot) -> Iterator[Scratch]:
        """A new scratch folder with these files. It shares no build cache with any other."""
        with scratch_folder(self.clone) as scratch:
            write_files(files, scratch.project)
            yield replace(self._hide_answers(scratch), python=self._made_in)

    def run_tests(self, files: Snapshot, only: list[str] | None = None) -> TestRun:
        with self.lay_out(files) as scratch:
            return run_tests(self.sandbox, scratch, self.command, only, terse=True)

    def _hide_answers(self, scratch: Scratch) -> Scratch:
        copies = [*map(InstalledCopy, self.private), *find_copies(self.buggy, self.repaired, self.clone, self._python)]
        stand_ins, folders, replaced = UntrustedFolder(scratch.path), [], {}
        stand_ins.write("empty", b"")
        for path, own in copies:
            if own and path.is_dir() != (own in self.buggy):
                inside = {name: file for name, file in self.buggy.items() if f"{name}/".startswith(f"{own}/")}
                write_files(
                    {f"stand-ins/{name}": file for name, file in inside.items() if file.mode != LINK}, stand_ins
                )
                replaced[path] = scratch.path / "stand-ins" / own
            elif path.is_dir():
                folders.append(path)
            elif path.is_file():
                replaced[path] = scratch.path / "empty"
        return replace(scratch, private=tuple(folders), replaced=replaced)


def _drop_answers(buggy: Snapshot, solved: Snapshot, repaired: Sequence[str]) -> dict[str, File]:
    """Leaves out committed bytecode of the repaired files, and gives the bug to their committed copies too."""
    files = dict(buggy)
    for path in repaired:
        name, right = basename(path), solved.get(path)
        compiled = re.compile(rf"{re.escape(name.partition('.')[0])}([.$].*)?\.(py[co]|class)")
        for other in buggy:
            if other.endswith(name) and basename(other) == name and right and right.data and buggy[other] == right:
                files[other] = buggy.get(path, right)
            elif other.endswith((".pyc", ".pyo", ".class")) and compiled.fullmatch(basename(other)):
                files.pop(other, None)
    # A test run removes these, which would show as the agent's doing.
    return {path: file for path, file in files.items() if "__pycache__/" not in path}


@lru_cache(maxsize=8)
def _open_sandbox(options: SandboxOptions, no_sandbox: bool) -> Sandbox:
    return open_sandbox(options, no_sandbox=no_sandbox)
