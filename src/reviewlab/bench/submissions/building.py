"""Building and testing the reviewed code with some edits, each time in a new scratch copy."""

import shutil
from dataclasses import dataclass

from reviewlab.bench.submissions.trees import Edits, lay
from reviewlab.builds import BuildSystem, Outcome, TestRun, detect, run_tests, system_for
from reviewlab.cases.crab.entry import Entry
from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox import Sandbox, UntrustedFolder, scratch_folder


@dataclass(frozen=True)
class Workshop:
    """With no `command`, each project's own build system gives one."""

    sandbox: Sandbox
    command: str | None = None


class Builder:
    """The same edits are never built twice."""

    def __init__(self, workshop: Workshop, entry: Entry, reviewed: UntrustedFolder) -> None:
        self._sandbox, self._reviewed = workshop.sandbox, reviewed
        self._runs: list[tuple[Edits, TestRun]] = []
        self._command = workshop.command or _usual_command(entry, reviewed.files())
        self.system: BuildSystem | None = system_for(self._command, reviewed.files())

    def run(self, edits: Edits) -> TestRun:
        if known := next((run for earlier, run in self._runs if earlier == edits), None):
            return known
        with scratch_folder() as scratch:
            shutil.copytree(self._reviewed.path, scratch.project.path, symlinks=True, dirs_exist_ok=True)
            lay(edits, scratch.project)
            self._runs.append((edits, run := run_tests(self._sandbox, scratch, self._command)))
        return run


def passing(run: TestRun) -> set[str]:
    return {id_ for id_, result in run.results.items() if result.outcome is Outcome.PASSED}


def _usual_command(entry: Entry, files: list[str]) -> str:
    if not (systems := detect(files)):
        raise ReviewlabError("the project has no Maven, Gradle or pytest build", "Give one with --test-command.")
    return next((x for x in systems if x.name == entry.metadata.build_system), systems[0]).suggest_command(files)
