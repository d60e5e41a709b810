"""One episode that the REST routes serve. Its methods block, so they run in a thread."""

from typing import Any

from reviewlab.core.text import count
from reviewlab.envs.agents.agent import Action, Agent, Transcript
from reviewlab.envs.debug.edits import list_edits
from reviewlab.envs.debug.models import DebugState
from reviewlab.envs.environment import Environment, Step
from reviewlab.envs.selection import UnknownTaskError
from reviewlab.llm.failures import ModelError
from reviewlab.server.errors import ApiError
from reviewlab.server.schemas import TaskChoice

Json = dict[str, Any]


class ServedEpisode:
    """An environment after its reset, with every step so far and who took it."""

    def __init__(self, environment: Environment[Any, Any], choice: TaskChoice) -> None:
        self.environment = environment
        try:
            self._transcript = Transcript(environment.reset(**choice.model_dump()), choice.seed or 0)
        except UnknownTaskError as error:
            raise ApiError(404, error.cause, error.remedy) from error
        self._agents: list[str | None] = [None]
        self._states = [environment.state()]
        self.task_id: str = self._transcript.start.task_id

    @property
    def is_done(self) -> bool:
        return bool(self._states[-1].done)

    def require_steps(self, expected: int | None) -> None:
        """Refuses a request that was sent twice, or by a client that has missed a step."""
        if expected not in (None, taken := len(self._transcript.turns)):
            cause = f"the episode has taken {count(taken, 'step')}, not {expected}"
            raise ApiError(409, cause, "Read its history, and send the action again if you still want it.")

    def step(self, action: Action, agent: str | None = None) -> Json:
        try:
            step = self.environment.step(action)
        except ModelError as error:
            self._states[-1] = self.environment.state()
            raise ApiError(503, f"the episode is over and has no score: {error.cause}", error.remedy) from error
        # Only what the environment accepted is of a bounded size.
        self._transcript.add({} if step.info["invalid"] else {k: v for k, v in action.items() if k != "metadata"}, step)
        self._agents.append(agent)
        self._states.append(self.environment.state())
        return self.describe_turn()

    def step_by(self, agent: Agent, name: str) -> Json:
        self.environment.require_episode()
        action = agent.act(self._transcript)
        turn = self.step(action, name)
        return turn | {"action": None if turn["info"]["invalid"] else action}

    def describe_turn(self) -> Json:
        _, last = self._get_move(-1)
        about = {"state": self._states[-1], "task_id": self.task_id}
        return last._asdict() | about | {"done": self.is_done, "score": last.info.get("score")}

    def describe_history(self, since: int) -> Json:
        steps = len(self._transcript.turns)
        moves = [self._describe_move(number) for number in range(since, steps + 1)]
        return {"task_id": self.task_id, "steps": steps, "done": self.is_done, "moves": moves}

    def _describe_move(self, number: int) -> Json:
        action, step = self._get_move(number)
        move = step._asdict() | {"action": action or None, "agent": self._agents[number]}
        if isinstance(state := self._states[number], DebugState):
            move["edits"] = list_edits(self._states[max(number - 1, 0)], state)
        return move

    def _get_move(self, number: int) -> tuple[Action, Step[Any]]:
        return [({}, Step(self._transcript.start, 0.0, False, {})), *self._transcript.turns][number]
