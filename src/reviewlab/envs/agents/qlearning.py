"""Tabular Q-learning with replay. Nothing here knows one environment from the other."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from statistics import fmean
from typing import NamedTuple

from reviewlab.envs.agents.agent import Action, Macros, Situation, State, Transcript

# Episodes are short and only their score counts, so this is only a preference for ending sooner.
_DISCOUNT = 0.9999
_MAX_SWEEPS = 100
_TOLERANCE = 1e-7
_MIN_VISITS = 10


class Transition(NamedTuple):
    """One macro from start to end. `next_state` is None if the episode ended."""

    state: State
    macro: str
    reward: float
    next_state: State | None


@dataclass
class QEntry:
    """All that came of one macro in one state. Sums are enough for replay, so memory does not grow with episodes."""

    value: float = 0.0
    visits: int = 0
    rewards: float = 0.0
    led_to: Counter[State] = field(default_factory=Counter)


@dataclass
class QTable:
    rows: dict[State, dict[str, QEntry]] = field(default_factory=dict)

    def learn(self, transitions: Iterable[Transition]) -> None:
        for state, macro, reward, next_state in transitions:
            entry = self.rows.setdefault(state, {}).setdefault(macro, QEntry())
            entry.visits += 1
            entry.rewards += reward
            if next_state is not None:
                entry.led_to[next_state] += 1
        for _ in range(_MAX_SWEEPS):
            if self._sweep() < _TOLERANCE:
                break

    def best(self, state: State, macros: Sequence[str]) -> str | None:
        """A state that training never met goes by those most like it. None if nothing is known of these macros."""
        known = {other: row for other, row in self.rows.items() if not row.keys().isdisjoint(macros)}
        similarity = {other: _count_shared_features(state, other) for other in known}
        most = max(similarity.values(), default=0)
        rows = [row for other, row in known.items() if similarity[other] == most]
        tried = {macro: entries for macro in macros if (entries := [row[macro] for row in rows if macro in row])}
        values = {
            macro: fmean([entry.value for entry in entries], [entry.visits for entry in entries])
            for macro, entries in tried.items()
        }
        return max(values, key=values.__getitem__, default=None)

    def visits(self, state: State, macro: str) -> int:
        entry = self.rows.get(state, {}).get(macro)
        return entry.visits if entry else 0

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


def _count_shared_features(one: State, other: State) -> int:
    """Counted from the most telling, as far as the first that differs."""
    return next(
        (
            index
            for index, (feature, other_feature) in enumerate(zip(one, other, strict=False))
            if feature != other_feature
        ),
        len(one),
    )


@dataclass(frozen=True)
class QLearningAgent:
    """Plays by a table. With `exploration` it tries what it has seldom tried, and that often a macro at random."""

    table: QTable
    macros: Macros
    exploration: float = 0.0

    def act(self, transcript: Transcript) -> Action:
        situation = self.macros(transcript)
        return situation.options[self.choose(situation, transcript.seed)]

    def choose(self, situation: Situation, seed: int) -> str:
        # Seeded by the state, so that a macro which is drawn runs to its end, and twins are explored alike.
        state, macros = situation.state, list(situation.options)
        rng = Random(f"{seed} {state}")
        if self.exploration:
            if rng.random() < self.exploration:
                return rng.choice(macros)
            if new := [macro for macro in macros if self.table.visits(state, macro) < _MIN_VISITS]:
                return rng.choice(new)
        return self.table.best(state, macros) or rng.choice(macros)
