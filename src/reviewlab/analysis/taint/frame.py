"""The interpreter's state: a run over one file, and one function's variables."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from reviewlab.analysis.symbols.calls import Signature
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.symbol import Symbol
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint.flow import Flow
from reviewlab.analysis.taint.models import TaintModels
from reviewlab.analysis.taint.values import UNKNOWN, Closure, Presumption, TaintStep, Value, derive, join

_MAX_VARIABLES = 200
_MAX_DEPTH = 12  # of calls, callbacks included
_MAX_FILES = 40

Variables = dict[str, Value]
Evaluator = Callable[["Frame", Any], Value]
# What is taken for input: what requests give, each parameter as well, or only what is named as a password.
Seed = Literal["request", "argument", "password"]


def spell(name: str) -> str:
    """A module's or a symbol's name as the models write it: dotted, with no calls, scheme or major version."""
    return re.sub(r"\(\)|^node:|/v\d+\b", "", name).replace("/", ".")


class Spellings:
    """The dotted names under which a file imports things. Models are written in these, so none needs another file."""

    def __init__(self, file: FileSymbols) -> None:
        self.imported: dict[str, str] = {}
        self.wildcards = [one.module for one in file.document.imports if one.name == "*"]
        for one in file.document.imports:
            name = spell(".".join(part for part in (one.module, one.name) if part not in ("", "default")))
            # A Go package is known by the last part of its path, which is not its version.
            is_versioned = one.alias and one.module.endswith(f"/{one.alias}") and not name.endswith(one.alias)
            self.imported[name.rpartition(".")[2] if is_versioned else one.alias] = name
        self.defined = {definition.name for definition in file.document.outline}
        self._modules = [f"{spell(one.module)}." for one in file.document.imports]

    def imports(self, *packages: str) -> bool:
        return any(module.startswith(f"{package}.") for package in packages for module in self._modules)

    def type_name(self, written: str) -> str:
        """The full name of a declared type, without its arguments."""
        first, dot, rest = re.split(r"[^\w.]", written.strip("\"'*&"), maxsplit=1)[0].partition(".")
        return self.imported.get(first, first) + dot + rest if first else ""


class Invocation(NamedTuple):
    """A call, with the names that its callee goes by and the values that it is given."""

    node: n.Call
    names: tuple[str, ...]
    receiver: Value
    args: list[Value]
    keywords: dict[str, Value]
    is_callback: bool = False  # the values are those that the callee gives to a function among its arguments

    @property
    def inputs(self) -> list[Value]:
        return [*self.args, *self.keywords.values()]

    def option(self, name: str, among: int | None = None) -> Value | None:
        """A named argument, or the entry of that name in an object of options that is `among` the first few."""
        entries = (arg.entries.get((name,)) for arg in self.args[:among] if arg.shape == "map")
        return self.keywords.get(name) or next(filter(None, entries), None)


class TaintRun:
    """The analysis of one file. Once its `fuel` is spent, it enters no more calls and runs each loop once."""

    def __init__(
        self, file: FileSymbols, models: TaintModels, evaluators: Mapping[type, Evaluator], seed: Seed
    ) -> None:
        self.file = file
        self.models = models
        self.evaluators = evaluators
        self.seed = seed
        self.fuel = 0
        self.flows: list[Flow] = []
        self.is_recording = True
        self.has_taints = False  # whether any value has had one, since the entry point
        self.globals: dict[Symbol, Value] = {}
        self.summaries: dict[Hashable, tuple[Frame, bool]] = {}  # each with whether its flows were recorded
        self.entered = {file: Spellings(file)}
        # The functions inside those that were analysed, each with the variables that it can see.
        self.nested: dict[n.Function, tuple[Frame, Variables]] = {}
        self.forced: set[n.Call] = set()  # to be followed although they are given no input
        self.called: set[n.Function] = set()
        self.visited: n.Function | None = None  # the analysed file's function that this entry point last called
        self.checked: dict[tuple[TaintStep, ...], Presumption] = {}  # by the first steps of what a library tested
        self.model: Variables = {}  # what the handler has set for its template
        self.view = UNKNOWN  # the name of that template
        self.printed: dict[tuple[str, int], bool] | None = (
            None  # if sought: whether a template's line is always harmless
        )
        self.settled: list[Value] = []  # what promises were resolved with

    def find_file(self, node: n.Node) -> FileSymbols:
        """The file that holds a node of a flow."""
        root = node.source
        while len(self.entered) > 1 and root.parent:
            root = root.parent
        return next((file for file in self.entered if file.document.root == root), self.file)

    @contextmanager
    def silence(self) -> Iterator[None]:
        """Records nothing, while code is evaluated a second time or out of its place."""
        was_recording, self.is_recording = self.is_recording, False
        try:
            yield
        finally:
            self.is_recording = was_recording


class Frame:
    """One call's state. A key of `variables` is a name or an expression's `key`."""

    def __init__(self, run: TaintRun, function: n.Function, file: FileSymbols) -> None:
        if file not in run.entered:
            run.entered[file] = Spellings(file)
        self.run = run
        self.file = file
        self.spellings = run.entered[file]
        self.semantics = file.semantics
        self.support = file.document.language.taint
        self.function = function
        self.cls = file.enclosing_class(function)
        self.caller: Frame | None = None
        self.call: n.Node | None = None  # the caller's, which led here
        self.stack: tuple[n.Function, ...] = (function,)
        self.variables: Variables = (
            {"self": Value(names=(self.cls.local_name, "self"), cls=self.cls)} if self.cls else {}
        )
        self.declared: set[str] = set()
        self.arguments: dict[str, n.Node] = {}  # the caller's code for each parameter
        self.tests: dict[str, n.Node] = {}  # the test whose outcome a variable holds
        self.is_reachable = True
        self.returned: list[tuple[n.Jump, Value]] = []
        self.exits: dict[str, list[Variables]] = {"return": [], "break": [], "continue": []}

    def enter(self, function: n.Function, file: FileSymbols, call: n.Node) -> "Frame":
        inner = Frame(self.run, function, file)
        inner.caller, inner.call, inner.stack = self, call, (*self.stack, function)
        return inner

    def evaluate(self, node: n.Node | None) -> Value:
        if node is None:
            return UNKNOWN
        self.run.fuel -= 1
        if evaluator := self.run.evaluators.get(type(node)):
            value = evaluator(self, node)
            if not value.taints:
                return value
            self.run.has_taints = True
            return self.variables.get(node.key, value) if _is_access(node) else value
        return derive([self.evaluate(child) for child in node.children])

    def execute(self) -> None:
        """Runs the function's body, and ends in the state that joins all its returns."""
        self.evaluate(self.function.body)
        self.resume(self.fork() + self.exits["return"])

    def can_enter(self, function: n.Function, file: FileSymbols) -> bool:
        has_room = file in self.run.entered or len(self.run.entered) < _MAX_FILES
        return has_room and self.run.fuel > 0 and len(self.stack) <= _MAX_DEPTH and function not in self.stack

    def enclose(self, function: n.Function) -> Closure:
        """An inner function as a value. If nothing is seen to call it, it is analysed later by itself."""
        if self.run.is_recording and (not self.caller or self.function in self.run.nested):
            self.run.nested[function] = (self, dict(self.variables))
        return Closure(Signature(self.file, function.parameters, function), self)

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
            if _is_expression(name):
                del self.variables[name]
        for name, value in state.items():
            if (own := self.variables.get(name)) is None:
                if not _is_expression(name):
                    self.bind(name, value)
            elif own is not value:
                self.run.fuel -= 1
                self.variables[name] = join(own, value)


def _is_access(node: n.Node) -> bool:
    return isinstance(node, n.Attribute | n.Index | n.Call)


def _is_expression(key: str) -> bool:
    return key.endswith(")")
