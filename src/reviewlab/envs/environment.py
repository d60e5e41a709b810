"""What both environments share: plain classes that know nothing of OpenEnv, Gymnasium or a trainer."""

from collections.abc import Mapping
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from reviewlab.core.errors import ReviewlabError, suggest

_Action = TypeVar("_Action", bound=BaseModel)


class BadActionError(ReviewlabError):
    """It becomes the observation's `error`."""


def read_action(model: type[_Action], action: BaseModel | Mapping[str, Any]) -> _Action:
    if isinstance(action, model):
        return action
    fields = action.model_dump() if isinstance(action, BaseModel) else action
    if not isinstance(fields, Mapping):
        raise BadActionError("an action must be an object with an action_type")
    try:
        # OpenEnv's clients add `metadata` to every action.
        return model.model_validate({key: value for key, value in fields.items() if key != "metadata"})
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False)
        # A mistyped name also leaves a field missing, and is the more useful of the two to hear of.
        if unknown := [f"{problem['loc'][0]!s:.80}" for problem in problems if problem["type"] == "extra_forbidden"]:
            raise BadActionError(
                f"an action has no field {unknown[0]!r}", suggest(unknown[0], model.model_fields)
            ) from None
        first = problems[0]
        raise BadActionError(f"{'.'.join(map(str, first['loc'])):.80}: {first['msg']}") from None


_Observation_co = TypeVar("_Observation_co", bound=BaseModel, covariant=True)
_State_co = TypeVar("_State_co", bound=BaseModel, covariant=True)


class Step(NamedTuple, Generic[_Observation_co]):
    """`info` has `invalid` on every step. On the last it also has `score`, `solved` and `breakdown`."""

    observation: _Observation_co
    reward: float
    done: bool
    info: dict[str, Any]


class NoEpisodeError(ReviewlabError):
    """A step before the first reset, or after the episode has ended."""


class _Ending(Protocol):
    @property
    def done(self) -> bool: ...


_Episode = TypeVar("_Episode", bound=_Ending)


def require_active(episode: _Episode | None) -> _Episode:
    """`episode`, if it can take a step."""
    if episode is None:
        raise NoEpisodeError("no episode has begun", "Call reset first.")
    if episode.done:
        raise NoEpisodeError("the episode is over", "Call reset to begin another.")
    return episode


class Environment(Protocol[_Observation_co, _State_co]):
    name: ClassVar[str]
    version: ClassVar[str]  # changes whenever the rewards do

    def reset(
        self, task_id: str | None = None, *, split: str | None = None, seed: int | None = None, index: int | None = None
    ) -> _Observation_co: ...

    def step(self, action: BaseModel | Mapping[str, Any]) -> Step[_Observation_co]:
        """A bad action costs a step and gets an observation with `error`. It raises nothing."""
        ...

    def state(self) -> _State_co: ...

    def close(self) -> None: ...
