"""Episodes of one environment, for many callers at once."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread

from reviewlab.envs.environment import Environment, Step
from reviewlab.envs.selection import UnknownTaskError
from reviewlab.server.options import ServerOptions
from reviewlab.server.problems import Refusal
from reviewlab.server.sessions import Session, Sessions
from reviewlab.server.turns import TaskChoice

_THREADS = 32

_Result = TypeVar("_Result")
_Json = dict[str, Any]


class Episode:
    def __init__(self, environment: Environment[Any, Any], choice: TaskChoice) -> None:
        self._environment = environment
        try:
            self._last: Step[Any] = Step(environment.reset(**choice.model_dump()), 0.0, False, {})
        except UnknownTaskError as error:
            raise Refusal(404, error.cause, error.remedy) from error

    def step(self, action: Mapping[str, Any]) -> _Json:
        self._last = self._environment.step(action)
        return self.turn()

    def turn(self) -> _Json:
        last = self._last
        about = {"state": self._environment.state(), "task_id": last.observation.task_id}
        return last._asdict() | about | {"score": last.info.get("score")}


class Table:
    """Each has threads of its own, so that slow test runs in one environment do not hold up the other."""

    def __init__(self, options: ServerOptions) -> None:
        self.sessions = Sessions[Episode](
            options.max_sessions, options.idle_seconds, shares=options.is_for_this_machine
        )
        self._threads = CapacityLimiter(_THREADS)

    async def begin(self, session: Session, make: Callable[[], Environment[Any, Any]], choice: TaskChoice) -> _Json:
        episode = await self._aside(lambda: Episode(make(), choice))
        self.sessions.begin(session, episode)
        return episode.turn() | {"session_id": session.id}

    async def play(self, session: Session, move: Callable[[Episode], _Json]) -> _Json:
        seat = self.sessions.get(session)
        async with seat.lock:
            turn = await self._aside(lambda: move(seat.episode))
        seat.is_done = turn["done"]
        return turn | {"session_id": seat.session_id}

    async def standing(self, session: Session) -> _Json:
        if not (seat := self.sessions.find(session)):
            return {}
        async with seat.lock:
            return seat.episode.turn()

    async def _aside(self, work: Callable[[], _Result]) -> _Result:
        return await to_thread.run_sync(work, limiter=self._threads)
