"""The review environment over REST."""

from fastapi import APIRouter
from pydantic import BaseModel

from reviewlab.envs.review import ReviewAction, ReviewEnvironment, ReviewTasks
from reviewlab.envs.review.models import TaskFacts
from reviewlab.server.routes.episodes import Bodies, add_episode_routes
from reviewlab.server.services import Served, Services
from reviewlab.server.sessions import Caller
from reviewlab.server.turns import ReviewAgentTurn, ReviewStanding, ReviewTurn, TaskChoice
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


def _listed(facts: TaskFacts) -> ListedTask:
    own = {"split": "upload"} if is_upload(facts.id) else {}
    return ListedTask.model_validate(facts.model_dump() | own | {"is_custom_upload": bool(own)})


def _environment_for(served: Services, choice: TaskChoice) -> ReviewEnvironment:
    if choice.task_id and is_upload(choice.task_id):
        return ReviewEnvironment(served.uploads.tasks_of(choice.task_id))
    return served.review_environment()


add_episode_routes(
    router,
    Bodies(ReviewAction, ReviewTurn, ReviewAgentTurn, ReviewStanding),
    lambda served: served.review_table,
    _environment_for,
)
