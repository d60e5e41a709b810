"""The rules and state of an episode on a repository task."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from reviewlab.core.case import RepositoryTask
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import abridge
from reviewlab.envs.debug.models import (
    HIDDEN_FAILURE,
    MAX_ATTEMPTS,
    ActionType,
    DebugAction,
    DebugObservation,
    DebugState,
    RepositoryTestResult,
)
from reviewlab.envs.debug.repository import browsing
from reviewlab.envs.debug.repository.editing import EDIT_FIELDS, has_edit
from reviewlab.envs.debug.repository.feedback import Outcome, describe_tests, list_failed
from reviewlab.envs.debug.repository.tools import WorkspaceTools
from reviewlab.envs.debug.task_set import PreparedRepositoryTask
from reviewlab.envs.environment import BadActionError, Step, UngradedError, read_action
from reviewlab.evals.tasks.grading import Verdict
from reviewlab.evals.tasks.runner import TaskRunner
from reviewlab.evals.tasks.snapshots import KEPT_COMMITS
from reviewlab.evals.tasks.workspace import Workspace

MAX_STEPS = 100

# Rewards are counted in tenths, so that sums are exact. A change here needs a new environment version.
_UNIT = 10
_FIXED, _FAILED_ATTEMPT = 10, -2

_MAX_LISTED = 50

_FIELDS: dict[ActionType, tuple[str, ...]] = {
    "view": ("path", "line", "end_line"),
    "search": ("text", "path"),
    "edit": EDIT_FIELDS,
    "run": ("command",),
    "analyze": (),
    "test": ("tests",),
    "fix": EDIT_FIELDS,
    "submit": EDIT_FIELDS,
}


def warm_up(tasks: Sequence[PreparedRepositoryTask], *, no_sandbox: bool) -> None:
    """Tries the sandbox, and reads the tasks' commits if all will stay in memory, so that no reset waits for that."""
    for prepared in tasks if len(tasks) <= KEPT_COMMITS else tasks[:1]:
        with suppress(ReviewlabError):  # A reset raises it, and the other tasks can still be played.
            project = replace(prepared.runner, no_sandbox=no_sandbox).load(prepared.task)
            _ = project.sandbox, project.buggy


class RepositoryEpisode:
    """One episode, with a workspace that is deleted when it ends.

    Until then, nothing of a grading is shown but whether it passed. The agent's code runs there beside the hidden
    tests, and could spell them out in which tests fail.
    """

    def __init__(self, task: RepositoryTask, runner: TaskRunner) -> None:
        self._task, self._runner = task, runner
        _ = runner.load(task).sandbox  # raises now if there is none, before an agent has spent anything
        self._tools = WorkspaceTools(task, runner)
        self._verdicts: dict[str, Verdict] = {}  # by patch
        self._points = {"fix": 0, "failed_attempts": 0}
        self._actions: list[ActionType] = []
        self._steps = self._attempts = 0
        self.done = False

    @property
    def workspace(self) -> Workspace:
        return self._tools.workspace

    def close(self) -> None:
        self._tools.close()

    def start(self) -> DebugObservation:
        advice = "Find the bug, edit the code, and submit. Hidden tests must pass too, and edits to tests are undone."
        return self._observe(Outcome(advice, browsing.view(self.workspace, browsing.ROOT).text))

    def step(self, sent: BaseModel | Mapping[str, Any]) -> Step[DebugObservation]:
        before, rejection = self._total, None
        try:
            outcome = self._apply(read_action(DebugAction, sent))
        except BadActionError as error:
            outcome, rejection = Outcome("The action was refused."), str(error)
        truncated = not self.done and self._steps + 1 >= MAX_STEPS
        if truncated:
            outcome = Outcome(f"That was the last step, so the changes were submitted. {self._submit().feedback}")
        self._steps += 1

        info: dict[str, Any] = {"invalid": rejection is not None}
        if self.done:
            self.close()
            breakdown = {name: points / _UNIT for name, points in self._points.items()}
            info.update(score=self._total / _UNIT, solved=self._solved, breakdown=breakdown, truncated=truncated)
        return Step(self._observe(outcome, rejection), (self._total - before) / _UNIT, self.done, info)

    def state(self) -> DebugState:
        return DebugState(
            task_id=self._task.id,
            kind="repository",
            current_step=self._steps,
            max_steps=MAX_STEPS,
            attempts_used=self._attempts,
            max_attempts=MAX_ATTEMPTS,
            done=self.done,
            total_reward=self._total / _UNIT,
            solved=self._solved,
            actions_taken=self._actions,
            changed_files=self._tools.changed,
            diff=self._tools.diff,
        )

    @property
    def _total(self) -> int:
        return sum(self._points.values())

    @property
    def _solved(self) -> bool:
        return self._tools.diff in self._verdicts and self._verdicts[self._tools.diff].solved

    def _apply(self, action: DebugAction) -> Outcome:
        _check_fields(action)
        if action.action_type == "fix" and self._attempts >= MAX_ATTEMPTS:
            raise BadActionError("no attempt is left", "Use test, and then submit.")
        match action.action_type:
            case "view":
                page = browsing.view(self.workspace, action.path, action.line, action.end_line)
                outcome = Outcome(page.title, page.text)
            case "search":
                page = browsing.search(self.workspace, _require(action, "text"), action.path)
                outcome = Outcome(page.title, page.text)
            case "edit":
                outcome = self._tools.edit(action)
            case "run":
                outcome = self._tools.run(_require(action, "command"))
            case "analyze":
                outcome = describe_tests(self._tools.run_tests(self._tools.failing), self._tools.failing, in_full=True)
            case "test":
                outcome = self._tools.test(action.tests or ())
            case "fix" | "submit":
                syntax_errors = self._tools.edit(action).errors if has_edit(action) else []
                outcome = self._fix() if action.action_type == "fix" else self._submit()
                outcome.errors[:0] = syntax_errors
        self._actions.append(action.action_type)
        return outcome

    def _fix(self) -> Outcome:
        if (verdict := self._grade()).solved:
            self._attempts += 1
            return Outcome("Every required test passes, the hidden ones too. Submit to finish.")
        try:
            outcome = self._explain_failure(verdict)
        except BadActionError as error:  # the attempt is spent all the same
            outcome = Outcome("The visible tests could not be run.", errors=[str(error)])
        self._attempts += 1
        self._points["failed_attempts"] += _FAILED_ATTEMPT
        last = " No attempt is left." * (self._attempts >= MAX_ATTEMPTS)
        return replace(outcome, feedback=f"The fix failed. {outcome.feedback}{self._note_put_back(verdict)}{last}")

    def _explain_failure(self, verdict: Verdict) -> Outcome:
        """Looks for a visible reason, first among the tests that failed at the start."""
        required = [*self._tools.failing, *self._task.pass_to_pass, *self._task.also_required]
        for only in (self._tools.failing, ()):
            if (failed := list_failed(run := self._tools.run_tests(only), required)) or run.problem:
                return describe_tests(run, [*self._tools.failing, *failed])
        outcome = describe_tests(run, self._tools.failing)
        # The visible tests may pass here only through changes that were put back.
        if verdict.restored and set(verdict.failed).isdisjoint(self._task.hidden_tests):
            return outcome
        return replace(outcome, errors=[HIDDEN_FAILURE], output="", hidden_test_fails=True)

    def _submit(self) -> Outcome:
        verdict = self._grade()
        self.done = True
        if verdict.solved:
            self._points["fix"] = _FIXED
            return Outcome("The submitted changes pass every required test.")
        outcome = Outcome(f"The submitted changes do not fix the bug.{self._note_put_back(verdict)}")
        failed = set(verdict.failed)
        if visible := [test for test in self._tools.failing[:_MAX_LISTED] if test in failed]:
            outcome.test_results = [RepositoryTestResult(test=test, passed=False, message="") for test in visible]
            outcome.errors = [f"{abridge(visible)} failed."]
        elif failed and failed.issubset(self._task.hidden_tests):
            outcome.errors, outcome.hidden_test_fails = [HIDDEN_FAILURE], True
        elif not failed.isdisjoint(self._task.pass_to_pass):
            outcome.errors = ["A test that passed before now fails."]
        elif not failed.isdisjoint(self._task.also_required):
            outcome.errors = ["Another required test fails."]
        return outcome

    def _grade(self) -> Verdict:
        if self._tools.diff not in self._verdicts:
            try:
                self._verdicts[self._tools.diff] = self._runner.grade(self._task, self._tools.diff)
            except ReviewlabError as error:
                remedy = "To see why, run `reviewlab cases validate --run` on its file."
                raise UngradedError(f"the task {self._task.id} cannot be graded on this machine", remedy) from error
        return self._verdicts[self._tools.diff]

    def _note_put_back(self, verdict: Verdict) -> str:
        restored = set(verdict.restored)
        if paths := [path for path in self._tools.changed if path in restored]:
            return f" Changes to tests and their configuration are not graded: {abridge(paths)}."
        return ""

    def _observe(self, outcome: Outcome, error: str | None = None) -> DebugObservation:
        task = self._task
        actions = [name for name in _FIELDS if name != "fix" or self._attempts < MAX_ATTEMPTS]
        return DebugObservation(
            **vars(outcome),
            task_id=task.id,
            kind="repository",
            description=task.description,
            repo=task.repo,
            test_command=self._runner.test_command or task.test_command,
            failing_tests=self._tools.failing[:_MAX_LISTED],
            changed_files=self._tools.changed[:_MAX_LISTED],
            diff=self._tools.shown_diff,
            solved=self._solved,
            attempts_left=MAX_ATTEMPTS - self._attempts,
            steps_left=MAX_STEPS - self._steps,
            available_actions=[] if self.done else actions,
            error=error,
            **_NO_FUNCTION,
        )


_NO_FUNCTION: dict[str, Any] = {"visible_tests": [], "results": []}
_NO_FUNCTION |= dict.fromkeys(("entry_point", "buggy_code", "current_code", "expected_output"), "")


def _check_fields(action: DebugAction) -> None:
    """Refuses a field that would be ignored. An empty one is let through, since models fill in every field."""
    own = _FIELDS[action.action_type]
    if stray := [name for name, value in action if value and name not in ("action_type", *own)]:
        remedy = f"It takes {', '.join(own)}." if own else "Send it alone."
        raise BadActionError(f"{action.action_type} takes no {stray[0]}", remedy)
    if any("\0" in text for text in (action.command or "", *(action.tests or ()))):
        raise BadActionError("a command or a test's name cannot hold a NUL")
    if any(not test or test.startswith("-") for test in action.tests or ()):
        raise BadActionError("tests takes the names of tests or of their files", "For options, use run.")


def _require(action: DebugAction, name: str) -> str:
    if not (value := getattr(action, name)):
        raise BadActionError(f"{action.action_type} needs {name}")
    return str(value)
