"""The interface that both environments implement. It knows nothing of OpenEnv, Gymnasium or a trainer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.envs.selection import TaskSet

_Action = TypeVar("_Action", bound=BaseModel)


class BadActionError(ReviewlabError):
    """An invalid action. Its message becomes the observation's `error`."""


def read_action(model: type[_Action], action: BaseModel | Mapping[str, Any]) -> _Action:
    """Validates what an agent sent as a `model`, or raises `BadActionError`."""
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
        # A mistyped name also leaves a field missing, and is the more useful error to report.
        if unknown := [f"{problem['loc'][0]!s:.80}" for problem in problems if problem["type"] == "extra_forbidden"]:
            raise BadActionError(
                f"an action has no field {unknown[0]!r}", suggest(unknown[0], model.model_fields)
            ) from None
        first = problems[0]
        raise BadActionError(f"{'.'.join(map(str, first['loc'])):.80}: {first['msg']}") from None


_Observation_co = TypeVar("_Observation_co", bound=BaseModel, covariant=True)
_State_co = TypeVar("_State_co", bound=BaseModel, covariant=True)


class Step(NamedTuple, Generic[_Observation_co]):
    """The result of one action.

    `info` has `invalid` on every step. On the last it also has `score`, `solved` and `breakdown`.
    """

    observation: _Observation_co
    reward: float
    done: bool
    info: dict[str, Any]


class NoEpisodeError(ReviewlabError):
    """A step before the first reset, or after the episode has ended."""


class _HasDone(Protocol):
    @property
    def done(self) -> bool: ...


_Episode = TypeVar("_Episode", bound=_HasDone)


def require_active(episode: _Episode | None) -> _Episode:
    """Returns `episode`, or raises if it has not begun or is over."""
    if episode is None:
        raise NoEpisodeError("no episode has begun", "Call reset first.")
    if episode.done:
        raise NoEpisodeError("the episode is over", "Call reset to begin another.")
    return episode


class Episode(Protocol[_Observation_co, _State_co]):
    """The rules and state of one episode."""

    done: bool

    def start(self) -> _Observation_co: ...

    def step(self, action: BaseModel | Mapping[str, Any], /) -> Step[_Observation_co]: ...

    def state(self) -> _State_co: ...


class Environment(ABC, Generic[_Observation_co, _State_co]):
    """One session, which plays an episode at a time. `version` changes whenever the rewards do."""

    name: ClassVar[str]
    version: ClassVar[str]
    tasks: TaskSet[Any]

    def __init__(self, state_type: type[_State_co]) -> None:
        self._state_type, self._rng = state_type, Random()
        self._episode: Episode[_Observation_co, _State_co] | None = None

    def reset(
        self, task_id: str | None = None, *, split: str | None = None, seed: int | None = None, index: int | None = None
    ) -> _Observation_co:
        """Starts an episode. `task_id` overrides `index`, which overrides `seed`. With none, the task is random."""
        self._episode = self._create_episode(
            self.tasks.choose(task_id, split=split, seed=seed, index=index, rng=self._rng)
        )
        return self._episode.start()

    def step(self, action: BaseModel | Mapping[str, Any]) -> Step[_Observation_co]:
        """Takes an action. An invalid one raises nothing: it costs a step and sets the observation's `error`."""
        return require_active(self._episode).step(action)

    def state(self) -> _State_co:
        return self._episode.state() if self._episode else self._state_type()

    def close(self) -> None:
        self._episode = None

    @abstractmethod
    def _create_episode(self, task: Any) -> Episode[_Observation_co, _State_co]: ...
