"""Whether the server is up, and what it allows."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from reviewlab import __version__
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import MAX_FILE_BYTES
from reviewlab.server.limits import MAX_DIFF_BYTES, MAX_FILES
from reviewlab.server.options import Mode
from reviewlab.server.services import Served, Services

router = APIRouter(tags=["Server"])


class Health(BaseModel):
    status: Literal["healthy"]


class Limits(BaseModel):
    files: int
    file_bytes: int
    diff_bytes: int
    upload_seconds: float


class ServerFacts(BaseModel):
    version: str
    mode: Mode
    reviewers: list[str] = Field(description="Those that /api/review may be asked for.")
    agents: list[str] = Field(description="Those that /api/auto_action may be asked for.")
    debug_agents: list[str] = Field(description="Those that /api/debug/auto_action may be asked for.")
    sandbox: str | None = Field(description="What isolates the debugging environment's code. Null where none can run.")
    shows_results: bool
    limits: Limits


@router.get("/health")
async def health() -> Health:
    """Needs no token."""
    return Health(status="healthy")


@router.get("/api/server")
def about(served: Served) -> ServerFacts:
    """What this server allows."""
    options = served.options
    return ServerFacts(
        version=__version__,
        mode=options.mode,
        reviewers=list(options.reviewers),
        agents=served.review_table.agents(),
        debug_agents=served.debug_table.agents(),
        sandbox=_sandbox(served),
        shows_results=not options.public,
        limits=Limits(
            files=MAX_FILES, file_bytes=MAX_FILE_BYTES, diff_bytes=MAX_DIFF_BYTES, upload_seconds=options.upload_seconds
        ),
    )


def _sandbox(served: Services) -> str | None:
    try:
        return served.debug_environment().isolation().describe()
    except ReviewlabError:
        return None
