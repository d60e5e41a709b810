"""Building and testing the reviewed code with some edits, each time in a new scratch copy."""

import shutil
import time
from dataclasses import dataclass, replace

from reviewlab.builds import choose_system, run_tests
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.builds.build import BuildResult, FreshBuild
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.mining.snapshots import SnapshotBuilder, detect_system
from reviewlab.evals.crab.reasons import MiningError
from reviewlab.evals.crab.scoring.trees import Edits, apply_edits, read_file
from reviewlab.runtime.progress import log
from reviewlab.sandbox.runner import Sandbox
from reviewlab.sandbox.scratch import Scratch, scratch_folder
from reviewlab.sandbox.untrusted import UntrustedFolder

_SLOWDOWN, _SPARE_SECONDS = 5, 60


@dataclass(frozen=True)
class BuildConfig:
    """How refinements are built: as in mining, or else by `command`, with what the user has installed."""

    builder: SnapshotBuilder
    command: str | None = None


class Builder:
    """Builds one entry's reviewed code with edits. The same edits are never built twice."""

    def __init__(self, config: BuildConfig, entry: DatasetEntry, reviewed: UntrustedFolder) -> None:
        self._config, self._repo, self._reviewed = config, entry.metadata.repo, reviewed
        self._label = f"{entry.metadata.repo}#{entry.metadata.pr_number}"
        self._built: list[tuple[Edits, BuildResult]] = []
        self._slowest = 0.0
        files = [*reviewed.files(), *entry.whole_diffs_after]  # the revision may bring the first test
        try:
            if config.command:
                self.system = choose_system(config.command, files)
            else:
                self.system = detect_system(files, entry.comments[0].file)
        except MiningError as failure:
            remedy = "Say how to run its tests with --test-command."
            raise ReviewlabError("the project has no Maven, Gradle or pytest build", remedy) from failure

    def build(self, edits: Edits) -> BuildResult:
        """Builds with the author's own edits, and times that."""
        began = time.monotonic()
        tested = self._build("the author's revision", edits, edits, self._open_sandbox())
        self._slowest = max(self._slowest, time.monotonic() - began)
        return tested

    def build_variant(self, name: str, authors: Edits, edits: Edits) -> BuildResult:
        """Builds with other `edits`, under a tighter time limit.

        Dependencies are fetched for `authors`, so `edits` get no network.
        """
        sandbox = self._open_sandbox()
        limit = min(sandbox.options.timeout_seconds, round(_SLOWDOWN * self._slowest) + _SPARE_SECONDS)
        limited = replace(sandbox, options=replace(sandbox.options, timeout_seconds=limit))
        return self._build(name, authors, edits, limited)

    def _open_sandbox(self) -> Sandbox:
        return self._config.builder.sandbox(self.system.name if self.system else "")

    def _build(self, name: str, authors: Edits, edits: Edits, sandbox: Sandbox) -> BuildResult:
        if known := next((tested for earlier, tested in self._built if earlier == edits), None):
            return known
        log(f"  {self._label}: testing {name}")
        with scratch_folder() as scratch:
            shutil.copytree(self._reviewed.path, scratch.project.path, symlinks=True, dirs_exist_ok=True)
            self._built.append((edits, tested := self._test(authors, edits, sandbox, scratch)))
        return tested

    def _test(self, authors: Edits, edits: Edits, sandbox: Sandbox, scratch: Scratch) -> BuildResult:
        if command := self._config.command:
            apply_edits(edits, scratch.project)
            return BuildResult(run_tests(sandbox, scratch, command))
        assert self.system
        apply_edits(authors, scratch.project)
        build = FreshBuild(sandbox, scratch, self.system, self._repo, wrappers=self._config.builder.wrappers)
        build.fetch()
        wanted = {**{path: read_file(self._reviewed, path) for path in authors}, **edits}
        changed = {path: data for path, data in wanted.items() if path not in authors or authors[path] != data}
        apply_edits(changed, scratch.project)
        return build.test()
