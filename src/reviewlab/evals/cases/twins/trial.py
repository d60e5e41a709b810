"""Whether a project's own tests catch an injected bug."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reviewlab.builds import TestOutcome, TestRun
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import TextTree
from reviewlab.engine.policy import settings_in
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.runner import TestRunner, hit_a_limit, open_runner, trouble
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree
from reviewlab.sandbox import open_sandbox

_PATIENCE = 5  # commits whose tests do not run, before any has, until the command is taken to be wrong
_SLOWDOWN, _SPARE_SECONDS = 4, 10
_MAX_RERUN = 3


@dataclass(frozen=True)
class Baseline:
    """A commit's passing tests. Its `runner` gives up early, since many an injected bug is an endless loop."""

    tree: CommitTree
    passing: frozenset[str]
    runner: TestRunner

    def catches(self, path: str, text: str) -> bool:
        """A test must pass without the bug and fail twice with it. A hang or a failure to compile is not a catch."""
        spoiled = TextTree({path: text}, self.tree)
        if not (broken := self.broken(self.runner.run("  testing a bug", spoiled))):
            return False
        return bool(self.broken(self.runner.run("  checking the failure", spoiled, only=broken[:_MAX_RERUN])))

    def broken(self, run: TestRun) -> list[str]:
        if run.failed_to_compile or hit_a_limit(run):
            return []
        failed = (each.id for each in run.results.values() if each.outcome in (TestOutcome.FAILED, TestOutcome.ERROR))
        return sorted(self.passing.intersection(failed))


class CommitTester:
    """Refuses at once where there is no sandbox."""

    def __init__(
        self, repository: Repository, request: RunRequest, config: Path | None, *, by_exit_code: bool = False
    ) -> None:
        self._repository, self._request = repository, request
        self._settings = settings_in(None, config)
        runner = open_runner(repository.root, CommitTree(repository, "HEAD").blob_ids(), self._settings, request)
        self._runner = replace(runner, by_exit_code=by_exit_code)
        self._failures: list[str] = []
        self.has_worked = False

    def baseline(self, commit: str, only: Sequence[str] | None = None) -> Baseline | None:
        """None where the commit's tests do not run, as those of old commits often do not."""
        tree = CommitTree(self._repository, commit)
        run = self._runner.run(f"Testing commit {commit[:8]} as it was", tree, only=only)
        passing = frozenset(each.id for each in run.results.values() if each.outcome is TestOutcome.PASSED)
        if passing and not hit_a_limit(run):
            self.has_worked = True
            return Baseline(tree, passing, self._hurried(run.seconds))
        self._failures.append(trouble(run, f"at commit {commit[:8]}"))
        if len(self._failures) >= _PATIENCE:
            self.check_that_tests_ran()
        return None

    def check_that_tests_ran(self) -> None:
        if self._failures and not self.has_worked:
            raise ReviewlabError(self._failures[0])

    def _hurried(self, seconds: float) -> TestRunner:
        options = self._settings.sandbox
        limit = min(options.timeout_seconds, _SLOWDOWN * seconds + _SPARE_SECONDS)
        sandbox = open_sandbox(replace(options, timeout_seconds=limit), no_sandbox=self._request.no_sandbox)
        return replace(self._runner, sandbox=sandbox)
