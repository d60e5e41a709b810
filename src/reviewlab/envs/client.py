"""Typed clients of `reviewlab serve`. Each blocks under `with`, and is awaited under `async with`."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import BaseModel

from reviewlab.envs.debug.models import DebugAction, DebugObservation, DebugState
from reviewlab.envs.review.models import ReviewAction, ReviewObservation, ReviewState
from reviewlab.runtime.extras import require_extra

try:
    from openenv.core.client_types import StepResult
    from openenv.core.env_client import EnvClient
except ModuleNotFoundError:
    require_extra("openenv", "a client of an environment")
    raise

__all__ = ["DebugAction", "DebugEnv", "ReviewAction", "ReviewEnv"]

_DEBUG_STEP_SECONDS = 1800  # OpenEnv's minute is too short for a repository's tests, which one step may run three times


class _Client:
    """What both clients add to OpenEnv's `EnvClient`."""

    _name: ClassVar[str]
    _observation: ClassVar[type[BaseModel]]
    _state: ClassVar[type[BaseModel]]

    def __init__(self, base_url: str = "http://127.0.0.1:8000", *, token: str | None = None, **options: Any) -> None:
        """`base_url` is the server's or the environment's. `options` are those of OpenEnv's `EnvClient`."""
        if token:
            options["headers"] = (options.get("headers") or {}) | {"Authorization": f"Bearer {token}"}
        base_url = base_url.rstrip("/")
        if not urlsplit(base_url if "//" in base_url else f"//{base_url}").path:
            base_url += f"/envs/{self._name}"
        super().__init__(base_url, **options)  # type: ignore[call-arg]

    @classmethod
    def from_hub(cls, repo_id: str, **options: Any) -> Self:
        """Starts the image of a Space that `reviewlab env package` made, in Docker. `close` stops it.

        `options` are those of OpenEnv's `from_env`. To use a Space where it runs, give its URL to the class.
        """
        client: Self = cls._bootstrap_env(repo_id, **options)  # type: ignore[attr-defined]
        return client

    def reset(self, task_id: str | None = None, **choice: Any) -> Any:
        """Starts an episode. `choice` may have split, seed and index."""
        return super().reset(task_id=task_id, **choice)  # type: ignore[misc]

    def _step_payload(self, action: BaseModel | Mapping[str, Any]) -> dict[str, Any]:
        return action.model_dump(exclude_none=True) if isinstance(action, BaseModel) else dict(action)

    def _parse_result(self, payload: dict[str, Any]) -> StepResult[Any]:
        observation = self._observation.model_validate(payload["observation"])
        return StepResult(observation, payload["reward"], payload["done"], payload.get("metadata", {}))

    def _parse_state(self, payload: dict[str, Any]) -> BaseModel:
        return self._state.model_validate(payload)


class ReviewEnv(_Client, EnvClient[ReviewAction, ReviewObservation, ReviewState]):  # type: ignore[misc]
    """One session of the review environment. A result's `metadata` is the step's `info`."""

    _name, _observation, _state = "review", ReviewObservation, ReviewState


class DebugEnv(_Client, EnvClient[DebugAction, DebugObservation, DebugState]):  # type: ignore[misc]
    """One session of the debugging environment. A result's `metadata` is the step's `info`."""

    _name, _observation, _state = "debug", DebugObservation, DebugState

    def __init__(self, *args: Any, message_timeout_s: float = _DEBUG_STEP_SECONDS, **options: Any) -> None:
        super().__init__(*args, message_timeout_s=message_timeout_s, **options)
