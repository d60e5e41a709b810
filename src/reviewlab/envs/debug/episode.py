"""The rules of one episode."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, get_args

from pydantic import BaseModel

from reviewlab.envs.actions import BadActionError, read_action
from reviewlab.envs.debug import rewards
from reviewlab.envs.debug.feedback import TestFeedback, expected_output
from reviewlab.envs.debug.models import ActionType, DebugAction, DebugObservation, DebugState, VisibleTest
from reviewlab.envs.debug.test_split import TestSplit, all_pass
from reviewlab.envs.environment import Step
from reviewlab.sandbox.warm import CallResult, ForkServers

MAX_ATTEMPTS = 5
MAX_STEPS = 30

_ACTIONS = list(get_args(ActionType))
_HIDDEN_FAILURE = "At least one hidden test fails."


class DebugEpisode:
    def __init__(self, exam: TestSplit, servers: ForkServers) -> None:
        self._exam, self._servers = exam, servers
        self._expected_output = expected_output(exam)
        # Copies, so that an agent in this process cannot edit the tests through its observation.
        self._visible = [VisibleTest(args=each.args, expected=each.expected) for each in deepcopy(exam.visible)]
        self._code = exam.task.buggy_code
        self._passing_code: str | None = None
        self._points = {"analysis": 0, "fix": 0, "failed_attempts": 0, "unfixed_submission": 0}
        self._actions: list[ActionType] = []
        self._steps = self._attempts = 0
        self.done = False

    def start(self) -> DebugObservation:
        return self._observe(
            f"Find the bug, and send the whole mended program with fix. You have {MAX_ATTEMPTS} attempts."
        )

    def step(self, sent: BaseModel | Mapping[str, Any]) -> Step[DebugObservation]:
        before = self._total
        report, refusal = None, None
        try:
            feedback, report = self._carry_out(_checked(sent))
        except BadActionError as error:
            feedback, refusal = "The action was refused.", str(error)
        self._steps += 1
        truncated = not self.done and self._steps >= MAX_STEPS
        if truncated:  # Otherwise stalling would be the cheapest way to give up.
            verdict, report = self._submit()
            feedback = f"That was the last step, so the code was submitted. {verdict}"

        info: dict[str, Any] = {"invalid": refusal is not None}
        if self.done:
            breakdown = {name: points / rewards.UNIT for name, points in self._points.items()}
            info.update(score=self._total / rewards.UNIT, solved=self._solved, breakdown=breakdown, truncated=truncated)
        return Step(self._observe(feedback, report, refusal), (self._total - before) / rewards.UNIT, self.done, info)

    def state(self) -> DebugState:
        return DebugState(
            task_id=self._exam.task.id,
            current_step=self._steps,
            max_steps=MAX_STEPS,
            attempts_used=self._attempts,
            max_attempts=MAX_ATTEMPTS,
            done=self.done,
            total_reward=self._total / rewards.UNIT,
            solved=self._solved,
            actions_taken=self._actions,
            current_code=self._code,
        )

    @property
    def _total(self) -> int:
        return sum(self._points.values())

    @property
    def _solved(self) -> bool:
        return self._code == self._passing_code

    def _carry_out(self, action: DebugAction) -> tuple[str, TestFeedback | None]:
        self._code = action.code or self._code
        self._actions.append(action.action_type)
        moves = {"analyze": self._analyze, "fix": self._fix, "test": self._test, "submit": self._submit}
        return moves[action.action_type]()

    def _analyze(self) -> tuple[str, TestFeedback]:
        _, report = self._run_visible(variables=True)
        self._points["analysis"] = rewards.ANALYSIS
        return report.analysis, report

    def _test(self) -> tuple[str, TestFeedback]:
        _, report = self._run_visible()
        return f"{report.summary} Only fix and submit run the hidden tests.", report

    def _fix(self) -> tuple[str, TestFeedback]:
        calls, report = self._run_all()
        self._attempts += 1
        self.done = self._attempts >= MAX_ATTEMPTS
        if self._solved:
            return "Every test passes, the hidden ones too." + ("" if self.done else " Submit to finish."), report
        self._points["failed_attempts"] += rewards.failed_attempt(calls)
        return f"The fix failed. {report.summary}" + (" No attempt is left." if self.done else ""), report

    def _submit(self) -> tuple[str, TestFeedback | None]:
        report = None if self._solved else self._run_all()[1]
        self.done = True
        if self._solved:
            return "The submitted code passes every test.", report
        self._points["unfixed_submission"] = rewards.UNFIXED
        return "The submitted code is not fixed.", report

    def _run_visible(self, *, variables: bool = False) -> tuple[list[CallResult], TestFeedback]:
        calls = self._exam.run_visible(self._code, self._servers, variables=variables)
        return calls, TestFeedback(self._exam, self._code, calls)

    def _run_all(self) -> tuple[list[CallResult], TestFeedback]:
        calls, report = self._run_visible()
        if all_pass(calls, self._exam.visible) and not self._solved:
            if self._exam.is_passed_by(self._code, self._servers):
                self._passing_code, self._points["fix"] = self._code, rewards.FIXED
            else:
                report.errors.append(_HIDDEN_FAILURE)
        return calls, report

    def _observe(self, feedback: str, report: TestFeedback | None = None, error: str | None = None) -> DebugObservation:
        task = self._exam.task
        return DebugObservation(
            task_id=task.id,
            description=task.description,
            entry_point=task.entry_point,
            buggy_code=task.buggy_code,
            current_code=self._code,
            expected_output=self._expected_output,
            visible_tests=self._visible,
            results=report.results if report else [],
            errors=report.errors if report else [],
            feedback=feedback,
            solved=self._solved,
            attempts_left=MAX_ATTEMPTS - self._attempts,
            steps_left=MAX_STEPS - self._steps,
            available_actions=[] if self.done else _ACTIONS,
            error=error,
        )


def _checked(sent: BaseModel | Mapping[str, Any]) -> DebugAction:
    action = read_action(DebugAction, sent)
    if action.action_type == "fix" and not action.code:
        raise BadActionError("fix needs code", "Send the whole mended program.")
    return action
