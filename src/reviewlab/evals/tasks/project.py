"""A task as this machine can run it: its trees, its test command and its sandbox."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

from reviewlab.builds import TestRun, run_tests
from reviewlab.core.case import RepositoryTask
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.tasks.hiding import hide_tests
from reviewlab.evals.tasks.patches import BadPatch, apply_patch
from reviewlab.evals.tasks.snapshots import File, Snapshot, read_commit, read_text, write_files
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.sandbox.runner import Sandbox, open_sandbox
from reviewlab.sandbox.scratch import Scratch, scratch_folder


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
    def visible(self) -> Snapshot:
        """What an agent gets."""
        texts = hide_tests(self.task.hidden_tests, lru_cache(partial(read_text, self.buggy)))
        return {**self.buggy, **{path: self.buggy[path].edited(text) for path, text in texts.items()}}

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
            yield replace(scratch)

    def run_tests(self, files: Snapshot, only: list[str] | None = None) -> TestRun:
        with self.lay_out(files) as scratch:
            return run_tests(self.sandbox, scratch, self.command, only, terse=True)


@lru_cache(maxsize=8)
def _open_sandbox(options: SandboxOptions, no_sandbox: bool) -> Sandbox:
    return open_sandbox(options, no_sandbox=no_sandbox)
