"""Tabular Q-learning with experience replay, for either environment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq
from random import Random
from statistics import fmean
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator, FiniteFloat, PlainSerializer, PositiveInt

from reviewlab.envs.agents.agent import Action, Macros, Situation, State, Transcript

# Episodes are short and only their score counts, so this is only a preference for ending sooner.
_DISCOUNT = 0.9999
_MAX_SWEEPS = 100
_TOLERANCE = 1e-7
_MIN_VISITS = 10


class Transition(NamedTuple):
    """One macro action from start to end. `next_state` is None if the episode ended."""

    state: State
    macro: str
    reward: float
    next_state: State | None


# In a checkpoint, a state is written as its features with slashes between them.
StateKey = Annotated[
    State,
    BeforeValidator(lambda state: state.split(" / ") if isinstance(state, str) else state),
    PlainSerializer(" / ".join),
]


@dataclass
class QEntry:
    """The Q-value of one macro in one state. Replay needs only these sums, so memory does not grow with episodes."""

    value: FiniteFloat
    visits: PositiveInt
    rewards: FiniteFloat
    led_to: dict[StateKey, PositiveInt]


@dataclass
class QTable:
    """The Q-values, by state and macro action."""

    rows: dict[State, dict[str, QEntry]] = field(default_factory=dict)

    def learn(self, transitions: Iterable[Transition]) -> None:
        for state, macro, reward, next_state in transitions:
            entry = self.rows.setdefault(state, {}).setdefault(macro, QEntry(0.0, 0, 0.0, {}))
            entry.visits += 1
            entry.rewards += reward
            if next_state is not None:
                entry.led_to[next_state] = entry.led_to.get(next_state, 0) + 1
        for _ in range(_MAX_SWEEPS):
            if self._sweep() < _TOLERANCE:
                break

    def is_explored(self, state: State, macro: str) -> bool:
        """Whether a macro was tried often enough, and so were those that can follow it, on which its value rests."""
        if not (entry := self.rows.get(state, {}).get(macro)):
            return False
        following = (later for next_state in entry.led_to for later in self.rows.get(next_state, {}).values())
        is_unsure = entry.visits < _MIN_VISITS**2 and any(later.visits < _MIN_VISITS for later in following)
        return entry.visits >= _MIN_VISITS and not is_unsure

    def choose_best(self, state: State, macros: Sequence[str]) -> str | None:
        """Returns the best macro, or None if none was tried. An unseen state uses the most similar ones."""
        known = {other: row for other, row in self.rows.items() if not row.keys().isdisjoint(macros)}
        similarity = {other: sum(takewhile(bool, map(eq, state, other))) for other in known}  # the common prefix
        most = max(similarity.values(), default=0)
        rows = [row for other, row in known.items() if similarity[other] == most]
        tried = {macro: entries for macro in macros if (entries := [row[macro] for row in rows if macro in row])}
        values = {
            macro: fmean([entry.value for entry in entries], [entry.visits for entry in entries])
            for macro, entries in tried.items()
        }
        return max(values, key=values.__getitem__, default=None)

    def _sweep(self) -> float:
        """Sets each Q(s, a) to the mean of r + max Q(s', a') over its transitions, and gives the largest change."""
        state_values = {state: max(entry.value for entry in row.values()) for state, row in self.rows.items()}
        change = 0.0
        for row in self.rows.values():
            for entry in row.values():
                later = sum(times * state_values.get(next_state, 0.0) for next_state, times in entry.led_to.items())
                value = (entry.rewards + _DISCOUNT * later) / entry.visits
                change, entry.value = max(change, abs(value - entry.value)), value
        return change


@dataclass(frozen=True)
class QLearningAgent:
    """An epsilon-greedy policy over a Q-table. With `exploration` (epsilon) above 0, it prefers seldom tried macros."""

    table: QTable
    macros: Macros
    exploration: float = 0.0

    def act(self, transcript: Transcript) -> Action:
        situation = self.macros(transcript)
        return situation.options[self.choose(situation, transcript.seed)]

    def choose(self, situation: Situation, seed: int) -> str:
        # Seeded by the state, so that a randomly drawn macro runs to its end, and twins are explored alike.
        state, macros = situation.state, list(situation.options)
        rng = Random(f"{seed} {state}")
        if self.exploration:
            if rng.random() < self.exploration:
                return rng.choice(macros)
            if new := [macro for macro in macros if not self.table.is_explored(state, macro)]:
                return rng.choice(new)
        return self.table.choose_best(state, macros) or rng.choice(macros)
