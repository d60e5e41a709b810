"""The `Agent` protocol, and the types that agents share."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from pydantic import BaseModel

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.environment import Step

Action = Mapping[str, Any]


class TranscriptStep(NamedTuple):
    """An action and its result."""

    action: Action
    step: Step[Any]


@dataclass
class Transcript:
    """An episode so far, which is all that an agent may know. `seed` is for an agent that makes random choices."""

    start: Any
    seed: int = 0
    turns: list[TranscriptStep] = field(default_factory=list)

    @property
    def observation(self) -> Any:
        return self.turns[-1].step.observation if self.turns else self.start

    @property
    def done(self) -> bool:
        return bool(self.turns) and self.turns[-1].step.done

    def add(self, action: BaseModel | Action, step: Step[Any]) -> None:
        fields = action.model_dump(exclude_none=True) if isinstance(action, BaseModel) else action
        self.turns.append(TranscriptStep(fields, step))

    def list_actions(self, action_type: str) -> list[Action]:
        """Returns the valid actions of this type so far."""
        return [
            turn.action
            for turn in self.turns
            if not turn.step.info["invalid"] and turn.action["action_type"] == action_type
        ]


class Agent(Protocol):
    """A stateless policy. One agent can therefore serve many episodes, or take over one that another began."""

    def act(self, transcript: Transcript) -> Action: ...


@dataclass(frozen=True)
class ByKind:
    """An agent that plays only some kinds of task, with an agent for each."""

    name: str
    agents: Mapping[str, Agent]

    def act(self, transcript: Transcript) -> Action:
        if (kind := transcript.start.kind) not in self.agents:
            raise refuse_kind(self.name, kind)
        return self.agents[kind].act(transcript)


CHOOSE_AGENT = "Give --agent with a model such as openai:MODEL, your own FILE.py, oracle or blind."


def can_play(agent: Agent, task: Any) -> bool:
    return not isinstance(agent, ByKind) or task.kind in agent.agents


def refuse_kind(agent: str, kind: str) -> ReviewlabError:
    return ReviewlabError(f"the agent {agent} plays no {'small' if kind == 'function' else kind} task", CHOOSE_AGENT)


State = tuple[str, ...]


class Situation(NamedTuple):
    """What Q-learning sees of an episode: an abstract state and the available macro actions.

    `state` has its most important feature first, and `options` has each macro's next action. A macro repeats until the
    state changes, so `read_diffs` may take several steps.
    """

    state: State
    options: dict[str, Action]


Macros = Callable[[Transcript], Situation]


def make_situation(state: State, **options: Action | None) -> Situation:
    return Situation(state, {macro: action for macro, action in options.items() if action})


@dataclass(frozen=True)
class AgentPrompts:
    """An environment's prompts for a model agent. None may show the task's id, which a model could memorise.

    To make room, an older step's `result` gives way to its `summary`. `status` follows the last step, and
    `max_tokens` bounds a prompt however large the model's window is.
    """

    rules: str
    action: type[BaseModel]
    task: Callable[[Any], str]
    result: Callable[[Any], str]
    summary: Callable[[Any], str] | None = None
    status: Callable[[Any], str] | None = None
    max_tokens: int = sys.maxsize


@dataclass(frozen=True)
class BuiltinAgents:
    """The built-in agents of one environment.

    `oracle` is given the tasks with their answers, and the `blind` baselines ignore the code. So do the `informed`
    ones, which are given the tasks for a hint. `env eval` always reports the `named` tasks. The heuristic and the
    macros know only the `macro_kind` of task, where there are several kinds.
    """

    heuristic: Agent
    macros: Macros
    prompts: Callable[[Any], AgentPrompts]  # for the episode with this first observation
    oracle: Callable[[Any], Agent]
    blind: Mapping[str, Agent]
    describe: Callable[[Any], str]  # an observation, in a line for the terminal
    named: tuple[str, ...] = ()
    informed: Mapping[str, Callable[[Any], Agent]] = field(default_factory=dict)
    macro_kind: str | None = None

    def restrict(self, name: str, agent: Agent) -> Agent:
        """Keeps an agent that uses the macros to the tasks that they know."""
        return ByKind(name, {self.macro_kind: agent}) if self.macro_kind else agent
