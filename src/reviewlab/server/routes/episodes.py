"""The REST routes of both environments."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fastapi import APIRouter, Request
from pydantic import BaseModel

from reviewlab.envs.debug.models import DebugAction, DebugTaskInfo
from reviewlab.envs.environment import Environment
from reviewlab.envs.review import ReviewAction, ReviewEnvironment, ReviewTasks
from reviewlab.envs.review.models import TaskInfo
from reviewlab.server.bodies import JSON, describe_body, read_choice, read_json
from reviewlab.server.schemas import (
    AgentChoice,
    DebugAgentTurn,
    DebugStatus,
    DebugTurn,
    ReviewAgentTurn,
    ReviewStatus,
    ReviewTurn,
    TaskChoice,
)
from reviewlab.server.services import Services, ServicesDep
from reviewlab.server.sessions import Session, SessionDep, SessionPool
from reviewlab.server.uploads import is_upload


class _EpisodeSchemas(NamedTuple):
    action: type[BaseModel]
    turn: type[BaseModel]
    agent_turn: type[BaseModel]
    status: type[BaseModel]


def _add_episode_routes(
    router: APIRouter,
    schemas: _EpisodeSchemas,
    get_pool: Callable[[Services], SessionPool],
    make_environment: Callable[[Services, TaskChoice], Environment[Any, Any]],
    name_prefix: str = "",
) -> None:
    """Adds the routes that play an episode. `name_prefix` keeps the operation ids unique."""

    async def begin(services: Services, session: Session, choice: TaskChoice) -> Any:
        return await get_pool(services).begin(session, lambda: make_environment(services, choice), choice)

    async def reset_task(task_id: str, services: ServicesDep, session: SessionDep) -> Any:
        """Begin an episode on a task. A session has one episode in each environment."""
        return await begin(services, session, TaskChoice(task_id=task_id))

    async def reset(request: Request, services: ServicesDep, session: SessionDep) -> Any:
        """Begin an episode on a task that is chosen by id, or from a split by seed or index."""
        return await begin(services, session, await read_choice(request, TaskChoice))

    async def step(request: Request, services: ServicesDep, session: SessionDep) -> Any:
        """Take an action. A bad one costs a step, and its observation has an `error`."""
        return await get_pool(services).step(session, await read_json(request))

    async def auto_action(request: Request, services: ServicesDep, session: SessionDep) -> Any:
        """Let an agent take the next step of your episode."""
        choice = await read_choice(request, AgentChoice)
        return await get_pool(services).step_by(session, choice.agent)

    async def state(services: ServicesDep, session: SessionDep) -> Any:
        """How far your episode has come."""
        return await get_pool(services).get_status(session)

    for method, path, handler, answer, body in (
        ("POST", "/reset/{task_id:path}", reset_task, schemas.turn, None),
        ("POST", "/reset", reset, schemas.turn, describe_body({JSON: TaskChoice}, required=False)),
        ("POST", "/step", step, schemas.turn, describe_body({JSON: schemas.action})),
        ("POST", "/auto_action", auto_action, schemas.agent_turn, describe_body({JSON: AgentChoice}, required=False)),
        ("GET", "/state", state, schemas.status, None),
    ):
        name = name_prefix + handler.__name__
        router.add_api_route(path, handler, methods=[method], name=name, response_model=answer, openapi_extra=body)


review_router = APIRouter(prefix="/api", tags=["Review environment"])


class ListedTask(TaskInfo):
    """A review task or an upload."""

    is_custom_upload: bool


class TaskList(BaseModel):
    """The review tasks."""

    tasks: list[ListedTask]


@review_router.get("/tasks")
def list_tasks(services: ServicesDep, session: SessionDep) -> TaskList:
    """The tasks, and after them the uploads. Away from loopback, only your own uploads are listed."""
    uploads = [
        upload.case
        for upload in services.uploads.list_active()
        if services.options.is_local_only or upload.is_from(session.id)
    ]
    facts = [*services.review_tasks.facts(), *(ReviewTasks([case]).facts()[0] for case in uploads)]
    return TaskList(tasks=[_list_task(task) for task in facts])


def _list_task(facts: TaskInfo) -> ListedTask:
    own = {"split": "upload"} if is_upload(facts.id) else {}
    return ListedTask.model_validate(facts.model_dump() | own | {"is_custom_upload": bool(own)})


def _make_review_environment(services: Services, choice: TaskChoice) -> ReviewEnvironment:
    if choice.task_id and is_upload(choice.task_id):
        return ReviewEnvironment(services.uploads.get_tasks(choice.task_id))
    return services.review_environment()


_add_episode_routes(
    review_router,
    _EpisodeSchemas(ReviewAction, ReviewTurn, ReviewAgentTurn, ReviewStatus),
    lambda services: services.review_pool,
    _make_review_environment,
)


debug_router = APIRouter(prefix="/api/debug", tags=["Debugging environment"])


class DebugTaskList(BaseModel):
    """The debugging tasks."""

    tasks: list[DebugTaskInfo]


@debug_router.get("/tasks")
def list_debug_tasks(services: ServicesDep) -> DebugTaskList:
    """The programs to fix."""
    return DebugTaskList(tasks=services.debug_environment().tasks.facts())


_add_episode_routes(
    debug_router,
    _EpisodeSchemas(DebugAction, DebugTurn, DebugAgentTurn, DebugStatus),
    lambda services: services.debug_pool,
    lambda services, _: services.debug_environment(),
    name_prefix="debug_",
)
