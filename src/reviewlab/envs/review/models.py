"""What an agent sends and sees. Nothing here depends on a case's labels."""

from typing import Literal

from pydantic import BaseModel, Field

from reviewlab.core.change import Side
from reviewlab.core.finding import Category
from reviewlab.core.review import Decision

ActionType = Literal["inspect_diff", "inspect_file", "search", "comment", "approve", "reject", "escalate"]
Mode = Literal["graded", "review_only"]

MAX_TEXT = 20_000


class ReviewAction(BaseModel, extra="forbid", frozen=True):
    """One move of a reviewer. `approve`, `reject` and `escalate` end the episode."""

    action_type: ActionType
    path: str | None = Field(
        default=None, max_length=4096, description="The file to inspect, to comment on, or to confine a search to."
    )
    text: str | None = Field(
        default=None,
        max_length=MAX_TEXT,
        description="A comment that names one defect, or the text to search for. On a decision it is not graded.",
    )
    line: int | None = Field(default=None, ge=1, description="The line that a comment is about.")
    end_line: int | None = Field(default=None, ge=1, description="The last line, if a comment is about several.")
    side: Side | None = Field(default=None, description="`old` if `line` counts in the file before the change.")
    category: Category | None = Field(default=None, description="The kind of defect that a comment reports.")
    replacement: str | None = Field(
        default=None,
        max_length=MAX_TEXT,
        description="The code that should replace a comment's lines, whole. An empty one deletes them.",
    )


class ReviewEvent(BaseModel, frozen=True):
    """What the last action showed. `content` is a unified diff, a file's text, or `path:line: text` for each hit."""

    kind: Literal["start", "diff", "file", "search", "comment", "decision", "error"]
    title: str
    content: str = ""
    path: str | None = None
    line: int | None = None
    side: Side | None = None


class ReviewObservation(BaseModel):
    """The pull request, and the result of the last action."""

    task_id: str
    difficulty: str | None
    title: str
    summary: str
    issue_title: str
    issue_body: str
    changed_files: list[str]
    available_files: list[str]
    available_actions: list[ActionType]
    latest_event: ReviewEvent
    steps_left: int
    mode: Mode = Field(description="`review_only` for a change with no labels: its score is coverage alone.")
    error: str | None = Field(default=None, description="Why the last action was refused.")


class ReviewState(BaseModel):
    """Progress through an episode. `task_id` is null before the first reset."""

    task_id: str | None = None
    current_step: int = 0
    max_steps: int = 0
    done: bool = False
    total_reward: float = 0.0
    actions_taken: list[ReviewAction] = []
    inspected_diffs: list[str] = []
    inspected_files: list[str] = []
    final_decision: Decision | None = None


class TaskInfo(BaseModel):
    """The public metadata of a review task."""

    id: str
    label: str
    difficulty: str | None
    split: str
    pass_threshold: float
