"""An agent's workspace, with the actions that change it or run in it. None of them touches a hidden test."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from reviewlab.builds import TestRun
from reviewlab.core.case import RepositoryTask
from reviewlab.core.diff import parse_diff
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import encode_path, one_line
from reviewlab.envs.debug.models import DebugAction
from reviewlab.envs.debug.repository.editing import Editor
from reviewlab.envs.debug.repository.feedback import Outcome, clip, describe_command, describe_tests
from reviewlab.envs.debug.repository.selection import narrow_run, normalize_names, widen_choice
from reviewlab.envs.environment import BadActionError
from reviewlab.evals.tasks.runner import TaskRunner
from reviewlab.evals.tasks.workspace import Workspace

RUN_SECONDS = 120

_MAX_DIFF = 20_000


class WorkspaceTools:
    """`failing` are the visible tests that fail at the start. `diff` is exact, and `shown_diff` masked and bounded."""

    def __init__(self, task: RepositoryTask, runner: TaskRunner) -> None:
        self._task, self._runner = task, runner
        self.failing = list(task.visible_tests)
        self.diff = self.shown_diff = ""
        self.changed: list[str] = []
        self._workspace: Workspace | None = runner.open(task)
        self._editor = Editor()
        self._runs: dict[tuple[str, ...], TestRun] = {}  # since the last edit or command

    @property
    def workspace(self) -> Workspace:
        """The agent's files. After the episode they are laid out again, until `close`."""
        if self._workspace is None:
            self._workspace = self._runner.open(self._task)
            if self.diff:
                self._workspace.apply(self.diff)
        return self._workspace

    def close(self) -> None:
        workspace, self._workspace = self._workspace, None
        if workspace:
            workspace.close()

    def edit(self, action: DebugAction) -> Outcome:
        with _blame_action():
            outcome = self._editor.edit(self.workspace, action)
        self._runs.clear()
        self._note_changes()
        return outcome

    def run(self, command: str) -> Outcome:
        self._runs.clear()
        with _blame_action():
            run = self.workspace.run(command, seconds=RUN_SECONDS)
        self._note_changes()
        return describe_command(replace(run, output=self._hide_root(run.output)), RUN_SECONDS)

    def run_tests(self, only: Sequence[str]) -> TestRun:
        """Runs these tests, or else all that the workspace has."""
        if (key := tuple(only)) not in self._runs:
            with _blame_action():
                run = self.workspace.test(only or None)
            self._runs[key] = replace(run, output_tail=self._hide_root(run.output_tail))
            self._note_changes()
        return self._runs[key]

    def test(self, names: Sequence[str]) -> Outcome:
        names = normalize_names(names, files := self.workspace.files())
        run = self.run_tests(widen_choice(names, files, self.failing))
        outcome = describe_tests(narrow_run(run, names) if names else run, self.failing, in_full=bool(names))
        return replace(outcome, feedback=f"{outcome.feedback} Only fix and submit run the hidden tests.")

    def _hide_root(self, output: str) -> str:
        """Makes paths relative, as actions take them. The root also differs in each episode."""
        root = str(self.workspace.root)
        return output.replace(f"{root}/", "").replace(root, ".")

    def _note_changes(self) -> None:
        if (diff := self.workspace.diff()) != self.diff:
            self.diff, self.shown_diff = diff, clip(diff, _MAX_DIFF)
            self.changed = [one_line(file.path) for file in parse_diff(encode_path(diff))] if diff else []


@contextmanager
def _blame_action() -> Iterator[None]:
    """Turns the workspace's errors into refusals, so that no command or path of an agent's can stop a training run.

    A fault of the machine's still shows, since grading raises.
    """
    try:
        yield
    except ReviewlabError as error:
        raise BadActionError(error.cause, error.remedy) from error
