"""The REST routes of both environments."""

from datetime import datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from reviewlab.envs.debug.models import DebugTaskInfo
from reviewlab.envs.registry import load_environment
from reviewlab.envs.review import ReviewTasks
from reviewlab.envs.review.models import TaskInfo
from reviewlab.server import schemas
from reviewlab.server.bodies import JSON, describe_body, read_choice, read_json
from reviewlab.server.schemas import AgentChoice, TaskChoice
from reviewlab.server.services import Services, ServicesDep
from reviewlab.server.sessions import EpisodeSessionDep, Session, SessionDep

_Steps = Annotated[int | None, Query(description="Refuses the request unless the episode has taken this many steps.")]


def _add_episode_routes(
    router: APIRouter,
    environment: str,
    turn: type[BaseModel],
    agent_turn: type[BaseModel],
    status: type[BaseModel],
    past: type[BaseModel],
) -> None:
    """Adds the routes that play an episode of `environment`, with these response and request models."""

    async def begin(services: Services, session: Session, choice: TaskChoice) -> Any:
        make = partial(services.make_environment, environment, choice.task_id)
        return await services.pools[environment].begin(session, make, choice)

    async def reset_task(task_id: str, services: ServicesDep, session: EpisodeSessionDep) -> Any:
        """Begin an episode on a task. A session has one episode in each environment."""
        return await begin(services, session, TaskChoice(task_id=task_id))

    async def reset(request: Request, services: ServicesDep, session: EpisodeSessionDep) -> Any:
        """Begin an episode on a task that is chosen by id, or from a split by seed or index."""
        return await begin(services, session, await read_choice(request, TaskChoice, "episode"))

    async def step(request: Request, services: ServicesDep, session: EpisodeSessionDep, steps: _Steps = None) -> Any:
        """Take an action. A bad one costs a step, and its observation has an `error`."""
        action = await read_json(request)
        return await services.pools[environment].play(session, lambda episode: episode.step(action), steps)

    async def auto_action(
        request: Request, services: ServicesDep, session: EpisodeSessionDep, steps: _Steps = None
    ) -> Any:
        """Let an agent take the next step of your episode."""
        choice = await read_choice(request, AgentChoice, "episode", "steps")
        return await services.pools[environment].step_by(session, choice.agent, steps)

    async def state(services: ServicesDep, session: EpisodeSessionDep) -> Any:
        """How far your episode has come."""
        return await services.pools[environment].get_status(session)

    async def history(services: ServicesDep, session: EpisodeSessionDep, since: Annotated[int, Query(ge=0)] = 0) -> Any:
        """Every move of your episode, from number `since` on."""
        return await services.pools[environment].read(session, lambda episode: episode.describe_history(since))

    for method, path, handler, response, body in (
        ("POST", "/reset/{task_id:path}", reset_task, turn, None),
        ("POST", "/reset", reset, turn, describe_body({JSON: TaskChoice}, required=False)),
        ("POST", "/step", step, turn, describe_body({JSON: load_environment(environment).action_model})),
        ("POST", "/auto_action", auto_action, agent_turn, describe_body({JSON: AgentChoice}, required=False)),
        ("GET", "/state", state, status, None),
        ("GET", "/history", history, past, None),
    ):
        name = handler.__name__ if environment == "review" else f"{environment}_{handler.__name__}"  # a unique id
        router.add_api_route(path, handler, methods=[method], name=name, response_model=response, openapi_extra=body)


review_router = APIRouter(prefix="/api", tags=["Review environment"])


class ListedTask(TaskInfo):
    """A review task or an upload. Only an upload expires."""

    is_custom_upload: bool
    expires_at: datetime | None = None


class TaskList(BaseModel):
    """The review tasks."""

    tasks: list[ListedTask]


@review_router.get("/tasks")
def list_tasks(services: ServicesDep, session: SessionDep) -> TaskList:
    """The tasks, and after them the uploads. Away from loopback, only your own uploads are listed."""
    shows_all = services.options.is_local_only
    tasks = [ListedTask(**task.model_dump(), is_custom_upload=False) for task in services.review_tasks.facts()]
    for upload in services.uploads.list_active():
        if shows_all or upload.is_from(session.id):
            facts = ReviewTasks([upload.case]).facts()[0].model_copy(update={"split": "upload"})
            tasks.append(ListedTask(**facts.model_dump(), is_custom_upload=True, expires_at=upload.expiry))
    return TaskList(tasks=tasks)


_add_episode_routes(
    review_router, "review", schemas.ReviewTurn, schemas.ReviewAgentTurn, schemas.ReviewStatus, schemas.ReviewHistory
)


debug_router = APIRouter(prefix="/api/debug", tags=["Debugging environment"])


class DebugTaskList(BaseModel):
    """The debugging tasks."""

    tasks: list[DebugTaskInfo]


@debug_router.get("/tasks")
def list_debug_tasks(services: ServicesDep) -> DebugTaskList:
    """The programs to fix."""
    return DebugTaskList(tasks=services.make_debug_environment().tasks.facts())


_add_episode_routes(
    debug_router, "debug", schemas.DebugTurn, schemas.DebugAgentTurn, schemas.DebugStatus, schemas.DebugHistory
)
