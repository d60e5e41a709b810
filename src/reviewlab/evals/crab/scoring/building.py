"""Building and testing the reviewed code with some edits, each time in a new scratch copy."""

import shutil
import time
from dataclasses import dataclass, replace

from reviewlab.builds import BuildSystem, TestOutcome, run_tests, system_for
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.builds import FreshBuild, Tested
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.mining.building import SnapshotBuilder, system_of
from reviewlab.evals.crab.mining.outcomes import MiningError
from reviewlab.evals.crab.scoring.trees import Edits, lay, read
from reviewlab.sandbox import Sandbox, Scratch, UntrustedFolder, scratch_folder

_SLOWDOWN, _SPARE_SECONDS = 5, 60


@dataclass(frozen=True)
class BuildConfig:
    """Projects are built as mining built them, unless there is a `command`, which uses what the user has installed."""

    yard: SnapshotBuilder
    command: str | None = None


class Builder:
    """The same edits are never built twice."""

    def __init__(self, workshop: BuildConfig, entry: DatasetEntry, reviewed: UntrustedFolder) -> None:
        self._workshop, self._repo, self._reviewed = workshop, entry.metadata.repo, reviewed
        self._label = f"{entry.metadata.repo}#{entry.metadata.pr_number}"
        self._built: list[tuple[Edits, Tested]] = []
        self._slowest = 0.0
        files = [*reviewed.files(), *entry.whole_diffs_after]  # the revision may bring the first test
        self.system = system_for(workshop.command, files) if workshop.command else _own_system(entry, files)

    def build(self, edits: Edits) -> Tested:
        """For the author's own edits."""
        began = time.monotonic()
        tested = self._build("the author's revision", edits, edits, self._sandbox())
        self._slowest = max(self._slowest, time.monotonic() - began)
        return tested

    def build_instead(self, name: str, authors: Edits, edits: Edits) -> Tested:
        """Dependencies are fetched for `authors`, so `edits` never meet the network. An endless loop ends early."""
        sandbox = self._sandbox()
        limit = min(sandbox.options.timeout_seconds, round(_SLOWDOWN * self._slowest) + _SPARE_SECONDS)
        hurried = replace(sandbox, options=replace(sandbox.options, timeout_seconds=limit))
        return self._build(name, authors, edits, hurried)

    def _sandbox(self) -> Sandbox:
        return self._workshop.yard.sandbox(self.system.name if self.system else "")

    def _build(self, name: str, authors: Edits, edits: Edits, sandbox: Sandbox) -> Tested:
        if known := next((tested for earlier, tested in self._built if earlier == edits), None):
            return known
        self._workshop.yard.tell(f"  {self._label}: testing {name}")
        with scratch_folder() as scratch:
            shutil.copytree(self._reviewed.path, scratch.project.path, symlinks=True, dirs_exist_ok=True)
            self._built.append((edits, tested := self._test(authors, edits, sandbox, scratch)))
        return tested

    def _test(self, authors: Edits, edits: Edits, sandbox: Sandbox, scratch: Scratch) -> Tested:
        if command := self._workshop.command:
            lay(edits, scratch.project)
            return Tested(run_tests(sandbox, scratch, command))
        assert self.system
        lay(authors, scratch.project)
        build = FreshBuild(sandbox, scratch, self.system, self._repo, wrappers=self._workshop.yard.wrappers)
        build.fetch()
        wanted = {**{path: read(self._reviewed, path) for path in authors}, **edits}
        lay(
            {path: data for path, data in wanted.items() if path not in authors or authors[path] != data},
            scratch.project,
        )
        return build.test()


def passing(tested: Tested) -> set[str]:
    return {id_ for id_, result in tested.run.results.items() if result.outcome is TestOutcome.PASSED}


def _own_system(entry: DatasetEntry, files: list[str]) -> BuildSystem:
    try:
        return system_of(files, entry.comments[0].file)
    except MiningError as failure:
        remedy = "Say how to run its tests with --test-command."
        raise ReviewlabError("the project has no Maven, Gradle or pytest build", remedy) from failure
