"""The state of one function as it is followed, and of the whole run over a file."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition
from reviewlab.analysis.taint.models import TaintModels
from reviewlab.analysis.taint.scope import FileScope
from reviewlab.analysis.taint.values import UNKNOWN, Taint, Value, derived, either

_MAX_VARIABLES = 200
_MAX_DEPTH = 5

Variables = dict[str, Value]
Evaluator = Callable[["Frame", Any], Value]


class Invocation(NamedTuple):
    """A call, with the names that its callee goes by and the values that it is given."""

    node: n.Call
    names: tuple[str, ...]
    receiver: Value
    args: list[Value]
    keywords: dict[str, Value]

    @property
    def inputs(self) -> list[Value]:
        return [*self.args, *self.keywords.values()]


class Flow(NamedTuple):
    """A source that reaches the sink at `node`. `sink` names it in a way that survives edits around it."""

    kind: str
    node: n.Node
    sink: str
    taint: Taint
    blocks: bool = True

    @property
    def is_certain(self) -> bool:
        return self.blocks and not self.taint.doubt


class TaintRun:
    """Once its `fuel` is spent, a run enters no more helpers and goes round each loop once, so the rest is linear."""

    def __init__(self, scope: FileScope, knowledge: TaintModels, evaluators: Mapping[type, Evaluator]) -> None:
        self.scope = scope
        self.knowledge = knowledge
        self.evaluators = evaluators
        self.fuel = 0
        self.flows: list[Flow] = []
        self.calls: list[Invocation] = []
        self.globals: dict[Definition, Value] = {}


class Frame:
    """`callers` are the functions that led here. A key of `variables` that is no name is an expression's `key`."""

    def __init__(self, run: TaintRun, function: n.Function, owner: str, callers: tuple[n.Function, ...] = ()) -> None:
        self.run = run
        self.semantics = run.scope.semantics
        self.libraries = run.knowledge.libraries
        self.function = function
        self.owner = owner
        self.callers = callers
        self.variables: Variables = {"self": Value(names=(owner, "self"))} if owner else {}
        self.is_reachable = True
        self.returned: list[tuple[n.Jump, Value]] = []
        self.exits: dict[str, list[Variables]] = {"return": [], "break": [], "continue": []}
        self.nested: dict[n.Function, Variables] = {}

    def evaluate(self, node: n.Node | None) -> Value:
        if node is None:
            return UNKNOWN
        self.run.fuel -= 1
        if evaluator := self.run.evaluators.get(type(node)):
            value = evaluator(self, node)
            return self.variables.get(node.key, value) if value.taints and _is_access(node) else value
        return derived([self.evaluate(child) for child in node.children])

    def can_enter(self, function: n.Function) -> bool:
        stack = (*self.callers, self.function)
        return self.run.fuel > 0 and len(stack) <= _MAX_DEPTH and function not in stack

    def defer(self, members: Iterable[n.Node]) -> None:
        """Keeps the inner functions for later, each with the variables that it can see."""
        self.nested |= {member: dict(self.variables) for member in members if isinstance(member, n.Function)}

    def bind(self, name: str, value: Value) -> None:
        self.variables[name] = value
        if len(self.variables) > _MAX_VARIABLES:
            harmless = (known for known, held in self.variables.items() if not held.taints)
            del self.variables[next(harmless, next(iter(self.variables)))]

    def fork(self) -> list[Variables]:
        """A copy of the state to come back to, in a list that is empty where this point is never reached."""
        self.run.fuel -= len(self.variables) // 8
        return [dict(self.variables)] if self.is_reachable else []

    def resume(self, states: Iterable[Variables]) -> None:
        """Goes on from the point where these paths meet."""
        listed = list(states)
        self.is_reachable = bool(listed)
        if listed:
            self.variables = dict(listed[0])
        for state in listed[1:]:
            self._merge(state)

    def _merge(self, state: Variables) -> None:
        for name in self.variables.keys() - state.keys():
            if not name.isidentifier():
                del self.variables[name]
        for name, value in state.items():
            if (own := self.variables.get(name)) is None:
                if name.isidentifier():
                    self.bind(name, value)
            elif own is not value:
                self.run.fuel -= 1
                self.variables[name] = either(own, value)


def _is_access(node: n.Node) -> bool:
    return isinstance(node, n.Attribute | n.Index | n.Call)
