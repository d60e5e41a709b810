"""What the routes of an environment take and answer."""

from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from reviewlab.core.finding import Category
from reviewlab.core.review import Decision
from reviewlab.envs.debug import DebugAction, DebugObservation, DebugState
from reviewlab.envs.review import ReviewAction, ReviewObservation, ReviewState
from reviewlab.envs.review.models import Mode

_Observation = TypeVar("_Observation", bound=BaseModel)
_State = TypeVar("_State", bound=BaseModel)
_Breakdown = TypeVar("_Breakdown")


class TaskChoice(BaseModel):
    """`task_id` outranks `index`, which outranks `seed`. With none of them, the task is drawn at random."""

    model_config = ConfigDict(extra="forbid")

    task_id: str | None = None
    split: str | None = None
    seed: int | None = None
    index: int | None = Field(default=None, ge=0)


class AgentChoice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    agent: str = Field(default="heuristic", description="One of those that /api/server lists.")


class _Extensible(BaseModel):
    """Keeps whatever else an environment adds."""

    model_config = ConfigDict(extra="allow")


class StepInfo(_Extensible):
    """The `info` of any step but the last."""

    invalid: bool = False


class FinalInfo(_Extensible, Generic[_Breakdown]):
    """The `info` of the last step. `solved` is null where nothing is known to be right."""

    invalid: bool
    score: float
    solved: bool | None
    truncated: bool
    breakdown: _Breakdown


class ScorePart(_Extensible):
    """`most` is 0 for a cost."""

    name: str
    score: float
    most: float
    why: str


class JudgedComment(_Extensible):
    """`label` is the index of the label that it answers."""

    text: str
    place: str
    label: int | None
    why: str


class RevealedLabel(_Extensible):
    text: str
    place: str
    category: Category | None
    found: bool


class ReviewBreakdown(_Extensible):
    mode: Mode
    summary: str
    pass_threshold: float
    decision: Decision | None
    right_decisions: list[Decision]
    parts: list[ScorePart]
    comments: list[JudgedComment]
    labels: list[RevealedLabel]


class ReviewFinalInfo(FinalInfo[ReviewBreakdown]):
    __doc__ = FinalInfo.__doc__


class StepResponse(BaseModel, Generic[_Observation, _State]):
    """`score` is null until the episode is over. `session_id` is what to send as X-Session-Id."""

    observation: _Observation
    reward: float
    done: bool
    state: _State
    task_id: str
    score: float | None
    session_id: str


class EpisodeStatus(BaseModel, Generic[_Observation, _State]):
    """`state` and `observation` are null where there is no episode."""

    state: _State | None = None
    observation: _Observation | None = None
    done: bool = False


class ReviewTurn(StepResponse[ReviewObservation, ReviewState]):
    __doc__ = StepResponse.__doc__

    info: ReviewFinalInfo | StepInfo = Field(union_mode="left_to_right")


class ReviewAgentTurn(ReviewTurn):
    """`action` is what the agent did. It is null where that was refused."""

    action: ReviewAction | None


class ReviewStatus(EpisodeStatus[ReviewObservation, ReviewState]):
    __doc__ = EpisodeStatus.__doc__


class DebugFinalInfo(FinalInfo[dict[str, float]]):
    __doc__ = FinalInfo.__doc__


class DebugTurn(StepResponse[DebugObservation, DebugState]):
    __doc__ = StepResponse.__doc__

    info: DebugFinalInfo | StepInfo = Field(union_mode="left_to_right")


class DebugAgentTurn(DebugTurn):
    __doc__ = ReviewAgentTurn.__doc__

    action: DebugAction | None


class DebugStatus(EpisodeStatus[DebugObservation, DebugState]):
    __doc__ = EpisodeStatus.__doc__
