"""Sessions of the REST routes. Their episodes are closed when they are replaced, idle or evicted."""

import asyncio
import re
import secrets
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, NamedTuple, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Cookie, Depends, Header, Query, Response

from reviewlab.core.text import count
from reviewlab.engine.reviewers.registry import is_model
from reviewlab.envs.agents.checkpoint import default_checkpoint
from reviewlab.envs.agents.registry import LEARNER, make_agent
from reviewlab.envs.environment import Environment, NoEpisodeError
from reviewlab.llm.failures import ModelError
from reviewlab.server.episodes import Json, ServedEpisode
from reviewlab.server.errors import ApiError
from reviewlab.server.options import ServerOptions
from reviewlab.server.schemas import TaskChoice

SESSION_HEADER, SESSION_COOKIE = "X-Session-Id", "reviewlab_session"

_ID = re.compile(r"[A-Za-z0-9._-]{1,128}")
_MAX_UNCLAIMED = 256
_THREADS = 32

_Result = TypeVar("_Result")


class Session(NamedTuple):
    """A client's session. It is claimed once the client sends its id back, which a plain curl never does.

    `episode` names one of several episodes. Whoever knows that name can play it, from any session.
    """

    id: str
    is_claimed: bool
    episode: str = ""

    @property
    def slot_name(self) -> str:
        return f"episode:{self.episode}" if self.episode else self.id


async def _get_session(
    response: Response,
    header: Annotated[
        str,
        Header(alias=SESSION_HEADER, pattern=f"^({_ID.pattern})?$", description="Gives you an episode of your own."),
    ] = "",
    cookie: Annotated[str, Cookie(alias=SESSION_COOKIE, include_in_schema=False)] = "",
) -> Session:
    shown = header or (cookie if _ID.fullmatch(cookie) else "")
    session = Session(shown or secrets.token_hex(16), bool(shown))
    response.headers[SESSION_HEADER] = session.id
    if not shown:
        response.set_cookie(SESSION_COOKIE, session.id, httponly=True, samesite="strict")
    return session


SessionDep = Annotated[Session, Depends(_get_session)]


async def _get_episode_session(
    session: SessionDep,
    episode: Annotated[
        str, Query(pattern=f"^({_ID.pattern})?$", description="An id of your own, to play several episodes at once.")
    ] = "",
) -> Session:
    return Session(session.id, True, episode) if episode else session


EpisodeSessionDep = Annotated[Session, Depends(_get_episode_session)]


@dataclass
class SessionSlot:
    """A session's episode, with its bookkeeping. `is_borrowed` means that a client with no session has used it."""

    session_id: str
    episode: ServedEpisode
    is_claimed: bool
    is_borrowed: bool = False
    is_done: bool = False
    used_at: float = field(default_factory=time.monotonic)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def close(self) -> None:
        async with self.lock:  # a step may still be running in its workspace
            await to_thread.run_sync(self.episode.environment.close)


class SessionStore:
    """The episodes by session, for use on the event loop only.

    On a server for this machine only, a client with no session gets the newest unclaimed episode.
    """

    def __init__(self, options: ServerOptions) -> None:
        self._limit, self._idle_seconds = options.max_sessions, options.idle_seconds
        self._allows_anonymous = options.is_local_only
        self._slots: dict[str, SessionSlot] = {}
        self._closing: set[asyncio.Task[None]] = set()

    def begin(self, session: Session, episode: ServedEpisode) -> None:
        self._drop(self._slots.keys() & {session.slot_name})
        if len(self._slots) >= self._limit:
            self.expire()
        if len(self._slots) >= self._limit:
            self._drop([self._choose_eviction(session)])
        self._slots[session.slot_name] = SessionSlot(session.id, episode, session.is_claimed)

    def find(self, session: Session) -> SessionSlot | None:
        if session.is_claimed or not self._allows_anonymous:
            slot = self._slots.get(session.slot_name)
        else:
            slot = next((slot for slot in reversed(self._slots.values()) if not slot.is_claimed), None)
        if slot is None or self._is_idle(slot):
            return None
        slot.is_claimed, slot.is_borrowed, slot.used_at = session.is_claimed, not session.is_claimed, time.monotonic()
        return slot

    def get(self, session: Session) -> SessionSlot:
        if slot := self.find(session):
            return slot
        if session.is_claimed or self._allows_anonymous:
            raise NoEpisodeError("no episode has begun, or it was idle for too long", "Call reset first.")
        remedy = f"Call reset, and send back its {SESSION_HEADER} header or cookie."
        raise NoEpisodeError("no session was given", remedy)

    def expire(self) -> None:
        self._drop(name for name, slot in self._slots.items() if self._is_idle(slot))

    def end_task(self, task_id: str) -> None:
        self._drop(name for name, slot in self._slots.items() if slot.episode.task_id == task_id)

    async def close(self) -> None:
        self._drop(self._slots)
        await asyncio.gather(*self._closing)

    def _drop(self, names: Iterable[str]) -> None:
        for name in list(names):
            closing = asyncio.create_task(self._slots.pop(name).close())
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)

    def _is_idle(self, slot: SessionSlot) -> bool:
        return time.monotonic() - slot.used_at > self._idle_seconds and not slot.lock.locked()

    def _choose_eviction(self, session: Session) -> str:
        """Picks an episode to drop: one that has ended, or that its client has left for a newer one."""
        unclaimed = [name for name, slot in self._slots.items() if not slot.is_claimed and self._allows_anonymous]
        left = unclaimed[:-1] if session.is_claimed else unclaimed
        own = (name for name, slot in self._slots.items() if slot.session_id == session.id)
        spare = [
            *(name for name, slot in self._slots.items() if slot.is_done),
            *(name for name in left if self._slots[name].is_borrowed or len(left) > _MAX_UNCLAIMED),
            *sorted(own, key=lambda name: self._slots[name].used_at),
        ]
        if not spare:
            cause = f"the server is full: it has {count(self._limit, 'episode')} under way"
            raise ApiError(503, cause, "Try again when one has ended, or start the server with --max-sessions N.")
        return spare[0]


class SessionPool:
    """The sessions of one environment, with their own threads so that slow tests do not hold up the other."""

    def __init__(self, environment: str, options: ServerOptions) -> None:
        self._environment, self._options = environment, options
        self._threads = CapacityLimiter(_THREADS)
        self.sessions = SessionStore(options)

    async def begin(self, session: Session, make: Callable[[], Environment[Any, Any]], choice: TaskChoice) -> Json:
        episode = await to_thread.run_sync(lambda: ServedEpisode(make(), choice), limiter=self._threads)
        try:
            self.sessions.begin(session, episode)
        except ApiError:
            await to_thread.run_sync(episode.environment.close)
            raise
        return episode.describe_turn() | {"session_id": session.id}

    def list_agents(self) -> list[str]:
        """Lists the agents that a client may ask for. The oracle is left out, since it would reveal the answers."""
        options = self._options
        is_trained = not options.public and default_checkpoint(self._environment).is_file()
        models = [name for name in options.reviewers if is_model(name) and not options.models.offline]
        return ["heuristic", *[LEARNER] * is_trained, *models]

    async def step_by(self, session: Session, name: str, steps: int | None) -> Json:
        if name not in (allowed := self.list_agents()):
            raise ApiError(403, f"this server does not allow the agent '{name}'", f"Choose from: {', '.join(allowed)}.")
        options = self._options
        agent = partial(make_agent, name, self._environment, config=options.config, timeout=options.models.timeout)
        try:
            return await self.play(session, lambda episode: episode.step_by(agent(), name), steps)
        except ModelError as error:
            raise ApiError(503, f"{name} gave no action: {error.cause}", error.remedy) from error

    async def get_status(self, session: Session) -> Json:
        if not (slot := self.sessions.find(session)):
            return {}
        async with slot.lock:
            return slot.episode.describe_turn()

    async def play(self, session: Session, move: Callable[[ServedEpisode], Json], steps: int | None) -> Json:
        def play_move(episode: ServedEpisode) -> Json:
            episode.require_steps(steps)
            return move(episode)

        slot = self.sessions.get(session)
        return await self._use(slot, play_move) | {"session_id": slot.session_id}

    async def read(self, session: Session, read: Callable[[ServedEpisode], _Result]) -> _Result:
        """Reads from the session's episode, once any step under way has ended."""
        return await self._use(self.sessions.get(session), read)

    async def _use(self, slot: SessionSlot, use: Callable[[ServedEpisode], _Result]) -> _Result:
        async with slot.lock:
            try:
                return await to_thread.run_sync(use, slot.episode, limiter=self._threads)
            finally:
                slot.is_done, slot.used_at = slot.episode.is_done, time.monotonic()
