"""What an agent sends and sees. Nothing here holds the solution or a hidden test."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from reviewlab.sandbox.warm import CallOutcome

FunctionActionType = Literal["analyze", "fix", "test", "submit"]
ActionType = Literal["analyze", "fix", "test", "submit", "view", "search", "edit", "run"]
TaskKind = Literal["function", "repository"]

HIDDEN_FAILURE = "At least one hidden test fails."
MAX_ATTEMPTS = 5
MAX_CODE = 200_000
_MAX_COMMAND = 30_000  # at four bytes each, what fits in one argument of a process
_MAX_PATCH = 2_000_000
_MAX_NAME = 4096


class DebugAction(BaseModel, extra="forbid", frozen=True):
    """`analyze` and `test` run the visible tests. `fix` spends an attempt on all of them. `submit` ends the episode.

    A repository task also has `view`, `search`, `edit` and `run`, and only it takes any field but `code`.
    """

    action_type: ActionType
    code: str | None = Field(
        default=None,
        max_length=MAX_CODE,
        description="The whole program, which replaces `current_code`. In a repository, the whole file at `path`.",
    )
    path: str | None = Field(
        default=None, max_length=_MAX_NAME, description="The file or folder to view, search or edit, from the root."
    )
    line: int | None = Field(default=None, ge=1, description="The first line to view.")
    end_line: int | None = Field(default=None, ge=1, description="The last line to view.")
    text: str | None = Field(default=None, max_length=_MAX_NAME, description="What to search for, as plain text.")
    old_text: str | None = Field(
        default=None, max_length=MAX_CODE, description="What an edit replaces. It must occur exactly once in the file."
    )
    new_text: str | None = Field(default=None, max_length=MAX_CODE, description="What replaces `old_text`.")
    delete: bool | None = Field(default=None, description="Whether an edit deletes the file at `path`.")
    command: str | None = Field(default=None, max_length=_MAX_COMMAND, description="The shell command to run.")
    tests: list[str] | None = Field(
        default=None, max_length=1000, description="The tests or test files for `test`. By default, the visible ones."
    )
    patch: str | None = Field(
        default=None, max_length=_MAX_PATCH, description="A git diff that `edit`, `fix` or `submit` applies first."
    )


class VisibleTest(BaseModel, frozen=True):
    """The arguments of one call, and what it must return or raise."""

    args: list[Any]
    expected: Any
    raises: str | None = Field(default=None, description="The class that it must raise. `expected` is then null.")


class VisibleResult(BaseModel, frozen=True):
    """What came of one visible test."""

    passed: bool
    outcome: CallOutcome
    actual: str | None = Field(description="What the call returned, written as Python and shortened.")
    error: str | None = Field(description="Why it returned nothing, as in `KeyError: 'name'`.")
    line: int | None = Field(description="The line of `current_code` at which it raised or was stopped.")
    output: str = Field(description="The start of what it printed, which is never graded.")


class RepositoryTestResult(BaseModel, frozen=True):
    """What came of one of a repository's visible tests."""

    test: str
    passed: bool
    message: str = Field(description="Why it failed, shortened.")


class DebugObservation(BaseModel):
    """The task, and the result of the last action. The fields of the other `kind` of task are empty."""

    task_id: str
    kind: TaskKind = "function"
    description: str
    entry_point: str = Field(description="The function that the tests call.")
    buggy_code: str = Field(description="The program as the episode began with it.")
    current_code: str = Field(description="The code of the latest action that had any.")
    expected_output: str = Field(description="The visible tests, one to a line.")
    visible_tests: list[VisibleTest]
    results: list[VisibleResult] = Field(description="For each visible test, up to one that ended the run.")
    repo: str = Field(default="", description="The repository's name.")
    test_command: str = Field(default="", description="The command that runs the repository's tests.")
    failing_tests: list[str] = Field(default=[], description="Visible tests that failed when the episode began.")
    output: str = Field(default="", description="What the last action showed. At first, the repository's top folders.")
    exit_code: int | None = Field(default=None, description="That of the last action's command, unless it was stopped.")
    test_results: list[RepositoryTestResult] = Field(
        default=[], description="Of the last action's run: tests that failed, and those of `failing_tests` that passed."
    )
    hidden_test_fails: bool = Field(default=False, description="Whether the last action failed for that reason alone.")
    changed_files: list[str] = []
    diff: str = Field(default="", description="The changes so far. A long one is cut: the state has it whole.")
    errors: list[str] = Field(description="A line for each failure in the last action's run.")
    feedback: str
    solved: bool = Field(description="Whether the code, as it is now, has been seen to pass the hidden tests.")
    attempts_left: int
    steps_left: int
    available_actions: list[ActionType]
    error: str | None = Field(default=None, description="Why the last action was refused.")


class DebugState(BaseModel):
    """Progress through an episode. `task_id` is null before the first reset."""

    task_id: str | None = None
    kind: TaskKind = "function"
    current_step: int = 0
    max_steps: int = 0
    attempts_used: int = 0
    max_attempts: int = 0
    done: bool = False
    total_reward: float = 0.0
    solved: bool = False
    actions_taken: list[ActionType] = []
    current_code: str = ""
    changed_files: list[str] = []
    diff: str = ""


class DebugTaskInfo(BaseModel):
    """The public metadata of a debugging task. Its kind of bug would be a clue."""

    id: str
    kind: TaskKind = "function"
    label: str = Field(description="The function's name, or the repository's.")
    split: str
