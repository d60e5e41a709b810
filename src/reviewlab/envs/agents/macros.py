"""An environment as a learner sees it: a few kinds of state, and a few macro actions in each."""

from collections.abc import Callable
from typing import NamedTuple

from reviewlab.envs.agents.agent import Action, Transcript

State = tuple[str, ...]


class Situation(NamedTuple):
    """`state` has its most telling feature first. `options` has each open macro's next action.

    A macro goes on until the state changes, so `read_diffs` may take several steps.
    """

    state: State
    options: dict[str, Action]


Macros = Callable[[Transcript], Situation]


def situation(state: State, **options: Action | None) -> Situation:
    return Situation(state, {macro: action for macro, action in options.items() if action})
