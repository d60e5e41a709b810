"""Runs the tests on the commit, or on a broken copy of it, each time in a new folder."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from zlib import crc32

from reviewlab.builds import TestRun, run_tests
from reviewlab.engine.policy import load_settings
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.runner import TestRunner, open_runner
from reviewlab.evals.tasks.restoring import skip_style_checks
from reviewlab.evals.tasks.runner import TaskRunner
from reviewlab.evals.tasks.snapshots import LINK, Snapshot, read_commit, write_files
from reviewlab.runtime.workers.pool import Died
from reviewlab.sandbox.scratch import Scratch

_REMEMBERED_RUNS = 12
_EARLIEST_TIME, _TIMES = 400_000_000, 1 << 30  # from 1982 to 2016: a zip file cannot hold a date before 1980


@dataclass(frozen=True)
class Tester:
    """A commit of the repository named `repo`, and how to test it. Each worker that gets it opens its own sandbox."""

    repo: str
    clone: Path
    commit: str
    test_command: str | None
    config: Path | None
    no_sandbox: bool

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "runner"}

    @property
    def files(self) -> Snapshot:
        return read_commit(self.clone, self.commit)

    @cached_property
    def runner(self) -> TestRunner:
        settings, request = load_settings(None, self.config), RunRequest(self.test_command, self.no_sandbox)
        return open_runner(self.clone, self.files, settings, request)

    @cached_property
    def grader(self) -> TaskRunner:
        return TaskRunner(config=self.config, no_sandbox=self.no_sandbox)

    @cached_property
    def overheads(self) -> deque[float]:
        """The seconds that this worker's latest runs took outside their tests."""
        return deque(maxlen=_REMEMBERED_RUNS)

    def run(
        self,
        files: Snapshot,
        only: Sequence[str] | None = None,
        *,
        seconds: float | None = None,
        cover: Collection[str] = (),
        shows_arguments: bool = False,
    ) -> TestRun:
        """`shows_arguments` asks for pytest's own tracebacks, which are slow to make."""
        runner = self.runner.limited_to(seconds) if seconds else self.runner
        with runner.scratches.take(self.clone) as scratch:
            write_files(skip_style_checks(files), scratch.project)
            env = _share_bytecode(files, scratch) | ({} if shows_arguments else {"PYTEST_ADDOPTS": "--tb=native"})
            return run_tests(runner.sandbox, scratch, runner.command, only, env=env, cover=cover, per_test=bool(cover))


Work = Callable[[Tester], Any]
Job = tuple[Any, Work]  # with a key that comes back beside the result
Pool = Callable[[Iterable[Job]], Iterator[tuple[Any, Any] | Died[Job]]]


def perform(tester: Tester, job: Job) -> tuple[Any, Any]:
    return job[0], job[1](tester)


def _share_bytecode(files: Snapshot, scratch: Scratch) -> dict[str, str]:
    """The variables that let runs share Python's bytecode, whose compiling is half of a short run.

    Python takes a file of the same size and time to be unchanged, so each gets a time that stands for its contents.
    """
    for path, file in files.items():
        if path.endswith(".py") and file.mode != LINK:
            time = _EARLIEST_TIME + crc32(file.data) % _TIMES
            os.utime(scratch.project.path / path, (time, time))
    return {"PYTHONPYCACHEPREFIX": str(scratch.cache / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
