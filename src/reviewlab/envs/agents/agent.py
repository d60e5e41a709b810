"""The `Agent` seam."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from pydantic import BaseModel

from reviewlab.envs.agents.model import AgentPrompts
from reviewlab.envs.environment import Step

Action = Mapping[str, Any]


class Turn(NamedTuple):
    action: Action
    step: Step[Any]


@dataclass
class Transcript:
    """An episode so far, and all that an agent may know. `seed` is for an agent that leaves something to chance."""

    start: Any
    seed: int = 0
    turns: list[Turn] = field(default_factory=list)

    @property
    def observation(self) -> Any:
        return self.turns[-1].step.observation if self.turns else self.start

    @property
    def done(self) -> bool:
        return bool(self.turns) and self.turns[-1].step.done

    def add(self, action: BaseModel | Action, step: Step[Any]) -> None:
        fields = action.model_dump(exclude_none=True) if isinstance(action, BaseModel) else action
        self.turns.append(Turn(fields, step))

    def taken(self, action_type: str) -> list[Action]:
        """The actions of this type that were not refused."""
        return [
            turn.action
            for turn in self.turns
            if not turn.step.info["invalid"] and turn.action["action_type"] == action_type
        ]


class Agent(Protocol):
    """It keeps nothing between calls, so one agent serves many episodes and can take over one that another began."""

    def act(self, transcript: Transcript) -> Action: ...


State = tuple[str, ...]


class Situation(NamedTuple):
    """`state` has its most telling feature first. `options` has each open macro's next action.

    A macro goes on until the state changes, so `read_diffs` may take several steps.
    """

    state: State
    options: dict[str, Action]


Macros = Callable[[Transcript], Situation]


def make_situation(state: State, **options: Action | None) -> Situation:
    return Situation(state, {macro: action for macro, action in options.items() if action})


@dataclass(frozen=True)
class BuiltinAgents:
    """`oracle` is given the tasks, with their answers. `blind` agents ignore the code. `named` tasks are reported."""

    heuristic: Agent
    macros: Macros
    prompts: AgentPrompts
    oracle: Callable[[Any], Agent]
    blind: Mapping[str, Agent]
    describe: Callable[[Any], str]  # an observation, in a line for a person who watches
    named: tuple[str, ...] = ()
