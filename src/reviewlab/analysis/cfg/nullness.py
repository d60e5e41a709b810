"""Nullness of access paths: which are certainly null, which certainly not, and where an unchecked value came from."""

from collections.abc import Callable, Container, Iterator
from typing import Literal

from reviewlab.analysis.cfg.graph import Graph, Step, Test
from reviewlab.analysis.cfg.paths import access_path, find_owner, list_paths, unwrap
from reviewlab.analysis.cfg.solver import FactTable, solve
from reviewlab.analysis.languages.control_flow import ControlFlow, is_optional_link
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_await, is_callee

Nullness = Literal["null", "not-null", "maybe", "unknown"]
# What holds on every path, and on some path. A fact is a path with "null", "not-null", "falsy", or an origin.
_State = tuple[int, int]

_NEVER_NULL = (n.Literal, n.Template, n.Collection, n.Function, n.Class, n.Handler, n.Loop)
_EQUALS = {"==": True, "is": True, "!=": False, "is not": False}
_SHARED = " shared"  # the group of the facts that other code can end


def read_test(test: Test, control: ControlFlow) -> tuple[n.Node, Nullness] | None:
    """The expression that a test is about, and whether the outcome shows it to be `null` or `not-null`."""
    node, outcome = unwrap(test.node), test.outcome
    if test.kind != "truth":
        return (node, "not-null" if outcome else "null") if test.kind == "presence" else None
    if isinstance(node, n.Operation) and node.op in _EQUALS:
        is_equal = _EQUALS[node.op] == outcome
        for tested, other in (node.operands, node.operands[::-1]):
            if isinstance(other, n.Literal) and isinstance(tested, n.Unary) and tested.op == "typeof":
                if other.value == "undefined":
                    return tested.operand, "null" if is_equal else "not-null"
                return (tested.operand, "not-null") if is_equal else None
            if n.is_null(other):
                return tested, "null" if is_equal else "not-null"
            if isinstance(other, n.Literal) and is_equal:
                return tested, "not-null"
        return None
    if isinstance(node, n.Operation):
        return (node.operands[0], "not-null") if node.op == "instanceof" and outcome else None
    if isinstance(node, n.Call) and node.args:
        if control.null_tests.fullmatch(name := n.dotted(node.callee)):
            return node.args[0], "null" if outcome else "not-null"
        if control.absence_tests.fullmatch(name):
            return None if outcome else (node.args[0], "not-null")
        if control.presence_tests.fullmatch(name):
            return (node.args[0], "not-null") if outcome else None
    return (node, "not-null") if outcome else None


def find_dereferenced(node: n.Node, control: ControlFlow) -> n.Node | None:
    """The operand that must not be null for a member access, subscript or call to succeed."""
    owner = find_owner(node)
    if not owner or is_optional_link(node) or (isinstance(node, n.Call) and node.is_new):
        return None
    if control.tolerates_null(node) or (isinstance(node, n.Attribute) and control.null_members.fullmatch(node.name)):
        return None
    if control.null_receivers:
        return None if is_callee(node) or isinstance(node, n.Index) else owner
    return owner


class NullAnalysis:
    """The nullness of each access path before each step. Only the function itself assigns to its `private` names."""

    def __init__(self, graph: Graph, control: ControlFlow, private: Container[str]) -> None:
        self._control = control
        self._private = private
        self._facts: FactTable[tuple[str, str | Step]] = FactTable()
        self._states = solve(graph, (0, 0), self._transfer, lambda one, other: (one[0] & other[0], one[1] | other[1]))

    def is_feasible(self, step: Step) -> bool:
        """Whether a path leads here whose null tests agree with what is known."""
        return step in self._states

    def classify(self, path: str, step: Step) -> Nullness:
        if step not in self._states or self._states[step][0] & self._facts.bit((path, "not-null")):
            return "not-null"
        if self._states[step][0] & self._facts.bit((path, "null")):
            return "null"
        return "maybe" if any(map(is_null_origin, self.list_origins(path, step))) else "unknown"

    def is_falsy(self, path: str, step: Step) -> bool:
        """Whether every path here has found the value to be false, empty or null."""
        return bool(self._states.get(step, (0, 0))[0] & self._facts.bit((path, "falsy")))

    def list_origins(self, path: str, step: Step) -> list[Step]:
        """The steps that gave `path` a null or a call's result, or found it null or falsy, with no check since."""
        return self._list_origins(path, self._states.get(step, (0, 0)))

    def _list_origins(self, path: str, state: _State) -> list[Step]:
        facts = self._facts.decode(state[1] & self._facts.mask(f"={path}"))
        return [origin for _, origin in facts if isinstance(origin, Step)]

    def _add(self, path: str, node: n.Node, fact: str | Step) -> int:
        def list_groups() -> Iterator[str]:
            yield from (f"={path}", path)
            if isinstance(node, n.Attribute | n.Index | n.Call):
                yield from list_paths(node)
            if isinstance(fact, Step):
                yield f"@{fact.index}"
            is_result = isinstance(fact, Step) and isinstance(find_result(fact.value), n.Call)
            if fact != "not-null" and not is_result and path not in self._private:
                yield _SHARED

        return self._facts.add((path, fact), list_groups)

    def _transfer(self, step: Step, state: _State) -> _State | None:
        if step.test:
            return self._assume(step, step.test, state)
        if step.path:
            return self._bind(step, state)
        if step.kind == "leave":
            return _remove(state, self._facts.mask(_SHARED))
        if step.kind != "evaluate":
            return state
        node = step.node
        if owner := find_dereferenced(node, self._control):
            state = self._mark_present(owner, state)
        if isinstance(node, n.Call) and self._control.null_assertions.fullmatch(n.dotted(node.callee)):
            for argument in node.args:
                known = read_test(Test(argument, True), self._control)
                state = self._mark_present(known[0], state) if known and known[1] == "not-null" else state
                state = self._mark_checked(argument, state)
        waits = isinstance(node, n.Unary) and node.op in ("await", "<-")
        if waits or isinstance(node, n.Call | n.Other) or (owner and isinstance(node.parent, n.Block)):
            return _remove(state, self._facts.mask(_SHARED))
        return state

    def _assume(self, step: Step, test: Test, state: _State) -> _State | None:
        if test.is_compound or test.kind == "iteration":
            return state
        if not (known := read_test(test, self._control)):
            # Any test but of a bare value may be a null test in disguise.
            node = unwrap(test.node)
            if test.kind != "truth" or isinstance(node, n.Call | n.Operation):
                return self._mark_checked(test.subject, state)
            if not (path := access_path(node)) or state[0] & self._facts.bit((path, "not-null")):
                return state
            return state[0] | self._add(path, node, "falsy"), state[1] | self._add(path, node, step)
        node, nullness = known
        path = access_path(node)
        opposite = "null" if nullness == "not-null" else "not-null"
        if path in self._private and state[0] & self._facts.bit((path, opposite)):
            return None
        if nullness == "not-null":
            return self._mark_present(node, self._mark_checked(node, state))
        if not path:
            return self._mark_checked(node, state)
        certain, possible = _remove(state, self._facts.mask(f"={path}"))
        return certain | self._add(path, unwrap(node), "null"), possible | self._add(path, unwrap(node), step)

    def _mark_present(self, node: n.Node, state: _State) -> _State:
        """Records that an expression is not null, and so neither is what it was read from."""
        link: n.Node | None = unwrap(node)
        while link:
            if path := access_path(link):
                bit = self._add(path, link, "not-null")
                if not state[0] & bit:
                    certain, possible = _remove(state, self._facts.mask(f"={path}"))
                    state = certain | bit, possible
            is_method = self._control.null_receivers and not find_dereferenced(link, self._control)
            link = None if is_method else find_owner(link)
        return state

    def _mark_checked(self, test: n.Node, state: _State) -> _State:
        """Drops the suspicion on each value that a test compares or hands to a function."""
        for path in list_paths(test):
            for origin in self._list_origins(path, state):  # its copies are checked too
                state = _remove(state, self._facts.mask(f"@{origin.index}"))
            state = _remove(state, self._facts.mask(f"={path}") & ~self._facts.bit((path, "not-null")))
        return state

    def _bind(self, step: Step, state: _State) -> _State:
        nullness, origins = self._evaluate(step, step.value, state)
        holder = step.node.parent
        declared = holder.type if step.kind == "bind" and isinstance(holder, n.Assign) and not holder.value else ""
        if self._control.starts_null.fullmatch(declared):
            nullness, origins = "null", [step]
        if isinstance(step.value, n.Operation) or (isinstance(step.value, n.Unary) and step.value.op == "not"):
            state = self._mark_checked(step.value, state)  # a flag may be tested in the value's place
        # A member may have other names, or a setter.
        aliased = 0 if step.path in self._private else self._facts.mask(_SHARED)
        certain, possible = _remove(state, self._facts.mask(step.path) | aliased)
        if nullness in ("null", "not-null"):
            certain |= self._add(step.path, step.node, nullness)
        for origin in origins:
            possible |= self._add(step.path, step.node, origin)
        return certain, possible

    def _evaluate(self, step: Step, value: n.Node | None, state: _State) -> tuple[Nullness, list[Step]]:
        """The nullness and the origins of the value that a step binds."""
        value = find_result(value)
        if step.position is not None or value is None:
            return "unknown", [step] if isinstance(value, n.Call) else []
        if n.is_null(value):
            return "null", [step]
        if isinstance(value, _NEVER_NULL) or (isinstance(value, n.Call) and value.is_new):
            return "not-null", []
        if isinstance(value, n.Unary) and value.op == self._control.address_operator:
            return "not-null", []
        if isinstance(value, n.Conditional):
            return "unknown", [step] if is_null_origin(step) else []
        path = access_path(value)
        if state[0] & self._facts.bit((path, "not-null")) and not isinstance(value, n.Call):
            return "not-null", []
        if isinstance(value, n.Call):
            return "unknown", [] if state[0] & self._facts.bit((path, "not-null")) else [step]
        return "null" if state[0] & self._facts.bit((path, "null")) else "unknown", self._list_origins(path, state)


def list_null_paths(graph: Graph, control: ControlFlow) -> set[str]:
    """The access paths that could have an origin other than a call, whatever the order of the steps."""
    paths = set()
    for step in graph.steps:
        if step.test:
            node, nullness = read_test(step.test, control) or (step.test.node, "unknown")
            if nullness != "not-null":
                paths.add(access_path(node))
        elif step.path:
            value = find_result(step.value)
            is_unset = value is None and isinstance(step.node.parent, n.Assign)
            if is_unset or n.is_null(value) or isinstance(value, n.Conditional):
                paths.add(step.path)
    return _add_copies(graph, paths - {""})


def list_result_paths(graph: Graph, is_wanted: Callable[[n.Call], bool] = lambda _: True) -> set[str]:
    """The access paths that could hold the result of a wanted call, whatever the order of the steps."""
    values = ((step.path, find_result(step.value)) for step in graph.steps if step.path)
    return _add_copies(graph, {path for path, value in values if isinstance(value, n.Call) and is_wanted(value)})


def _add_copies(graph: Graph, paths: set[str]) -> set[str]:
    """Adds the copies of these paths, and every copy of a copy."""
    if not paths:
        return paths
    values = ((step.path, find_result(step.value)) for step in graph.steps if step.value)
    copies = [(path, access_path(value)) for path, value in values if not isinstance(value, n.Call)]
    sources = paths | {path for path, source in copies if source}
    return paths | {path for path, source in copies if source in sources}


def find_result(value: n.Node | None) -> n.Node | None:
    """The expression that gives a value, inside `await`, chained assignments and casts that promise no more."""
    while True:
        if isinstance(value, n.Assign) and value.op == "=":
            value = value.value
        elif is_await(value):
            value = value.operand
        elif isinstance(value, n.Cast) and n.is_null(value.value):
            value = value.value
        else:
            return value


def is_null_origin(origin: Step) -> bool:
    """Whether the function's own code shows that an origin gives null, as against a call or a falsy value."""
    if origin.test and origin.test.kind == "truth":
        return isinstance(unwrap(origin.test.node), n.Operation | n.Call)
    value = find_result(origin.value)
    if isinstance(value, n.Conditional):
        return n.is_null(value.then) or n.is_null(value.otherwise)
    return not isinstance(value, n.Call)


def _remove(state: _State, bits: int) -> _State:
    return (state[0] & ~bits, state[1] & ~bits) if (state[0] | state[1]) & bits else state
