"""Reading an episode's files without taking a step, where that can earn nothing."""

from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

from fastapi import APIRouter, Query
from pydantic import BaseModel

from reviewlab.core.secrets.files import mask_file
from reviewlab.envs.debug import DebugEnvironment, DebugState
from reviewlab.envs.debug.edits import FileEdit, list_edits
from reviewlab.envs.debug.repository.browsing import find_lines, normalize_path, read_file
from reviewlab.envs.review import ReviewEnvironment
from reviewlab.envs.review.models import ReviewEvent
from reviewlab.server.episodes import ServedEpisode
from reviewlab.server.errors import ApiError
from reviewlab.server.services import Services, ServicesDep
from reviewlab.server.sessions import EpisodeSessionDep, Session

if TYPE_CHECKING:
    from reviewlab.evals.tasks.workspace import Workspace

_MAX_HITS, _MAX_HIT_LENGTH = 200, 300
_DEBUG = "Debugging environment"

_Result = TypeVar("_Result")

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


class WorkspaceFiles(BaseModel):
    """The files of a repository task."""

    paths: list[str]


class WorkspaceFile(BaseModel):
    """A file as it now is, with its secrets masked."""

    text: str


class WorkspaceHit(BaseModel):
    """A line that a search found."""

    path: str
    line: int
    text: str


class WorkspaceSearch(BaseModel):
    """The first lines that hold a text, in any case."""

    hits: list[WorkspaceHit]
    has_more: bool


class WorkspaceChanges(BaseModel):
    """All that the episode has changed."""

    edits: list[FileEdit]


async def _read_workspace(services: Services, session: Session, read: Callable[["Workspace"], _Result]) -> _Result:
    def read_episode(episode: ServedEpisode) -> _Result:
        assert isinstance(episode.environment, DebugEnvironment)
        if (workspace := episode.environment.workspace) is None:
            raise ApiError(400, "this task is one function, and has no files", "Its code is in the observation.")
        return read(workspace)

    return await services.pools["debug"].read(session, read_episode)


@router.get("/debug/files", tags=[_DEBUG])
async def list_files(services: ServicesDep, session: EpisodeSessionDep) -> WorkspaceFiles:
    """List the files of your repository task. Like the other ways to read it, this takes no step."""
    paths = await _read_workspace(services, session, lambda workspace: workspace.files())
    return WorkspaceFiles(paths=list(filter(str.isprintable, paths)))


@router.get("/debug/file", tags=[_DEBUG])
async def open_file(path: str, services: ServicesDep, session: EpisodeSessionDep) -> WorkspaceFile:
    """Read a file of your repository task."""
    path = normalize_path(path)
    text = await _read_workspace(services, session, lambda workspace: mask_file(path, read_file(workspace, path)))
    return WorkspaceFile(text=text)


@router.get("/debug/search", tags=[_DEBUG])
async def search_files(
    text: Annotated[str, Query(min_length=1)], services: ServicesDep, session: EpisodeSessionDep
) -> WorkspaceSearch:
    """Search the files of your repository task."""
    found = await _read_workspace(services, session, lambda files: list(islice(find_lines(files, text), _MAX_HITS + 1)))
    hits = [WorkspaceHit(path=hit.path, line=hit.line, text=hit.text.strip()[:_MAX_HIT_LENGTH]) for hit in found]
    return WorkspaceSearch(hits=hits[:_MAX_HITS], has_more=len(hits) > _MAX_HITS)


@router.get("/debug/changes", tags=[_DEBUG])
async def list_changes(services: ServicesDep, session: EpisodeSessionDep) -> WorkspaceChanges:
    """The diff of your repository task so far, by file."""

    def read(episode: ServedEpisode) -> list[FileEdit]:
        state = episode.environment.state()
        return list_edits(DebugState(current_code=state.current_code), state)

    return WorkspaceChanges(edits=await services.pools["debug"].read(session, read))
