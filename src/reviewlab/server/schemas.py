"""The request and response bodies of the environments' routes."""

from typing import Generic, TypeVar

from pydantic import BaseModel, Field

from reviewlab.core.case import Edit
from reviewlab.core.finding import Category
from reviewlab.core.review import Decision
from reviewlab.envs.debug import DebugAction, DebugObservation, DebugState
from reviewlab.envs.debug.edits import FileEdit
from reviewlab.envs.review import ReviewAction, ReviewObservation, ReviewState
from reviewlab.envs.review.explaining import Credit
from reviewlab.envs.review.models import Mode

_Observation = TypeVar("_Observation", bound=BaseModel)
_State = TypeVar("_State", bound=BaseModel)
_Move = TypeVar("_Move", bound=BaseModel)
_Breakdown = TypeVar("_Breakdown")


class TaskChoice(BaseModel, extra="forbid"):
    """The task to start. `task_id` overrides `index`, which overrides `seed`. With none, the task is random."""

    task_id: str | None = None
    split: str | None = None
    seed: int | None = None
    index: int | None = Field(default=None, ge=0)


class AgentChoice(BaseModel, extra="forbid"):
    """The agent to take a step."""

    agent: str = Field(default="heuristic", description="One of those that /api/server lists.")


class StepInfo(BaseModel, extra="allow"):
    """The `info` of any step but the last."""

    invalid: bool = False


class FinalInfo(BaseModel, Generic[_Breakdown], extra="allow"):
    """The `info` of the last step. `solved` is null where nothing is known to be right."""

    invalid: bool
    score: float
    solved: bool | None
    truncated: bool
    breakdown: _Breakdown


class ScorePart(BaseModel, extra="allow"):
    """One line of a score's breakdown. `most` is 0 for a cost."""

    name: str
    score: float
    most: float
    why: str


class JudgedComment(BaseModel, extra="allow"):
    """A comment, and the index of the label that it matches. `explanation` says in full what `why` has in short."""

    text: str
    replacement: str | None
    place: str
    category: Category | None
    label: int | None
    why: str
    credit: Credit
    explanation: str


class RevealedLabel(BaseModel, extra="allow"):
    """A label of the task, shown once the episode is over."""

    text: str
    statements: list[str]
    place: str
    category: Category | None
    fix: list[Edit]
    found: bool


class ReviewBreakdown(BaseModel, extra="allow"):
    """How a review episode's score came about."""

    mode: Mode
    summary: str
    pass_threshold: float
    decision: Decision | None
    right_decisions: list[Decision]
    parts: list[ScorePart]
    comments: list[JudgedComment]
    labels: list[RevealedLabel]


class ReviewFinalInfo(FinalInfo[ReviewBreakdown]):
    """The `info` of the last step."""


class StepResponse(BaseModel, Generic[_Observation, _State]):
    """The fields that the responses to a reset and a step share."""

    observation: _Observation
    reward: float
    done: bool
    state: _State
    task_id: str
    score: float | None
    session_id: str


class EpisodeStatus(BaseModel, Generic[_Observation, _State]):
    """The current episode, if there is one."""

    state: _State | None = None
    observation: _Observation | None = None
    done: bool = False


class Move(BaseModel, Generic[_Observation]):
    """A step, or the reset before the first. `agent` is null if the client chose the action."""

    observation: _Observation
    reward: float
    done: bool
    agent: str | None


class History(BaseModel, Generic[_Move]):
    """An episode so far. Move 0 is its reset."""

    task_id: str
    steps: int
    done: bool
    moves: list[_Move]


class ReviewTurn(StepResponse[ReviewObservation, ReviewState]):
    """The response to a reset or a step. `score` is null until the end. Send `session_id` as X-Session-Id."""

    info: ReviewFinalInfo | StepInfo = Field(union_mode="left_to_right")


class ReviewAgentTurn(ReviewTurn):
    """A step that an agent took. `action` is null if it was invalid."""

    action: ReviewAction | None


class ReviewStatus(EpisodeStatus[ReviewObservation, ReviewState]):
    """The current episode. `state` and `observation` are null if there is none."""


class ReviewMove(Move[ReviewObservation]):
    """A move of a review episode. `action` is null for the reset, and if it was invalid."""

    action: ReviewAction | None
    info: ReviewFinalInfo | StepInfo = Field(union_mode="left_to_right")


class ReviewHistory(History[ReviewMove]):
    """A review episode so far."""


class DebugFinalInfo(FinalInfo[dict[str, float]]):
    """The `info` of the last step."""


class DebugTurn(StepResponse[DebugObservation, DebugState]):
    """The response to a reset or a step. `score` is null until the end. Send `session_id` as X-Session-Id."""

    info: DebugFinalInfo | StepInfo = Field(union_mode="left_to_right")


class DebugAgentTurn(DebugTurn):
    """A step that an agent took. `action` is null if it was invalid."""

    action: DebugAction | None


class DebugStatus(EpisodeStatus[DebugObservation, DebugState]):
    """The current episode. `state` and `observation` are null if there is none."""


class DebugMove(Move[DebugObservation]):
    """A move of a debugging episode. `action` is null for the reset, and if it was invalid."""

    action: DebugAction | None
    edits: list[FileEdit]
    info: DebugFinalInfo | StepInfo = Field(union_mode="left_to_right")


class DebugHistory(History[DebugMove]):
    """A debugging episode so far."""
