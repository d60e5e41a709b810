"""The rules and state of an episode on a small task."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, get_args

from pydantic import BaseModel

from reviewlab.envs.debug.exceptions import format_class
from reviewlab.envs.debug.feedback import TestFeedback, format_tests
from reviewlab.envs.debug.models import (
    HIDDEN_FAILURE,
    MAX_ATTEMPTS,
    ActionType,
    DebugAction,
    DebugObservation,
    DebugState,
    FunctionActionType,
    VisibleResult,
    VisibleTest,
)
from reviewlab.envs.debug.tasks import TestSplit, all_pass
from reviewlab.envs.environment import BadActionError, Step, read_action
from reviewlab.sandbox.warm import CallOutcome, ForkServers

MAX_STEPS = 30

_ACTIONS = list(get_args(FunctionActionType))

# Rewards are counted in tenths, so that sums are exact. A change here needs a new environment version.
_UNIT = 10

_FIXED = 10
_ANALYSIS = 1
_UNFIXED = -10
_WRONG_ANSWER, _RAISED, _DID_NOT_FINISH = -2, -3, -5


def _penalize_attempt(visible: Sequence[VisibleResult]) -> int:
    """Returns a failed fix's penalty. Passing more tests does not lessen it, which would reward hard-coding them."""
    if any(call.outcome.ends_run for call in visible):
        return _DID_NOT_FINISH
    return _RAISED if any(call.outcome is CallOutcome.RAISED and not call.passed for call in visible) else _WRONG_ANSWER


class DebugEpisode:
    """The rules and state of one debugging episode."""

    def __init__(self, test_split: TestSplit, servers: ForkServers) -> None:
        self._test_split, self._servers = test_split, servers
        self._expected_output = format_tests(test_split)
        # Copies, so that an agent in this process cannot edit the tests through its observation.
        self._visible = [
            VisibleTest(args=test.args, expected=test.expected, raises=test.raises and format_class(test.raises))
            for test in deepcopy(test_split.visible)
        ]
        self._code = test_split.task.buggy_code
        self._passing_code: str | None = None
        self._points = {"analysis": 0, "fix": 0, "failed_attempts": 0, "unfixed_submission": 0}
        self._actions: list[ActionType] = []
        self._steps = self._attempts = 0
        self.done = False

    def start(self) -> DebugObservation:
        advice = f"Find the bug, and send the whole fixed program with fix. You have {MAX_ATTEMPTS} attempts."
        return self._observe(advice)

    def step(self, sent: BaseModel | Mapping[str, Any]) -> Step[DebugObservation]:
        before = self._total
        tests, rejection = None, None
        try:
            feedback, tests = self._apply(read_action(DebugAction, sent))
        except BadActionError as error:
            feedback, rejection = "The action was refused.", str(error)
        self._steps += 1
        truncated = not self.done and self._steps >= MAX_STEPS
        if truncated:  # Otherwise stalling would be the cheapest way to give up.
            verdict, tests = self._submit()
            feedback = f"That was the last step, so the code was submitted. {verdict}"

        info: dict[str, Any] = {"invalid": rejection is not None}
        if self.done:
            breakdown = {name: points / _UNIT for name, points in self._points.items()}
            info.update(score=self._total / _UNIT, solved=self._solved, breakdown=breakdown, truncated=truncated)
        return Step(self._observe(feedback, tests, rejection), (self._total - before) / _UNIT, self.done, info)

    def state(self) -> DebugState:
        return DebugState(
            task_id=self._test_split.task.id,
            current_step=self._steps,
            max_steps=MAX_STEPS,
            attempts_used=self._attempts,
            max_attempts=MAX_ATTEMPTS,
            done=self.done,
            total_reward=self._total / _UNIT,
            solved=self._solved,
            actions_taken=self._actions,
            current_code=self._code,
        )

    def close(self) -> None:
        """It holds nothing: the fork servers are the process's."""

    @property
    def _total(self) -> int:
        return sum(self._points.values())

    @property
    def _solved(self) -> bool:
        return self._code == self._passing_code

    def _apply(self, action: DebugAction) -> tuple[str, TestFeedback | None]:
        if action.action_type not in _ACTIONS:
            raise BadActionError(f"{action.action_type} is for repository tasks", f"Use one of: {', '.join(_ACTIONS)}.")
        if others := [name for name, value in action if value is not None and name not in ("action_type", "code")]:
            raise BadActionError(f"{others[0]} is for repository tasks", "Send the whole program as code.")
        if action.action_type == "fix" and not action.code:
            raise BadActionError("fix needs code", "Send the whole fixed program.")
        self._code = action.code or self._code
        self._actions.append(action.action_type)
        if action.action_type == "analyze":
            tests = self._run_visible(variables=True)
            self._points["analysis"] = _ANALYSIS
            return tests.analysis, tests
        if action.action_type == "test":
            tests = self._run_visible()
            return f"{tests.summary} Only fix and submit run the hidden tests.", tests
        return self._fix() if action.action_type == "fix" else self._submit()

    def _fix(self) -> tuple[str, TestFeedback]:
        tests = self._run_all()
        self._attempts += 1
        self.done = self._attempts >= MAX_ATTEMPTS
        if self._solved:
            return "Every test passes, the hidden ones too." + ("" if self.done else " Submit to finish."), tests
        self._points["failed_attempts"] += _penalize_attempt(tests.results)
        return f"The fix failed. {tests.summary}" + (" No attempt is left." if self.done else ""), tests

    def _submit(self) -> tuple[str, TestFeedback | None]:
        tests = None if self._solved else self._run_all()
        self.done = True
        if self._solved:
            return "The submitted code passes every test.", tests
        self._points["unfixed_submission"] = _UNFIXED
        return "The submitted code is not fixed.", tests

    def _run_visible(self, *, variables: bool = False) -> TestFeedback:
        calls = self._test_split.run_visible(self._code, self._servers, variables=variables)
        return TestFeedback(self._test_split, self._code, calls)

    def _run_all(self) -> TestFeedback:
        tests = self._run_visible()
        if all_pass(tests.calls, self._test_split.visible) and not self._solved:
            if self._test_split.is_passed_by(self._code, self._servers):
                self._passing_code, self._points["fix"] = self._code, _FIXED
            else:
                tests.errors.append(HIDDEN_FAILURE)
        return tests

    def _observe(self, feedback: str, tests: TestFeedback | None = None, error: str | None = None) -> DebugObservation:
        task = self._test_split.task
        return DebugObservation(
            task_id=task.id,
            description=task.description,
            entry_point=task.entry_point,
            buggy_code=task.buggy_code,
            current_code=self._code,
            expected_output=self._expected_output,
            visible_tests=self._visible,
            results=tests.results if tests else [],
            errors=tests.errors if tests else [],
            hidden_test_fails=tests is not None and HIDDEN_FAILURE in tests.errors,
            feedback=feedback,
            solved=self._solved,
            attempts_left=MAX_ATTEMPTS - self._attempts,
            steps_left=MAX_STEPS - self._steps,
            available_actions=[] if self.done else _ACTIONS,
            error=error,
        )
