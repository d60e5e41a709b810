"""What an agent sends and sees. Nothing here holds the solution or a hidden test."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from reviewlab.sandbox.warm import CallOutcome

ActionType = Literal["analyze", "fix", "test", "submit"]

MAX_CODE = 200_000


class DebugAction(BaseModel, extra="forbid", frozen=True):
    """`analyze` and `test` run the visible tests. `fix` spends an attempt on all of them. `submit` ends the episode."""

    action_type: ActionType
    code: str | None = Field(
        default=None,
        max_length=MAX_CODE,
        description="The whole program, which replaces `current_code`. `fix` needs it; the other actions may have it.",
    )


class VisibleTest(BaseModel, frozen=True):
    """The arguments of one call, and what it must return."""

    args: list[Any]
    expected: Any


class VisibleResult(BaseModel, frozen=True):
    """What came of one visible test."""

    passed: bool
    outcome: CallOutcome
    actual: str | None = Field(description="What the call returned, written as Python and shortened.")
    error: str | None = Field(description="Why it returned nothing, as in `KeyError: 'name'`.")
    line: int | None = Field(description="The line of `current_code` at which it raised or was stopped.")
    output: str = Field(description="The start of what it printed, which is never graded.")


class DebugObservation(BaseModel):
    """The task, and the result of the last action."""

    task_id: str
    description: str
    entry_point: str = Field(description="The function that the tests call.")
    buggy_code: str = Field(description="The program as the episode began with it.")
    current_code: str = Field(description="The code of the latest action that had any.")
    expected_output: str = Field(description="The visible tests, one to a line.")
    visible_tests: list[VisibleTest]
    results: list[VisibleResult] = Field(description="For each visible test, up to one that ended the run.")
    errors: list[str] = Field(description="A line for each failure in the last action's run.")
    feedback: str
    solved: bool = Field(description="Whether `current_code` has been seen to pass the hidden tests.")
    attempts_left: int
    steps_left: int
    available_actions: list[ActionType]
    error: str | None = Field(default=None, description="Why the last action was refused.")


class DebugState(BaseModel):
    """Progress through an episode. `task_id` is null before the first reset."""

    task_id: str | None = None
    current_step: int = 0
    max_steps: int = 0
    attempts_used: int = 0
    max_attempts: int = 0
    done: bool = False
    total_reward: float = 0.0
    solved: bool = False
    actions_taken: list[ActionType] = []
    current_code: str = ""


class DebugTaskInfo(BaseModel):
    """The public metadata of a debugging task. Its kind of bug would be a clue."""

    id: str
    label: str
    split: str
