"""Puts a fix to the project's tests. Each verdict is kept on disk until the run ends, so that a run can resume."""

import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from reviewlab import __version__
from reviewlab.builds import TestOutcome, TestRun
from reviewlab.engine.prove.request import RunRequest
from reviewlab.evals.cases.twins.trial import Baseline, CommitTester
from reviewlab.evals.mining.log import Footprint, LogEntry
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree
from reviewlab.runtime.atomic import write_atomically
from reviewlab.runtime.folders import cache_folder

_MAX_SUSPECTS = 3
_MAX_RERUN = 10


class Verification(NamedTuple):
    """With no `doubt`, a test fails before the fix and passes with it. That test began to fail at the `culprit`."""

    doubt: str = ""
    culprit: str | None = None


class FixVerifier:
    """Refuses at once where there is no sandbox."""

    def __init__(self, repository: Repository, request: RunRequest, config: Path | None) -> None:
        self._repository, self._trial = repository, CommitTester(repository, request, config, by_exit_code=True)
        recipe = repr([__version__, repository.root, request.test_command])
        self._folder = cache_folder() / "history" / sha256(recipe.encode()).hexdigest()[:32]

    def verdict(self, fix: Footprint, suspects: Callable[[], Sequence[LogEntry]]) -> Verification:
        path = self._folder / f"{fix.entry.id}.json"
        with suppress(OSError, ValueError, TypeError):
            kept = Verification(**json.loads(path.read_bytes()))
            self._trial.has_worked = True
            return kept
        verdict = self._try(fix, suspects)
        # Until the command has been seen to work, its failure says nothing about a commit.
        if self._trial.has_worked:
            write_atomically(path, json.dumps(verdict._asdict()).encode())
        return verdict

    def check_that_tests_ran(self) -> None:
        self._trial.check_that_tests_ran()

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _try(self, fix: Footprint, suspects: Callable[[], Sequence[LogEntry]]) -> Verification:
        only, parent = fix.tests or None, fix.entry.parents[0]
        if not (fixed := self._trial.baseline(fix.entry.id, only)):
            return Verification("its tests do not run")
        broken = fixed.broken(self._run(fixed, "before the fix", parent, only))[:_MAX_RERUN]
        if not (broken := broken and fixed.broken(self._run(fixed, "again", parent, broken))):
            return Verification("no test fails before it and passes with it")
        proven = (each.id for each in suspects()[:_MAX_SUSPECTS] if each.parents and self._broke(each, fixed, broken))
        return Verification(culprit=next(proven, None))

    def _broke(self, suspect: LogEntry, fixed: Baseline, tests: Sequence[str]) -> bool:
        earlier = self._run(fixed, f"before {suspect.id[:8]}", suspect.parents[0], tests)
        passed = [each.id for each in earlier.results.values() if each.outcome is TestOutcome.PASSED]
        return bool(passed and fixed.broken(self._run(fixed, f"at {suspect.id[:8]}", suspect.id, passed)))

    def _run(self, fixed: Baseline, when: str, commit: str, only: Sequence[str] | None) -> TestRun:
        """The fix's tests, on another commit's code."""
        return fixed.runner.run(f"  testing {when}", CommitTree(self._repository, commit), fixed.tree, only)
