"""Episodes of one environment, for many callers at once."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread

from reviewlab.engine.reviewers.registry import is_model
from reviewlab.envs.agents.agent import Action, Agent, Transcript
from reviewlab.envs.agents.checkpoint import default_checkpoint
from reviewlab.envs.agents.registry import LEARNER, make_agent
from reviewlab.envs.environment import Environment, Step, under_way
from reviewlab.envs.selection import UnknownTaskError
from reviewlab.llm import ModelError
from reviewlab.server.options import ServerOptions
from reviewlab.server.problems import ApiError
from reviewlab.server.sessions import Session, Sessions
from reviewlab.server.turns import TaskChoice

_THREADS = 32

_Result = TypeVar("_Result")
_Json = dict[str, Any]


class _Episode:
    def __init__(self, environment: Environment[Any, Any], choice: TaskChoice) -> None:
        self._environment = environment
        try:
            self._transcript = Transcript(environment.reset(**choice.model_dump()), choice.seed or 0)
        except UnknownTaskError as error:
            raise ApiError(404, error.cause, error.remedy) from error

    @property
    def task_id(self) -> str:
        return str(self._transcript.start.task_id)

    def step(self, action: Action) -> _Json:
        step = self._environment.step(action)
        # Only what the environment accepted is of a bounded size.
        self._transcript.add({} if step.info["invalid"] else {k: v for k, v in action.items() if k != "metadata"}, step)
        return self.turn()

    def step_by(self, agent: Agent) -> _Json:
        action = agent.act(under_way(self._transcript))
        turn = self.step(action)
        return turn | {"action": None if turn["info"]["invalid"] else action}

    def turn(self) -> _Json:
        turns = self._transcript.turns
        last = turns[-1].step if turns else Step(self._transcript.start, 0.0, False, {})
        about = {"state": self._environment.state(), "task_id": self.task_id}
        return last._asdict() | about | {"score": last.info.get("score")}


class SessionPool:
    """Each has threads of its own, so that slow test runs in one environment do not hold up the other."""

    def __init__(self, environment: str, options: ServerOptions) -> None:
        self._environment, self._options = environment, options
        self._threads = CapacityLimiter(_THREADS)
        self.sessions = Sessions[_Episode](
            options.max_sessions, options.idle_seconds, shares=options.is_for_this_machine
        )

    async def begin(self, session: Session, make: Callable[[], Environment[Any, Any]], choice: TaskChoice) -> _Json:
        episode = await self._aside(lambda: _Episode(make(), choice))
        self.sessions.begin(session, episode)
        return episode.turn() | {"session_id": session.id}

    async def step(self, session: Session, action: Action) -> _Json:
        return await self._play(session, lambda episode: episode.step(action))

    def agents(self) -> list[str]:
        """The oracle is not among them: it would give the answers away."""
        options = self._options
        is_trained = not options.public and default_checkpoint(self._environment).is_file()
        models = [name for name in options.reviewers if is_model(name) and not options.models.offline]
        return ["heuristic", *[LEARNER] * is_trained, *models]

    async def step_by(self, session: Session, name: str) -> _Json:
        if name not in (allowed := self.agents()):
            raise ApiError(403, f"this server does not allow the agent '{name}'", f"Choose from: {', '.join(allowed)}.")
        options = self._options
        agent = partial(make_agent, name, self._environment, config=options.config, timeout=options.models.timeout)
        try:
            return await self._play(session, lambda episode: episode.step_by(agent()))
        except ModelError as error:
            raise ApiError(503, f"{name} gave no action: {error.cause}", error.remedy) from error

    async def standing(self, session: Session) -> _Json:
        if not (seat := self.sessions.find(session)):
            return {}
        async with seat.lock:
            return seat.episode.turn()

    async def _play(self, session: Session, move: Callable[[_Episode], _Json]) -> _Json:
        seat = self.sessions.get(session)
        async with seat.lock:
            turn = await self._aside(lambda: move(seat.episode))
        seat.is_done = turn["done"]
        return turn | {"session_id": seat.session_id}

    async def _aside(self, work: Callable[[], _Result]) -> _Result:
        return await to_thread.run_sync(work, limiter=self._threads)
