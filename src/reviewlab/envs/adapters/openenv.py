"""An environment as an OpenEnv app. Each WebSocket is one session."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar
from uuid import uuid4

from fastapi import FastAPI
from openenv.core import env_server
from openenv.core.env_server.types import EnvironmentMetadata
from pydantic import BaseModel, ConfigDict, create_model
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.envs.environment import Environment, EnvironmentClass
from reviewlab.runtime.loose_json import parse

_NOT_AN_OBJECT = json.dumps(
    {"type": "error", "data": {"code": "INVALID_JSON", "message": "A message must be a JSON object, in a text frame."}}
)


class ObjectFrames:
    """Middleware that rejects a WebSocket frame that is not a JSON object. OpenEnv would end the session on one."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_object() -> Message:
            while (message := await receive())["type"] == "websocket.receive":
                if isinstance(parse(message.get("text") or ""), dict):
                    break
                await send({"type": "websocket.send", "text": _NOT_AN_OBJECT})
            return message

        # OpenEnv's other socket speaks JSON-RPC, whose errors have another form.
        is_session = scope["type"] == "websocket" and scope["path"].endswith("/ws")
        await self._app(scope, receive_object if is_session else receive, send)


_CHOICES = ("task_id", "split", "index")
_PROTOCOL_VERSION = "1.0.0"


def create_openenv_app(
    kind: EnvironmentClass,
    make: Callable[[], Environment[Any, Any]],
    *,
    max_sessions: int,
    idle_seconds: float,
    blocks: bool = False,
) -> FastAPI:
    """Creates an environment's app. Whoever mounts it must run its lifespan, which frees idle sessions.

    `blocks` says that a step may wait for a judge or for git, and so must not run on the event loop.
    """
    wire = _WireModels(kind)
    server = env_server.HTTPEnvServer(
        partial(_OpenEnvSession if kind.runs_code or blocks else _EventLoopSession, kind, wire, make),
        wire.action,
        wire.observation,
        concurrency_config=env_server.ConcurrencyConfig(max_concurrent_envs=max_sessions, session_timeout=idle_seconds),
        env_name=kind.name,
        state_cls=wire.state,
    )
    app = FastAPI(title=f"reviewlab {kind.name}", version=_PROTOCOL_VERSION, docs_url=None, redoc_url=None)
    server.register_routes(app)
    app.add_middleware(ObjectFrames)
    return app


class _WireModels:
    """The environment's own models, with the fields that OpenEnv adds."""

    def __init__(self, kind: EnvironmentClass) -> None:
        class AnyAction(env_server.Action):  # type: ignore[misc]
            """Lets everything through, so that a bad action gets the environment's error observation."""

            model_config = ConfigDict(extra="allow")

            @classmethod
            def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:
                return kind.action_model.model_json_schema(*args, **kwargs)

        self.action = AnyAction
        self.observation, self.state = (
            create_model(own.__name__, __base__=(own, theirs), __doc__=own.__doc__)
            for own, theirs in ((kind.observation_model, env_server.Observation), (kind.state_model, env_server.State))
        )


class _OpenEnvSession(env_server.Environment):  # type: ignore[misc]
    """One session, which OpenEnv runs on its own thread. A step's `info` travels as `metadata`."""

    SUPPORTS_CONCURRENT_SESSIONS: ClassVar[bool] = True

    def __init__(self, kind: EnvironmentClass, wire: _WireModels, make: Callable[[], Environment[Any, Any]]) -> None:
        super().__init__()
        self._kind, self._wire, self._environment = kind, wire, make()
        self._episode_id: str | None = None

    def reset(self, seed: int | None = None, episode_id: str | None = None, **choice: Any) -> BaseModel:
        # OpenEnv would drop a mistyped name, and the caller would get a random task.
        if unknown := [name for name in choice if name not in _CHOICES]:
            raise ReviewlabError(f"reset takes no {unknown[0]!r:.80}", suggest(unknown[0][:80], (*_CHOICES, "seed")))
        observation = self._environment.reset(seed=seed, **choice)
        self._episode_id = str(episode_id or uuid4())
        return self._wire.observation(**vars(observation), reward=0.0)

    def step(self, action: BaseModel, timeout_s: float | None = None) -> BaseModel:
        observation, reward, done, info = self._environment.step(action.model_extra or {})
        return self._wire.observation(**vars(observation), reward=reward, done=done, metadata=info)

    @property
    def state(self) -> BaseModel:
        state = self._environment.state()
        return self._wire.state(**vars(state), episode_id=self._episode_id, step_count=state.current_step)

    def close(self) -> None:
        self._environment.close()

    def get_metadata(self) -> EnvironmentMetadata:
        return EnvironmentMetadata(name=self._kind.name, description=self._kind.description, version=self._kind.version)

    def list_splits(self) -> list[str]:
        return list(self._environment.tasks.splits)

    def list_tasks(self, split: str) -> list[dict[str, Any]]:
        return [task.model_dump() for task in self._environment.tasks.facts(split)]

    def num_tasks(self, split: str) -> int:
        return len(self._environment.tasks.in_split(split))

    def get_task(self, split: str, index: int) -> dict[str, Any]:
        self._environment.tasks.choose(split=split, index=index)  # refuses an index that is out of range
        return self.list_tasks(split)[index]

    def get_task_range(self, split: str, start: int | None = None, stop: int | None = None) -> list[dict[str, Any]]:
        return self.list_tasks(split)[start:stop]


class _EventLoopSession(_OpenEnvSession):
    """A session that runs on the event loop, where handing a step to a thread would cost more than the step."""

    REQUIRES_SINGLE_THREAD_EXECUTOR: ClassVar[bool] = True

    async def reset_async(self, seed: int | None = None, episode_id: str | None = None, **choice: Any) -> BaseModel:
        return self.reset(seed, episode_id, **choice)

    async def step_async(self, action: BaseModel, timeout_s: float | None = None) -> BaseModel:
        return self.step(action)
