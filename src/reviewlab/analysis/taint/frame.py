"""The interpreter's state: a file's declarations, a run over that file, and one function's variables."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition, Document
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.taint.models import TaintModels
from reviewlab.analysis.taint.values import UNKNOWN, Taint, Value, derive, join

_MAX_VARIABLES = 200
_MAX_DEPTH = 5

Variables = dict[str, Value]
Evaluator = Callable[["Frame", Any], Value]


class LocalFunction(NamedTuple):
    """A function of the analysed file, with the classes around it."""

    function: n.Function
    owner: str


def list_functions(definitions: Iterable[Definition]) -> list[LocalFunction]:
    return [LocalFunction(found.node, found.owner) for found in definitions if isinstance(found.node, n.Function)]


class FileScope:
    """What a file declares outside its functions: imports, classes, functions, fields and constants."""

    def __init__(self, document: Document) -> None:
        self.semantics = document.language.semantics
        self._definitions = group_by(document.outline, lambda definition: definition.name)
        self.imported = {
            imported.alias: ".".join(filter(None, (imported.module, imported.name)))
            for imported in document.imports
            if imported.alias
        }
        self._packages = {imported.module.partition(".")[0] for imported in document.imports}

    def imports(self, *packages: str) -> bool:
        return not self._packages.isdisjoint(packages)

    def type_name(self, written: str) -> str:
        """The full name of a declared type, without its arguments."""
        first, dot, rest = re.split(r"[^\w.]", written.strip("\"'"), maxsplit=1)[0].partition(".")
        return self.imported.get(first, first) + dot + rest

    def class_named(self, names: tuple[str, ...]) -> str:
        """The qualified name of the class in this file that a value belongs to."""
        found = (definition for name in names for definition in self._definitions.get(name.rpartition(".")[2], ()))
        return next((definition.qualified_name for definition in found if definition.kind == "class"), "")

    def variables(self, name: str, owner: str) -> list[Definition]:
        """The assignments to a name in the nearest class, from `owner` outwards, that has any."""
        return self._nearest(name, "statement", owner)

    def find_function(self, name: str, owner: str, argument_count: int) -> LocalFunction | None:
        found = list_functions(self._nearest(name, "function", owner))
        if self.semantics.overloads:
            found = [overload for overload in found if _accepts(overload.function, argument_count)]
        return found[0] if len(found) == 1 else None

    def _nearest(self, name: str, kind: str, owner: str) -> list[Definition]:
        named = [definition for definition in self._definitions.get(name, ()) if definition.kind == kind]
        while True:
            found = [definition for definition in named if definition.owner == owner]
            if found or not (named and owner and self.semantics.implicit_this):
                return found
            owner = owner.rpartition(".")[0]


def _accepts(function: n.Function, count: int) -> bool:
    if not function.body.statements:
        return False
    if function.parameters and function.parameters[-1].kind == "rest":
        return count >= len(function.parameters) - 1
    return count == len(function.parameters)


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
        return self.blocks and not self.taint.uncertainty


class TaintRun:
    """The analysis of one file. Once its `fuel` is spent, it enters no more calls and runs each loop once."""

    def __init__(self, scope: FileScope, models: TaintModels, evaluators: Mapping[type, Evaluator]) -> None:
        self.scope = scope
        self.models = models
        self.evaluators = evaluators
        self.fuel = 0
        self.flows: list[Flow] = []
        self.calls: list[Invocation] = []
        self.globals: dict[Definition, Value] = {}


class Frame:
    """One call's state. `callers` is the call stack. A key of `variables` is a name or an expression's `key`."""

    def __init__(self, run: TaintRun, function: n.Function, owner: str, callers: tuple[n.Function, ...] = ()) -> None:
        self.run = run
        self.semantics = run.scope.semantics
        self.libraries = run.models.libraries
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
        return derive([self.evaluate(child) for child in node.children])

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
        """A copy of the state, in a list that is empty if this point is unreachable."""
        self.run.fuel -= len(self.variables) // 8
        return [dict(self.variables)] if self.is_reachable else []

    def resume(self, states: Iterable[Variables]) -> None:
        """Continues from the join of these states."""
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
                self.variables[name] = join(own, value)


def _is_access(node: n.Node) -> bool:
    return isinstance(node, n.Attribute | n.Index | n.Call)
