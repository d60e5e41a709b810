"""The environments for Gymnasium. Observations and actions are dicts with the fields of the environment's models."""

from collections.abc import Mapping
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from pydantic import BaseModel, ValidationError

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.envs.registry import ENVIRONMENTS, load_environment, load_tasks
from reviewlab.envs.selection import TaskSet
from reviewlab.runtime.extras import require_extra

try:
    import gymnasium
except ModuleNotFoundError:
    require_extra("gym", "the Gymnasium adapter")
    raise

if TYPE_CHECKING:
    from reviewlab.envs.review.tasks import Clones
    from reviewlab.grading.judge import Judge

__all__ = ["register"]

_OPTIONS = ("task_id", "split", "index")

_Fields = dict[str, Any]


class ModelSpace(gymnasium.Space[_Fields]):
    """A space of the dicts that a pydantic model accepts. Gymnasium's own Text space cannot hold source code."""

    def __init__(self, model: type[BaseModel]) -> None:
        super().__init__()
        self.model = model

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def contains(self, x: object) -> bool:
        try:
            self.model.model_validate(x)
        except ValidationError:
            return False
        return True

    def sample(self, mask: Any = None, probability: Any = None) -> _Fields:
        """Draws the required fields alone, with texts and lists empty. It is for checking wiring, not for exploring."""
        fields: _Fields = self._draw(self.model)
        return fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ModelSpace) and other.model is self.model

    def __repr__(self) -> str:
        return f"ModelSpace({self.model.__name__})"

    def _draw(self, kind: Any) -> Any:
        origin, members = get_origin(kind), get_args(kind)
        if origin is Literal:
            return members[self.np_random.integers(len(members))]
        if origin is UnionType:
            return self._draw(members[0])
        if origin or not issubclass(kind, BaseModel):
            return (origin or kind)()
        return {name: self._draw(field.annotation) for name, field in kind.model_fields.items() if field.is_required()}


class GymEnvironment(gymnasium.Env[_Fields, Mapping[str, Any]]):
    """An environment as a `gymnasium.Env`. `tasks` is a task file or a task set, and resets draw from `split`."""

    def __init__(
        self,
        name: str = "review",
        *,
        tasks: str | Path | TaskSet[Any] | None = None,
        repo: "Clones" = (),
        split: str | None = None,
        no_sandbox: bool = False,
        judge: "Judge | str | None" = None,
        render_mode: None = None,  # trainers pass it to every environment
    ) -> None:
        kind = load_environment(name)
        loaded = load_tasks(name, tasks or None, repo)
        loaded.in_split(split)  # refuses a wrong name now, and not at the first reset
        self._environment = kind.make(loaded, no_sandbox=no_sandbox, judge=judge)
        self._split = split
        self.observation_space, self.action_space = ModelSpace(kind.observation_model), ModelSpace(kind.action_model)

    def reset(self, *, seed: int | None = None, options: _Fields | None = None) -> tuple[_Fields, _Fields]:
        """Starts an episode. `options` may have task_id, split and index."""
        super().reset(seed=seed)
        if unknown := [name for name in options or () if name not in _OPTIONS]:
            raise ReviewlabError(f"reset has no option {unknown[0]!r}", suggest(unknown[0], _OPTIONS))
        choice: _Fields = {"split": self._split} | (options or {})
        return self._environment.reset(seed=seed, **choice).model_dump(), {}

    def step(self, action: Mapping[str, Any]) -> tuple[_Fields, float, bool, bool, _Fields]:
        observation, reward, done, info = self._environment.step(action)
        truncated = bool(info.get("truncated"))
        return observation.model_dump(), reward, done and not truncated, truncated, info

    def close(self) -> None:
        self._environment.close()


def register() -> None:
    """Lets `gymnasium.make` find reviewlab/Review-v1 and reviewlab/Debug-v1. The number is the major version."""
    for kind in map(load_environment, ENVIRONMENTS):
        name = f"reviewlab/{kind.name.title()}-v{kind.version.partition('.')[0]}"
        if name not in gymnasium.registry:
            gymnasium.register(name, f"{__name__}:GymEnvironment", kwargs={"name": kind.name})
