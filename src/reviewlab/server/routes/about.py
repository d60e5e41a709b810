"""Whether the server is up, and what it allows."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from reviewlab import __version__
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import MAX_FILE_BYTES
from reviewlab.server.limits import MAX_DESCRIPTION, MAX_DIFF_BYTES, MAX_FILES, MAX_TITLE
from reviewlab.server.options import Mode
from reviewlab.server.services import ServicesDep

router = APIRouter(tags=["Server"])


class Health(BaseModel):
    """The response of the health check."""

    status: Literal["healthy"]


class UploadLimits(BaseModel):
    """The limits on what a client may send."""

    files: int
    file_bytes: int
    diff_bytes: int
    title_characters: int
    description_characters: int
    upload_seconds: float


class ServerInfo(BaseModel):
    """What this server allows."""

    version: str
    mode: Mode
    reviewers: list[str] = Field(description="Those that /api/review may be asked for.")
    agents: list[str] = Field(description="Those that /api/auto_action may be asked for.")
    debug_agents: list[str] = Field(description="Those that /api/debug/auto_action may be asked for.")
    sandbox: str | None = Field(description="What isolates the debugging environment's code. Null where none can run.")
    shows_results: bool
    limits: UploadLimits


@router.get("/health")
async def health() -> Health:
    """Needs no token."""
    return Health(status="healthy")


@router.get("/api/server")
def about(services: ServicesDep) -> ServerInfo:
    """What this server allows."""
    options = services.options
    try:
        sandbox = services.make_debug_environment().isolation().describe()
    except ReviewlabError:
        sandbox = None
    return ServerInfo(
        version=__version__,
        mode=options.mode,
        reviewers=list(options.reviewers),
        agents=services.pools["review"].list_agents(),
        debug_agents=services.pools["debug"].list_agents(),
        sandbox=sandbox,
        shows_results=not options.public,
        limits=UploadLimits(
            files=MAX_FILES,
            file_bytes=MAX_FILE_BYTES,
            diff_bytes=MAX_DIFF_BYTES,
            title_characters=MAX_TITLE,
            description_characters=MAX_DESCRIPTION,
            upload_seconds=options.upload_seconds,
        ),
    )
