"""Builds the steps of expressions: order of evaluation, short circuits and bindings."""

from collections.abc import Callable

from reviewlab.analysis.cfg.graph import Step, Test
from reviewlab.analysis.cfg.paths import access_path, find_owner, unwrap
from reviewlab.analysis.cfg.wiring import Wiring
from reviewlab.analysis.languages.control_flow import control_flow_of, is_optional_link
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language

Branches = tuple[list[Step], list[Step]]  # the ends for a true and for a false outcome

_CANNOT_FAIL = (n.Name, n.Literal, n.Keyword, n.KeyValue, n.Collection, n.Function)
_LOGICAL_ASSIGNMENTS = ("||=", "&&=", "??=")


class ExpressionBuilder(Wiring):
    """Adds expressions to a graph. `visit` takes any node, since statements and expressions nest in each other."""

    def __init__(
        self, function: n.Function, language: Language, never_returns: Callable[[n.Call], bool] | None
    ) -> None:
        super().__init__(function)
        self.semantics = language.semantics
        self.control = control_flow_of(language)
        self.never_returns = never_returns

    def visit(self, node: n.Node) -> None:
        match node:
            case n.Attribute() | n.Index() | n.Call():
                skipped = self._add_chain(node)
                self.ends = self.ends + skipped
            case n.Operation(op="and" | "or" | "??"):
                self._add_short_circuit(node)
            case n.Conditional():
                self.add("enter", node)
                self.ends, otherwise = self.branch(node.condition)
                self.visit(node.then)
                then, self.ends = self.ends, otherwise
                self.visit(node.otherwise)
                self.ends = then + self.ends
            case n.Assign():
                self._add_assignment(node)
            case n.Unary(op="defer" | "go", operand=n.Call() as call):
                for operand in call.children:
                    self.visit(operand)
                self.add("defer" if node.op == "defer" else "evaluate", call)
                self.add("evaluate", node)
            case n.Function() | n.Class():
                self.add("evaluate", node, may_fail=bool(node.decorators))
                if node.name:
                    self.bind_name(node.name, node, node)
            case n.Other() if node.kind in self.control.binders:
                self.add("evaluate", node, may_fail=True)
                self.bind(node)
            case _:
                for child in node.children:
                    self.visit(child)
                self.add("evaluate", node, may_fail=not isinstance(node, _CANNOT_FAIL))

    def branch(self, node: n.Node) -> Branches:
        """Evaluates a condition."""
        skipped: list[Step] = []
        if isinstance(node, n.Unary) and node.op == "not":
            self.add("enter", node)
            return self.branch(node.operand)[::-1]
        if isinstance(node, n.Operation) and node.op in ("and", "or"):
            self.add("enter", node)
            decided: list[Step] = []
            for operand in node.operands:
                true, false = self.branch(operand)
                self.ends, stopped = (true, false) if node.op == "and" else (false, true)
                decided += stopped
            true, false = (self.ends, decided) if node.op == "and" else (decided, self.ends)
        else:
            if find_owner(node):
                skipped = self._add_chain(node)
            else:
                self.visit(node)
            if isinstance(node, n.Literal):
                return (self.ends, []) if node.value else ([], self.ends)
            true, false = self.ends, self.ends + skipped
        return self.assume(true, Test(node, True)), self.assume(false, Test(node, False))

    def _branch_on_presence(self, node: n.Node) -> Branches:
        """Branches on whether a node, which has been evaluated, is not null."""
        ends = self.ends
        return self.assume(ends, Test(node, True, "presence")), self.assume(ends, Test(node, False, "presence"))

    def _decide(self, op: str, operand: n.Node) -> list[Step]:
        """Evaluates the left side of a short circuit, and gives the ends at which the right side is skipped."""
        if op == "??":
            self.visit(operand)
        true, false = self._branch_on_presence(operand) if op == "??" else self.branch(operand)
        self.ends, skipped = (true, false) if op in ("and", "&&") else (false, true)
        return skipped

    def _add_short_circuit(self, node: n.Operation) -> None:
        self.add("enter", node)
        skipped = [end for operand in node.operands[:-1] for end in self._decide(node.op, operand)]
        self.visit(node.operands[-1])
        self.ends = self.ends + skipped

    def _add_chain(self, node: n.Node) -> list[Step]:
        """Evaluates a chain of members, subscripts and calls, and gives the ends at which a `?.` cut it short."""
        if not (owner := find_owner(node)):
            self.visit(node)
            return []
        skipped = self._add_chain(owner)
        if is_optional_link(node):
            self.ends, absent = self._branch_on_presence(owner)
            skipped += absent
        for operand in node.children[1:]:
            if isinstance(node, n.Call) and operand in node.members:
                self.add("evaluate", operand)
            else:
                self.visit(operand)
        step = self.add("evaluate", node, may_fail=True)
        if isinstance(node, n.Call):
            name = n.dotted(node.callee)
            if self.control.halting_calls.fullmatch(name):
                self.ends, step.on_error = [], None
            elif self.control.raising_calls.fullmatch(name) or (self.never_returns and self.never_returns(node)):
                self.throw(node)
        return skipped

    def _add_assignment(self, node: n.Assign) -> None:
        skipped = []
        is_plain = node.op == "=" or node.op in _LOGICAL_ASSIGNMENTS
        if node.op in _LOGICAL_ASSIGNMENTS:
            skipped = self._decide(node.op[:2], node.target)
        elif not is_plain:
            self.visit(node.target)
        if node.value:
            self.visit(node.value)
        self.add("evaluate", node, may_fail=not is_plain or isinstance(node.target, n.Collection))
        if node.op != "=":
            self.bind_name(access_path(node.target), node.target, node.value if is_plain else None)
        elif node.value or self.semantics.declares_variables:
            # A context manager gives its target whatever it likes.
            is_managed = isinstance(node.parent, n.With) and not node.type
            self.bind(node.target, None if is_managed else node.value)
        self.ends = self.ends + skipped

    def bind(self, target: n.Node, value: n.Node | None = None, position: int | None = None) -> None:
        """Assigns to a variable, member or pattern."""
        target = unwrap(target)
        if isinstance(target, n.Name | n.Attribute | n.Index):
            for operand in target.children:
                self.visit(operand)
            self.add("evaluate", target, may_fail=bool(target.children))
            self.bind_name(access_path(target), target, value, position)
        elif isinstance(target, n.Collection):
            values = _pair_values(target, value)
            for at, item in enumerate(target.items):
                if values:
                    self.bind(item, values[at])
                else:
                    self.bind(item, value if position is None else None, at)
        elif isinstance(target, n.Assign):
            self.bind(target.target)
        else:
            bound = self.control.binders.get(target.grammar_type, slice(None))
            for inner in target.children[bound]:
                self.bind(inner)

    def bind_name(self, path: str, node: n.Node, value: n.Node | None = None, position: int | None = None) -> None:
        if path:
            step = self.place(Step("bind", node))
            step.path, step.value, step.position = path, value, position


def _pair_values(target: n.Collection, value: n.Node | None) -> list[n.Node]:
    """The values of `a, b = c, d`, unless binding them one by one would differ, as in a swap."""
    if not isinstance(value, n.Collection) or len(value.items) != len(target.items):
        return []
    if any(isinstance(item, n.KeyValue | n.Unary | n.Other) for item in (*value.items, *target.items)):
        return []
    written = {name.id for name in target.find(n.Name)}
    return [] if any(name.id in written for name in value.find(n.Name)) else value.items
