"""Verifies a fix with the project's tests, and finds which of SZZ's candidates broke them."""

import shutil
from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviewlab.builds import TestOutcome, TestRun
from reviewlab.core.paths import is_source
from reviewlab.core.project import Project, TextTree
from reviewlab.engine.prove.regressions import revert_test_selection
from reviewlab.evals.cases.commit_tests import CommitTester, PassingTests
from reviewlab.evals.mining.log import CommitStat, LogEntry
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree
from reviewlab.runtime.checkpoint import Journal
from reviewlab.runtime.jsonl import read_json

_MAX_SUSPECTS = 3
_MAX_RERUN = 10


class Verification(NamedTuple):
    """Why the tests do not confirm a fix, if they do not; and else the `culprit` at which a test began to fail."""

    doubt: str = ""
    culprit: str | None = None


class FixVerifier:
    """Checks fixes against the project's tests, and keeps each result in a journal so that a run can resume."""

    def __init__(self, repository: Repository, tester: CommitTester, journal: Journal) -> None:
        self._repository, self.tester, self.journal = repository, tester, journal
        if (folder := journal.path.with_suffix("")).is_dir():  # the first format had a file for each fix
            for path in folder.glob("*.json"):
                journal.append({"fix": path.stem} | read_json(path))
            shutil.rmtree(folder)
        self._known = {record["fix"]: Verification(record["doubt"], record["culprit"]) for _, _, record in journal}

    def verify(self, fix: CommitStat, suspects: Callable[[], Sequence[LogEntry]]) -> Verification:
        if known := self._known.get(fix.entry.id):
            self.tester.has_worked = True
            return known
        result = self._run_tests(fix, suspects)
        # Until the command has been seen to work, its failure says nothing about a commit.
        if self.tester.has_worked:
            self.journal.append({"fix": fix.entry.id} | result._asdict())
        return result

    def _run_tests(self, fix: CommitStat, suspects: Callable[[], Sequence[LogEntry]]) -> Verification:
        only, parent = fix.tests or None, fix.entry.parents[0]
        if not (fixed := self.tester.run_baseline(fix.entry.id, only)):
            return Verification("its tests do not run")
        broken = fixed.find_broken(self._run(fixed, "before the fix", parent, only))[:_MAX_RERUN]
        if not (broken := broken and fixed.find_broken(self._run(fixed, "again", parent, broken))):
            return Verification("no test fails before it and passes with it")
        for suspect in (suspect for suspect in suspects()[:_MAX_SUSPECTS] if suspect.parents):
            earlier = self._run(fixed, f"before {suspect.id[:8]}", suspect.parents[0], broken)
            passed = [result.id for result in earlier.results.values() if result.outcome is TestOutcome.PASSED]
            if passed and fixed.find_broken(self._run(fixed, f"at {suspect.id[:8]}", suspect.id, passed)):
                return Verification(culprit=suspect.id)
        return Verification()

    def _run(self, fixed: PassingTests, when: str, commit: str, only: Sequence[str] | None) -> TestRun:
        """Runs the fix's tests on another commit's code."""
        tree = CommitTree(self._repository, commit)
        # Rust keeps tests inside its source files.
        restored = revert_test_selection(fixed.runner, Project(fixed.tree, tree, tree))
        code = TextTree({path: text for path, text in restored.items() if is_source(path)}, tree)
        return fixed.runner.run(f"  testing {when}", code, fixed.tree, only)
