"""The agents of one environment."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from reviewlab.envs.agents.agent import Agent
from reviewlab.envs.agents.macros import Macros
from reviewlab.envs.agents.model import AgentPrompts


@dataclass(frozen=True)
class EnvironmentAgents:
    """`oracle` is given the tasks, with their answers. `blind` agents ignore the code. `named` tasks are reported."""

    heuristic: Agent
    macros: Macros
    briefing: AgentPrompts
    oracle: Callable[[Any], Agent]
    blind: Mapping[str, Agent]
    describe: Callable[[Any], str]  # an observation, in a line for a person who watches
    named: tuple[str, ...] = ()
