"""Tabular Q-learning with replay. Nothing here knows one environment from the other."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from statistics import fmean
from typing import NamedTuple

from reviewlab.envs.agents.agent import Action, Transcript
from reviewlab.envs.agents.macros import Macros, Situation, State

# Episodes are short and only their score counts, so this is only a preference for ending sooner.
_DISCOUNT = 0.9999
_MOST_SWEEPS = 100
_SETTLED = 1e-7
_TRIES_BEFORE_TRUST = 10


class Transition(NamedTuple):
    """One macro from start to end. `after` is None if the episode ended."""

    state: State
    macro: str
    reward: float
    after: State | None


@dataclass
class Cell:
    """All that came of one macro in one state. Sums are enough for replay, so memory does not grow with episodes."""

    value: float = 0.0
    visits: int = 0
    rewards: float = 0.0
    led_to: Counter[State] = field(default_factory=Counter)


@dataclass
class QTable:
    rows: dict[State, dict[str, Cell]] = field(default_factory=dict)

    def learn(self, transitions: Iterable[Transition]) -> None:
        for state, macro, reward, after in transitions:
            cell = self.rows.setdefault(state, {}).setdefault(macro, Cell())
            cell.visits += 1
            cell.rewards += reward
            if after is not None:
                cell.led_to[after] += 1
        for _ in range(_MOST_SWEEPS):
            if self._sweep() < _SETTLED:
                break

    def best(self, state: State, macros: Sequence[str]) -> str | None:
        """A state that training never met goes by those most like it. None if nothing is known of these macros."""
        known = {other: row for other, row in self.rows.items() if not row.keys().isdisjoint(macros)}
        likeness = {other: _shared_features(state, other) for other in known}
        most = max(likeness.values(), default=0)
        rows = [row for other, row in known.items() if likeness[other] == most]
        tried = {macro: cells for macro in macros if (cells := [row[macro] for row in rows if macro in row])}
        values = {macro: fmean([x.value for x in cells], [x.visits for x in cells]) for macro, cells in tried.items()}
        return max(values, key=values.__getitem__, default=None)

    def visits(self, state: State, macro: str) -> int:
        cell = self.rows.get(state, {}).get(macro)
        return cell.visits if cell else 0

    def _sweep(self) -> float:
        """Sets each Q(s, a) to the mean of r + max Q(s', a') over its transitions, and gives the largest change."""
        worth = {state: max(cell.value for cell in row.values()) for state, row in self.rows.items()}
        change = 0.0
        for row in self.rows.values():
            for cell in row.values():
                later = sum(times * worth.get(after, 0.0) for after, times in cell.led_to.items())
                value = (cell.rewards + _DISCOUNT * later) / cell.visits
                change, cell.value = max(change, abs(value - cell.value)), value
        return change


def _shared_features(one: State, other: State) -> int:
    """Counted from the most telling, as far as the first that differs."""
    return next((at for at, (x, y) in enumerate(zip(one, other, strict=False)) if x != y), len(one))


@dataclass(frozen=True)
class Learner:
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
            if new := [macro for macro in macros if self.table.visits(state, macro) < _TRIES_BEFORE_TRUST]:
                return rng.choice(new)
        return self.table.best(state, macros) or rng.choice(macros)
