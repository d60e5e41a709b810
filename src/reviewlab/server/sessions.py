"""The episodes of the REST routes: one for each session, freed when idle."""

import asyncio
import re
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Generic, NamedTuple, TypeVar

from fastapi import Cookie, Depends, Header, Response

from reviewlab.core.text import count
from reviewlab.envs.environment import NoEpisodeError
from reviewlab.server.problems import ApiError

SESSION_HEADER, SESSION_COOKIE = "X-Session-Id", "reviewlab_session"

_ID = re.compile(r"[A-Za-z0-9._-]{1,128}")
_MOST_UNCLAIMED = 256

_Episode = TypeVar("_Episode")


class Session(NamedTuple):
    """A session is claimed once its caller has shown its id. A plain curl never does."""

    id: str
    is_claimed: bool


async def _session(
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


Caller = Annotated[Session, Depends(_session)]


@dataclass
class SessionSlot(Generic[_Episode]):
    """`is_borrowed`: a caller with no session has used it."""

    session_id: str
    episode: _Episode
    is_claimed: bool
    is_borrowed: bool = False
    is_done: bool = False
    used_at: float = field(default_factory=time.monotonic)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Sessions(Generic[_Episode]):
    """Used from the event loop alone. With `shares`, a caller with no session gets the newest unclaimed episode."""

    def __init__(self, most: int, idle_seconds: float, *, shares: bool) -> None:
        self._most, self._idle_seconds, self._shares = most, idle_seconds, shares
        self._seats: dict[str, SessionSlot[_Episode]] = {}

    def begin(self, session: Session, episode: _Episode) -> None:
        self._seats.pop(session.id, None)
        if len(self._seats) >= self._most:
            self.expire()
        if len(self._seats) >= self._most:
            del self._seats[self._spare(session)]
        self._seats[session.id] = SessionSlot(session.id, episode, session.is_claimed)

    def find(self, session: Session) -> SessionSlot[_Episode] | None:
        if session.is_claimed or not self._shares:
            seat = self._seats.get(session.id)
        else:
            seat = next((each for each in reversed(self._seats.values()) if not each.is_claimed), None)
        if seat is None or self._is_idle(seat):
            return None
        seat.is_claimed, seat.is_borrowed, seat.used_at = session.is_claimed, not session.is_claimed, time.monotonic()
        return seat

    def get(self, session: Session) -> SessionSlot[_Episode]:
        if seat := self.find(session):
            return seat
        if session.is_claimed or self._shares:
            raise NoEpisodeError("no episode has begun, or it was idle for too long", "Call reset first.")
        raise NoEpisodeError(
            "no session was given", f"Call reset, and send back its {SESSION_HEADER} header or cookie."
        )

    def expire(self) -> None:
        self._seats = {name: seat for name, seat in self._seats.items() if not self._is_idle(seat)}

    def end(self, is_unwanted: Callable[[_Episode], bool]) -> None:
        self._seats = {name: seat for name, seat in self._seats.items() if not is_unwanted(seat.episode)}

    def _is_idle(self, seat: SessionSlot[_Episode]) -> bool:
        return time.monotonic() - seat.used_at > self._idle_seconds and not seat.lock.locked()

    def _spare(self, newcomer: Session) -> str:
        """An episode that nobody will miss: one that has ended, or that a plain curl has left for a newer one."""
        unclaimed = [name for name, seat in self._seats.items() if not seat.is_claimed and self._shares]
        left = unclaimed[:-1] if newcomer.is_claimed else unclaimed
        spare = [
            *(name for name, seat in self._seats.items() if seat.is_done),
            *(name for name in left if self._seats[name].is_borrowed or len(left) > _MOST_UNCLAIMED),
        ]
        if not spare:
            cause = f"the server is full: it has {count(self._most, 'episode')} under way"
            raise ApiError(503, cause, "Try again when one has ended, or start the server with --max-sessions N.")
        return spare[0]
