"""Runs a project's own tests on its past commits, to verify injected bugs and mined fixes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reviewlab.builds import TestOutcome, TestRun
from reviewlab.builds.javascript.errors import find_compile_errors
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import TextTree
from reviewlab.engine.policy import load_settings
from reviewlab.engine.prove.exit_codes import WHOLE_COMMAND
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.results import has_failed
from reviewlab.engine.prove.runner import TestRunner, explain_inconclusive, hit_a_limit, open_runner
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree
from reviewlab.sandbox.runner import open_sandbox

_MAX_FAILED_BASELINES = 5  # before any has worked; the test command is then taken to be wrong
_SLOWDOWN, _SPARE_SECONDS = 4, 10
_MAX_RERUN = 3


def allow_seconds(baseline: TestRun) -> float:
    """How long the same tests may take on code that might loop for ever."""
    return _SLOWDOWN * baseline.seconds + _SPARE_SECONDS


@dataclass(frozen=True)
class PassingTests:
    """A commit's passing tests. Its `runner` has a short timeout, since many mutants loop for ever."""

    tree: CommitTree
    passing: frozenset[str]
    runner: TestRunner

    def find_killing(self, path: str, text: str) -> list[str]:
        """Some of the tests that passed and fail twice with this text. A hang or a compile error does not count."""
        mutant = TextTree({path: text}, self.tree)
        if not (broken := self.find_broken(self.runner.run("  testing a bug", mutant))):
            return []
        again = self.find_broken(self.runner.run("  checking the failure", mutant, only=broken[:_MAX_RERUN]))
        return [test for test in again if test in broken]

    def find_broken(self, run: TestRun) -> list[str]:
        whole = run.results.get(WHOLE_COMMAND)
        if run.failed_to_compile or hit_a_limit(run) or (whole and whole.outcome is TestOutcome.ERROR):
            return []
        # A loader such as ts-jest fails the test that first imports a module with a type error.
        failed = (id_ for id_, test in run.results.items() if has_failed(test) and not find_compile_errors(test.output))
        return sorted(self.passing.intersection(failed))


class CommitTester:
    """Runs the tests of a repository's commits. Creating one raises if there is no sandbox."""

    def __init__(self, repository: Repository, request: RunRequest, config: Path | None) -> None:
        self._repository, self._request = repository, request
        self._settings = load_settings(None, config)
        self._runner = open_runner(repository.root, CommitTree(repository, "HEAD").blob_ids(), self._settings, request)
        self._failures: list[str] = []
        self.has_worked = False

    def run_baseline(self, commit: str, only: Sequence[str] | None = None) -> PassingTests | None:
        """Runs a commit's tests unchanged. None if they do not run, which is common for old commits."""
        tree = CommitTree(self._repository, commit)
        run = self._runner.run(f"Testing commit {commit[:8]} as it was", tree, only=only)
        passing = frozenset(result.id for result in run.results.values() if result.outcome is TestOutcome.PASSED)
        if passing and not hit_a_limit(run):
            self.has_worked = True
            options = self._settings.sandbox
            limit = min(options.timeout_seconds, allow_seconds(run))
            sandbox = open_sandbox(replace(options, timeout_seconds=limit), no_sandbox=self._request.no_sandbox)
            return PassingTests(tree, passing, replace(self._runner.judging_like(run), sandbox=sandbox))
        self._failures.append(explain_inconclusive(run, f"at commit {commit[:8]}"))
        if len(self._failures) >= _MAX_FAILED_BASELINES:
            self.check_that_tests_ran()
        return None

    def check_that_tests_ran(self) -> None:
        if self._failures and not self.has_worked:
            raise ReviewlabError(self._failures[0])
