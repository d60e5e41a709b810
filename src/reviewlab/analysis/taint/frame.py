"""The interpreter's state: a run over one file, and one function's variables."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.symbol import Symbol
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint.models import TaintModels
from reviewlab.analysis.taint.values import UNKNOWN, Presumption, Taint, Value, derive, join

_MAX_VARIABLES = 200
_MAX_DEPTH = 5
_MAX_FILES = 12

Variables = dict[str, Value]
Evaluator = Callable[["Frame", Any], Value]


class Spellings:
    """The dotted names under which a file imports things. Models are written in these, so none needs another file."""

    def __init__(self, file: FileSymbols) -> None:
        self.file = file
        imports = file.document.imports
        self.imported = {one.alias: ".".join(filter(None, (one.module, one.name))) for one in imports if one.alias}
        self.defined = {definition.name for definition in file.document.outline}
        self._packages = {imported.module.partition(".")[0] for imported in imports}

    def imports(self, *packages: str) -> bool:
        return not self._packages.isdisjoint(packages)

    def type_name(self, written: str) -> str:
        """The full name of a declared type, without its arguments."""
        first, dot, rest = re.split(r"[^\w.]", written.strip("\"'"), maxsplit=1)[0].partition(".")
        return self.imported.get(first, first) + dot + rest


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
    """A source that reaches the sink at `node`. `sink` names it in a way that survives edits around it.

    `site` is in the analysed file: the sink itself, or the call that leads to it in another file.
    """

    kind: str
    node: n.Node
    site: n.Node
    sink: str
    taint: Taint
    blocks: bool = True
    may_be_an_object: bool = False  # what unknown code made of the input is not known to be text

    @property
    def presumption(self) -> Presumption | None:
        """The call whose name alone says that this flow is harmless."""
        covering = (one for one in self.taint.presumptions if one.covers(self.kind))
        return min(covering, key=lambda one: (one.role, one.name), default=None)

    @property
    def strength(self) -> int:
        """2 if every step is known, 1 if one is not, and 0 if there is a reason to think it harmless."""
        return 0 if self.presumption or self.may_be_an_object else 2 if self.is_certain else 1

    @property
    def is_certain(self) -> bool:
        return self.blocks and not self.taint.uncertainty and not self.presumption


class TaintRun:
    """The analysis of one file. Once its `fuel` is spent, it enters no more calls and runs each loop once."""

    def __init__(self, file: FileSymbols, models: TaintModels, evaluators: Mapping[type, Evaluator]) -> None:
        self.file = file
        self.models = models
        self.evaluators = evaluators
        self.fuel = 0
        self.flows: list[Flow] = []
        self.calls: list[Invocation] = []  # those in the analysed file
        self.globals: dict[Symbol, Value] = {}
        self.entered = {file: Spellings(file)}

    def find_file(self, node: n.Node) -> FileSymbols:
        """The file that holds a node of a flow."""
        root = node.source
        while len(self.entered) > 1 and root.parent:
            root = root.parent
        return next((file for file in self.entered if file.document.root == root), self.file)


class Frame:
    """One call's state. `callers` is the call stack. A key of `variables` is a name or an expression's `key`."""

    def __init__(self, run: TaintRun, function: n.Function, file: FileSymbols) -> None:
        if file not in run.entered:
            run.entered[file] = Spellings(file)
        self.run = run
        self.file = file
        self.spellings = run.entered[file]
        self.semantics = file.semantics
        self.libraries = run.models.libraries
        self.function = function
        self.cls = file.enclosing_class(function)
        self.callers: tuple[n.Function, ...] = ()
        self.site: n.Node | None = None  # where the call stack left the analysed file
        self.variables: Variables = (
            {"self": Value(names=(self.cls.local_name, "self"), cls=self.cls)} if self.cls else {}
        )
        self.is_reachable = True
        self.returned: list[tuple[n.Jump, Value]] = []
        self.exits: dict[str, list[Variables]] = {"return": [], "break": [], "continue": []}
        self.nested: dict[n.Function, Variables] = {}

    def enter(self, function: n.Function, file: FileSymbols, call: n.Node) -> "Frame":
        inner = Frame(self.run, function, file)
        inner.callers = (*self.callers, self.function)
        inner.site = None if file is self.run.file else self.site or call
        return inner

    def evaluate(self, node: n.Node | None) -> Value:
        if node is None:
            return UNKNOWN
        self.run.fuel -= 1
        if evaluator := self.run.evaluators.get(type(node)):
            value = evaluator(self, node)
            return self.variables.get(node.key, value) if value.taints and _is_access(node) else value
        return derive([self.evaluate(child) for child in node.children])

    def can_enter(self, function: n.Function, file: FileSymbols) -> bool:
        stack = (*self.callers, self.function)
        has_room = file in self.run.entered or len(self.run.entered) < _MAX_FILES
        return has_room and self.run.fuel > 0 and len(stack) <= _MAX_DEPTH and function not in stack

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
