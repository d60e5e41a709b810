"""The debugging environment over REST."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel

from reviewlab.envs.debug.models import DebugAction, DebugTaskFacts
from reviewlab.server.bodies import JSON, body_of, read_choice, read_json
from reviewlab.server.services import Served
from reviewlab.server.sessions import Caller
from reviewlab.server.turns import AgentChoice, DebugAgentTurn, DebugStanding, DebugTurn, TaskChoice

router = APIRouter(prefix="/api/debug", tags=["Debugging environment"])


class DebugTaskList(BaseModel):
    tasks: list[DebugTaskFacts]


@router.get("/tasks")
def list_debug_tasks(served: Served) -> DebugTaskList:
    """The programs to mend."""
    return DebugTaskList(tasks=served.debug_environment().tasks.facts())


@router.post("/reset/{task_id:path}", response_model=DebugTurn)
async def debug_reset_task(task_id: str, served: Served, caller: Caller) -> Any:
    """Begin an episode on a task. A session has one episode in each environment."""
    return await served.debug_table.begin(caller, served.debug_environment, TaskChoice(task_id=task_id))


@router.post("/reset", response_model=DebugTurn, openapi_extra=body_of({JSON: TaskChoice}, required=False))
async def debug_reset(request: Request, served: Served, caller: Caller) -> Any:
    """Begin an episode on a task that is chosen by id, or from a split by seed or index."""
    choice = await read_choice(request, TaskChoice)
    return await served.debug_table.begin(caller, served.debug_environment, choice)


@router.post("/step", response_model=DebugTurn, openapi_extra=body_of({JSON: DebugAction}))
async def debug_step(request: Request, served: Served, caller: Caller) -> Any:
    """Take an action. Its code runs in the sandbox."""
    return await served.debug_table.step(caller, await read_json(request))


@router.post("/auto_action", response_model=DebugAgentTurn, openapi_extra=body_of({JSON: AgentChoice}, required=False))
async def debug_auto_action(request: Request, served: Served, caller: Caller) -> Any:
    """Let an agent take the next step of your episode."""
    choice = await read_choice(request, AgentChoice)
    return await served.debug_table.step_by(caller, choice.agent)


@router.get("/state", response_model=DebugStanding)
async def debug_state(served: Served, caller: Caller) -> Any:
    """How far your episode has come."""
    return await served.debug_table.standing(caller)
