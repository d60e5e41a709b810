"""A worklist solver for forward data-flow problems, and sets of facts as the bits of an integer."""

from collections.abc import Callable, Hashable, Iterable
from heapq import heappop, heappush
from typing import Generic, TypeVar

from reviewlab.analysis.cfg.graph import Graph, Step

State = TypeVar("State")
Fact = TypeVar("Fact", bound=Hashable)


def solve(
    graph: Graph,
    initial: State,
    transfer: Callable[[Step, State], State | None],
    join: Callable[[State, State], State],
) -> dict[Step, State]:
    """The state before each step that is reached. `transfer` gives None where no run goes on.

    An exceptional edge carries the state from before its step.
    """
    states = {graph.entry: initial}
    # In the order of the source, a loop settles before the code after it is looked at.
    pending, queued = [graph.entry.index], {graph.entry}

    def merge(target: Step, state: State) -> None:
        if target in states:
            state = join(states[target], state)
            if state == states[target]:
                return
        states[target] = state
        if target not in queued:
            queued.add(target)
            heappush(pending, target.index)

    while pending:
        queued.remove(step := graph.steps[heappop(pending)])
        before = states[step]
        if step.on_error:
            merge(step.on_error, before)
        if (after := transfer(step, before)) is not None:
            for target in step.successors:
                merge(target, after)
    return states


class FactTable(Generic[Fact]):
    """Gives each fact a bit, so that joining and killing sets of facts takes a few machine words."""

    def __init__(self) -> None:
        self._numbers: dict[Fact, int] = {}
        self._facts: list[Fact] = []
        self._groups: dict[str, int] = {}

    def add(self, fact: Fact, groups: Callable[[], Iterable[str]]) -> int:
        """The fact's bit. A new fact joins its `groups`, such as the variables whose assignment ends it."""
        if fact not in self._numbers:
            self._numbers[fact] = len(self._facts)
            self._facts.append(fact)
            for group in groups():
                self._groups[group] = self.mask(group) | self.bit(fact)
        return self.bit(fact)

    def bit(self, fact: Fact) -> int:
        return 1 << self._numbers[fact] if fact in self._numbers else 0

    def mask(self, group: str) -> int:
        return self._groups.get(group, 0)

    def decode(self, bits: int) -> list[Fact]:
        """The facts in a set, in the order in which they were added."""
        facts = []
        while bits:
            lowest = bits & -bits
            facts.append(self._facts[lowest.bit_length() - 1])
            bits ^= lowest
        return facts
