"""The agents of one environment."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from reviewlab.agents.agent import Agent
from reviewlab.agents.macros import Macros
from reviewlab.agents.model import Briefing


@dataclass(frozen=True)
class Cast:
    """`oracle` is given the tasks, with their answers. `blind` agents ignore the code. `named` tasks are reported."""

    heuristic: Agent
    macros: Macros
    briefing: Briefing
    oracle: Callable[[Any], Agent]
    blind: Mapping[str, Agent]
    describe: Callable[[Any], str]  # an observation, in a line for a person who watches
    named: tuple[str, ...] = ()
