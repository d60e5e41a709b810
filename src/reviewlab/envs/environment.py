"""What both environments share: plain classes that know nothing of OpenEnv, Gymnasium or a trainer."""

from collections.abc import Mapping
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel

from reviewlab.core.errors import ReviewlabError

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


def under_way(episode: _Episode | None) -> _Episode:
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
