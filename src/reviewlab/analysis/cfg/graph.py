"""The control-flow graph of one function. Each step evaluates one node of the neutral tree."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from reviewlab.analysis.syntax import nodes as n

Kind = Literal[
    "entry",
    "exit",  # the function returns
    "unwind",  # an exception leaves the function
    "join",
    "enter",  # a compound statement or a branching expression starts
    "evaluate",  # an expression or a simple statement, after its operands
    "assume",  # `test` came out one way
    "bind",  # `path` gets a new value
    "forget",  # `path` shadowed an outer variable, and its scope ends
    "defer",  # a call is registered to run when the function ends
    "throw",  # a `raise`, a failed `assert`, or a call that always raises
    "uncaught",  # no handler of a `Try` matched
    "leave",  # a `With` releases its items
]


class Test(NamedTuple):
    """A test with its outcome. `not` is folded into the outcome.

    By `kind`, a true outcome means that `node` is truthy (`truth`), is not null (`presence`, from `?.` and `??`), is
    the `SwitchCase` that matched (`case`), or is an iterable that gave another item (`iteration`).
    """

    node: n.Node
    outcome: bool
    kind: Literal["truth", "presence", "case", "iteration"] = "truth"

    @property
    def is_compound(self) -> bool:
        return self.kind == "truth" and isinstance(self.node, n.Operation) and self.node.op in ("and", "or")

    @property
    def subject(self) -> n.Node:
        """The expression whose value decides the test."""
        switch = self.node.parent if self.kind == "case" else None
        return switch.subject if isinstance(switch, n.Switch) and switch.subject else self.node


class Step:
    """A vertex of the graph. If it fails, control goes to `on_error` and the step has had no effect.

    A `bind` has the `value` that is assigned, where the code shows one, and its `position` if that is unpacked.
    """

    __slots__ = ("index", "kind", "node", "on_error", "path", "position", "successors", "test", "value")

    def __init__(self, kind: Kind, node: n.Node) -> None:
        self.kind = kind
        self.node = node
        self.index = -1
        self.successors: list[Step] = []
        self.on_error: Step | None = None
        self.test: Test | None = None
        self.path = ""
        self.value: n.Node | None = None
        self.position: int | None = None

    @property
    def targets(self) -> list["Step"]:
        """The ends of all its edges, normal and exceptional."""
        return [*self.successors, self.on_error] if self.on_error else self.successors

    def __repr__(self) -> str:
        return f"<{self.index} {self.kind} {self.path or self.node.text[:30]!r}>"


class Graph:
    """A function's steps, in the order of the source. Those of nested functions are in graphs of their own."""

    def __init__(self, function: n.Function) -> None:
        self.function = function
        self.entry, self.exit, self.unwind = Step("entry", function), Step("exit", function), Step("unwind", function)
        self.steps: list[Step] = []
        self.by_node: dict[n.Node, list[Step]] = {}

    @cached_property
    def predecessors(self) -> dict[Step, list[Step]]:
        """For each step, those that lead to it by a normal edge."""
        found: dict[Step, list[Step]] = {step: [] for step in self.steps}
        for step in self.steps:
            for target in step.successors:
                found[target].append(step)
        return found

    def steps_of(self, node: n.Node) -> list[Step]:
        """Where a node runs, or else the nearest node around it. Code in a `finally` has a step for each way in."""
        held: n.Node | None = node
        while held and held not in self.by_node:
            held = held.parent
        return self.by_node[held] if held else []


def find_reachable(
    starts: Iterable[Step], stops: Callable[[Step], object] | None = None, *, exceptional: bool = True
) -> set[Step]:
    """The steps on paths from `starts`. A path includes a step at which it `stops`, and nothing after it.

    Without `exceptional`, only a `throw` raises.
    """
    pending = list(starts)
    seen = set(pending)
    while pending:
        step = pending.pop()
        if stops and stops(step):
            continue
        for target in step.targets if exceptional else step.successors:
            if target not in seen:
                seen.add(target)
                pending.append(target)
    return seen
