"""The debugging environment over REST."""

from fastapi import APIRouter
from pydantic import BaseModel

from reviewlab.envs.debug.models import DebugAction, DebugTaskFacts
from reviewlab.server.routes.episodes import Bodies, add_episode_routes
from reviewlab.server.services import Served
from reviewlab.server.turns import DebugAgentTurn, DebugStanding, DebugTurn

router = APIRouter(prefix="/api/debug", tags=["Debugging environment"])


class DebugTaskList(BaseModel):
    tasks: list[DebugTaskFacts]


@router.get("/tasks")
def list_debug_tasks(served: Served) -> DebugTaskList:
    """The programs to mend."""
    return DebugTaskList(tasks=served.debug_environment().tasks.facts())


add_episode_routes(
    router,
    Bodies(DebugAction, DebugTurn, DebugAgentTurn, DebugStanding),
    lambda served: served.debug_table,
    lambda served, _: served.debug_environment(),
    name_prefix="debug_",
)
