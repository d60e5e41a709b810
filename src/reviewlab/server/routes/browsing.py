"""Reading an episode's files without taking a step, where that can earn nothing."""

from typing import Literal

from fastapi import APIRouter

from reviewlab.envs.review import ReviewEnvironment
from reviewlab.envs.review.models import ReviewEvent
from reviewlab.server.episodes import ServedEpisode
from reviewlab.server.services import ServicesDep
from reviewlab.server.sessions import EpisodeSessionDep

router = APIRouter(prefix="/api")


@router.get("/inspect", tags=["Review environment"])
async def inspect(
    action_type: Literal["inspect_diff", "inspect_file", "search"],
    services: ServicesDep,
    session: EpisodeSessionDep,
    path: str | None = None,
    text: str | None = None,
) -> ReviewEvent:
    """Open a diff or a file, or search, once your episode is over."""

    def read(episode: ServedEpisode) -> ReviewEvent:
        assert isinstance(episode.environment, ReviewEnvironment)
        return episode.environment.inspect({"action_type": action_type, "path": path, "text": text})

    return await services.pools["review"].read(session, read)
