"""The review environment over REST."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel

from reviewlab.envs.review import ReviewAction, ReviewEnvironment, ReviewTasks
from reviewlab.envs.review.models import TaskFacts
from reviewlab.server.bodies import JSON, body_of, read_choice, read_json
from reviewlab.server.services import Served, Services
from reviewlab.server.sessions import Caller, Session
from reviewlab.server.turns import AgentChoice, ReviewAgentTurn, ReviewStanding, ReviewTurn, TaskChoice
from reviewlab.server.uploads import is_upload

router = APIRouter(prefix="/api", tags=["Review environment"])


class ListedTask(TaskFacts):
    is_custom_upload: bool


class Tasks(BaseModel):
    tasks: list[ListedTask]


@router.get("/tasks")
def list_tasks(served: Served, caller: Caller) -> Tasks:
    """The tasks, and after them the uploads. Away from loopback, only your own uploads are listed."""
    uploads = [x.case for x in served.uploads.listed() if served.options.is_for_this_machine or x.is_from(caller.id)]
    facts = [*served.review_tasks.facts(), *(ReviewTasks([case]).facts()[0] for case in uploads)]
    return Tasks(tasks=[_listed(each) for each in facts])


@router.post("/reset/{task_id:path}", response_model=ReviewTurn)
async def reset_task(task_id: str, served: Served, caller: Caller) -> Any:
    """Begin an episode on a task or an upload."""
    return await _begin(served, caller, TaskChoice(task_id=task_id))


@router.post("/reset", response_model=ReviewTurn, openapi_extra=body_of({JSON: TaskChoice}, required=False))
async def reset(request: Request, served: Served, caller: Caller) -> Any:
    """Begin an episode on a task that is chosen by id, or from a split by seed or index."""
    return await _begin(served, caller, await read_choice(request, TaskChoice))


@router.post("/step", response_model=ReviewTurn, openapi_extra=body_of({JSON: ReviewAction}))
async def step(request: Request, served: Served, caller: Caller) -> Any:
    """Take an action. A bad one costs a step, and its observation has an `error`."""
    return await served.review_table.step(caller, await read_json(request))


@router.post("/auto_action", response_model=ReviewAgentTurn, openapi_extra=body_of({JSON: AgentChoice}, required=False))
async def auto_action(request: Request, served: Served, caller: Caller) -> Any:
    """Let an agent take the next step of your episode."""
    choice = await read_choice(request, AgentChoice)
    return await served.review_table.step_by(caller, choice.agent)


@router.get("/state", response_model=ReviewStanding)
async def state(served: Served, caller: Caller) -> Any:
    """How far your episode has come."""
    return await served.review_table.standing(caller)


async def _begin(served: Services, caller: Session, choice: TaskChoice) -> dict[str, Any]:
    def make() -> ReviewEnvironment:
        if choice.task_id and is_upload(choice.task_id):
            return ReviewEnvironment(served.uploads.tasks_of(choice.task_id))
        return served.review_environment()

    return await served.review_table.begin(caller, make, choice)


def _listed(facts: TaskFacts) -> ListedTask:
    own = {"split": "upload"} if is_upload(facts.id) else {}
    return ListedTask.model_validate(facts.model_dump() | own | {"is_custom_upload": bool(own)})
