"""The interface that both environments implement. It knows nothing of OpenEnv, Gymnasium or a trainer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar, cast

from pydantic import BaseModel, ValidationError

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.usage import Usage
from reviewlab.core.validation import explain_invalid
from reviewlab.envs.selection import TaskSet

if TYPE_CHECKING:
    from reviewlab.grading.judge import Judge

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
        problems = error.errors(include_url=False)
        # A mistyped name also leaves a field missing, and is the more useful error to report.
        if unknown := [f"{problem['loc'][0]!s:.80}" for problem in problems if problem["type"] == "extra_forbidden"]:
            remedy = suggest(unknown[0], model.model_fields)
            raise BadActionError(f"an action has no field {unknown[0]!r}", remedy) from None
        first = explain_invalid(problems[0])
        raise BadActionError(first.cause, first.remedy) from None


_Observation_co = TypeVar("_Observation_co", bound=BaseModel, covariant=True)
_State_co = TypeVar("_State_co", bound=BaseModel, covariant=True)


class Step(NamedTuple, Generic[_Observation_co]):
    """The result of an action. `info` always has `invalid`, and on the last step `score`, `solved` and `breakdown`."""

    observation: _Observation_co
    reward: float
    done: bool
    info: dict[str, Any]


class NoEpisodeError(ReviewlabError):
    """A step before the first reset, or after the episode has ended."""


class UngradedError(ReviewlabError):
    """The task cannot be graded here. Only the error's `__cause__` says why, since that may name a hidden test."""


class Episode(Protocol[_Observation_co, _State_co]):
    """The rules and state of one episode."""

    done: bool

    def start(self) -> _Observation_co: ...

    def step(self, action: BaseModel | Mapping[str, Any], /) -> Step[_Observation_co]: ...

    def state(self) -> _State_co: ...

    def close(self) -> None: ...


class Environment(ABC, Generic[_Observation_co, _State_co]):
    """One session, which plays an episode at a time. `version` changes whenever the rewards do."""

    name: ClassVar[str]
    version: ClassVar[str]
    description: ClassVar[str]
    score_range: ClassVar[tuple[float, float]]
    runs_code: ClassVar[bool] = False  # if so, a step blocks on a process, and an event loop must hand it to a thread
    takes_judge: ClassVar[bool] = False
    judge: "Judge | None" = None  # with one, the last step blocks on a model
    action_model: ClassVar[type[BaseModel]]
    observation_model: ClassVar[type[BaseModel]]
    state_model: ClassVar[type[BaseModel]]

    def __init__(self, tasks: TaskSet[Any]) -> None:
        self.tasks, self._rng = tasks, Random()
        self._episode: Episode[_Observation_co, _State_co] | None = None

    @staticmethod
    @abstractmethod
    def load_tasks(source: str | Path | None) -> TaskSet[Any]:
        """Reads a task file, or returns the bundled tasks for None."""

    @classmethod
    def make(cls, tasks: TaskSet[Any], *, no_sandbox: bool = False, judge: "Judge | str | None" = None) -> Self:
        """Creates a session. `no_sandbox` is ignored by an environment that runs no code."""
        options: dict[str, Any] = {"no_sandbox": no_sandbox} if cls.runs_code else {}
        if judge:
            cls.check_takes_judge()
            options["judge"] = judge
        return cls(tasks, **options)

    @classmethod
    def check_takes_judge(cls) -> None:
        if not cls.takes_judge:
            raise ReviewlabError(
                f"the {cls.name} environment has no comments for a judge to read", "Leave out --judge."
            )

    @property
    def judge_usage(self) -> Usage:
        """What the judge has used on the current episode, failed calls included."""
        return Usage()

    def reset(
        self, task_id: str | None = None, *, split: str | None = None, seed: int | None = None, index: int | None = None
    ) -> _Observation_co:
        """Starts an episode. `task_id` overrides `index`, which overrides `seed`. With none, the task is random."""
        task = self.tasks.choose(task_id, split=split, seed=seed, index=index, rng=self._rng)
        episode = self._create_episode(task)
        self.close()
        self._episode = episode
        return episode.start()

    def step(self, action: BaseModel | Mapping[str, Any]) -> Step[_Observation_co]:
        """Takes an action. An invalid one raises nothing: it costs a step and sets the observation's `error`."""
        return self.require_episode().step(action)

    def require_episode(self) -> Episode[_Observation_co, _State_co]:
        """Returns the current episode, or raises if it has not begun or is over."""
        if self._episode is None:
            raise NoEpisodeError("no episode has begun", "Call reset first.")
        if self._episode.done:
            raise NoEpisodeError("the episode is over", "Call reset to begin another.")
        return self._episode

    def state(self) -> _State_co:
        return self._episode.state() if self._episode else cast(_State_co, self.state_model())

    def close(self) -> None:
        """Ends the episode and frees what it holds. The environment can be reset again."""
        episode, self._episode = self._episode, None
        if episode:
            episode.close()

    @abstractmethod
    def _create_episode(self, task: Any) -> Episode[_Observation_co, _State_co]: ...


EnvironmentClass = type[Environment[Any, Any]]
