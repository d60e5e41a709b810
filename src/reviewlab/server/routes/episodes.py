"""The REST routes that play an episode, which are alike in both environments."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fastapi import APIRouter, Request
from pydantic import BaseModel

from reviewlab.envs.environment import Environment
from reviewlab.server.bodies import JSON, body_of, read_choice, read_json
from reviewlab.server.playing import SessionPool
from reviewlab.server.services import Served, Services
from reviewlab.server.sessions import Caller, Session
from reviewlab.server.turns import AgentChoice, TaskChoice


class Bodies(NamedTuple):
    action: type[BaseModel]
    turn: type[BaseModel]
    agent_turn: type[BaseModel]
    standing: type[BaseModel]


def add_episode_routes(
    router: APIRouter,
    bodies: Bodies,
    table_of: Callable[[Services], SessionPool],
    environment_for: Callable[[Services, TaskChoice], Environment[Any, Any]],
    name_prefix: str = "",
) -> None:
    """`name_prefix` keeps the ids of the operations apart."""

    async def begin(served: Services, caller: Session, choice: TaskChoice) -> Any:
        return await table_of(served).begin(caller, lambda: environment_for(served, choice), choice)

    async def reset_task(task_id: str, served: Served, caller: Caller) -> Any:
        """Begin an episode on a task. A session has one episode in each environment."""
        return await begin(served, caller, TaskChoice(task_id=task_id))

    async def reset(request: Request, served: Served, caller: Caller) -> Any:
        """Begin an episode on a task that is chosen by id, or from a split by seed or index."""
        return await begin(served, caller, await read_choice(request, TaskChoice))

    async def step(request: Request, served: Served, caller: Caller) -> Any:
        """Take an action. A bad one costs a step, and its observation has an `error`."""
        return await table_of(served).step(caller, await read_json(request))

    async def auto_action(request: Request, served: Served, caller: Caller) -> Any:
        """Let an agent take the next step of your episode."""
        choice = await read_choice(request, AgentChoice)
        return await table_of(served).step_by(caller, choice.agent)

    async def state(served: Served, caller: Caller) -> Any:
        """How far your episode has come."""
        return await table_of(served).standing(caller)

    for method, path, handler, answer, body in (
        ("POST", "/reset/{task_id:path}", reset_task, bodies.turn, None),
        ("POST", "/reset", reset, bodies.turn, body_of({JSON: TaskChoice}, required=False)),
        ("POST", "/step", step, bodies.turn, body_of({JSON: bodies.action})),
        ("POST", "/auto_action", auto_action, bodies.agent_turn, body_of({JSON: AgentChoice}, required=False)),
        ("GET", "/state", state, bodies.standing, None),
    ):
        name = name_prefix + handler.__name__
        router.add_api_route(path, handler, methods=[method], name=name, response_model=answer, openapi_extra=body)
