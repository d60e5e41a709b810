"""Value numbering: a function's expressions as terms that outlast a rename or an alias, and its tests as formulas."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from reviewlab.analysis.cfg.flow import Flow
from reviewlab.analysis.cfg.graph import Step, Test, find_reachable
from reviewlab.analysis.cfg.paths import unwrap
from reviewlab.analysis.guards.formulas import (
    Atom,
    Case,
    Constant,
    Formula,
    Junction,
    Term,
    all_of,
    any_of,
    evaluate,
    list_atoms,
    negate,
)
from reviewlab.analysis.languages.conditions import conditions_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import index_by

_MAX_ALIASES = 6  # in a chain
_NEGATIONS = {"!=": "==", "is not": "is", "not in": "in", ">=": "<", "<=": ">"}


def name_term(name: str) -> Term:
    """The term of a parameter, field or global."""
    return hash(("name", name))


class Values:
    """One function's values. `aliases` number some of them as another version, a caller or a callee does."""

    def __init__(self, flow: Flow, aliases: Mapping[Term, Term]) -> None:
        self.flow = flow
        self.idioms = conditions_of(flow.language)
        self.semantics = flow.language.semantics
        self._aliases = aliases
        self._terms: dict[n.Node, Term] = {}
        self._formulas: dict[n.Node, Formula] = {}
        self._guards: dict[Flow, dict[Term, list[tuple[Step, Formula]]]] = {}
        self._depth = 0

    def resolve(self, node: n.Node) -> n.Node:
        """The expression that a variable stands for here, if only one assignment reaches it."""
        for _ in range(_MAX_ALIASES):
            node = unwrap(node)
            steps = self.flow.definitions_of(node) if isinstance(node, n.Name) else []
            value = node.value if isinstance(node, n.Assign) and node.op == "=" else None
            if len(steps) == 1 and steps[0].position is None:
                value = steps[0].value
            # Two empty lists are not one list, and a constant may be only where a closure starts counting.
            if not value or isinstance(value, n.Literal | n.Collection | n.Function | n.Class | n.Handler):
                break
            node = value
        return node

    def term(self, node: n.Node) -> Term:
        if node not in self._terms:
            self._terms[node] = hash(node.label)  # what a cycle sees
            self._terms[node] = self._number(node)
        return self._terms[node]

    def _number(self, node: n.Node) -> Term:
        if self._depth < _MAX_ALIASES and (value := self.resolve(node)) is not node:
            self._depth += 1
            term = self.term(value)
            self._depth -= 1
            return term
        if isinstance(node, n.Function):
            return hash(node.key)
        if isinstance(node, n.Name):
            term = name_term("self" if node.id == self.flow.function.receiver else node.id)
        elif isinstance(node, n.Attribute):
            owner = self.term(node.owner)
            is_own = self.semantics.implicit_this and owner == name_term("self")
            term = name_term(node.name) if is_own else hash((owner, node.name))
        else:
            return self._alias(hash((node.label, *map(self.term, node.children))))
        steps = self.flow.definitions_of(node)
        assigned = frozenset(_describe(step) for step in steps if not isinstance(step.node, n.Parameter))
        return self._alias(hash((self._alias(term), assigned)) if assigned else term)

    def _alias(self, term: Term) -> Term:
        return self._aliases.get(term, term)

    def list_subjects(self, node: n.Node) -> set[Term]:
        return set(map(self.term, self.find_subjects(node)))

    def find_subjects(self, node: n.Node, depth: int = 2) -> Iterator[n.Node]:
        """The values that an expression is about: `a.b` and `c` for `len(a.b) > c`, and no constant, type or module."""
        if isinstance(node, n.Name | n.Attribute):
            if self._is_variable(node):
                yield node
            # A flag or a length is also about what it was computed from.
            value = self.resolve(node) if depth else node
            is_converted = isinstance(value, n.Call) and n.dotted(value.callee) in self.idioms.truth_functions
            if value is not node and (
                isinstance(value, n.Operation | n.Unary) or is_converted or self.find_measured(value)
            ):
                yield from self.find_subjects(value, depth - 1)
        if measured := self.find_measured(node):
            yield from self.find_subjects(measured, depth)
        elif isinstance(node, n.Call):
            operands = [*filter(None, [node.receiver]), *node.args, *node.keywords]
            found = [subject for operand in operands for subject in self.find_subjects(operand, depth)]
            yield from [node, *found]
        elif not isinstance(node, n.Name | n.Attribute | n.Function):
            yield from [node] if isinstance(node, n.Index) else []
            for child in node.children:
                yield from self.find_subjects(child, depth)

    def _is_variable(self, node: n.Node) -> bool:
        name = n.last_name(node)
        if name in ("self", "cls") or name in self.semantics.builtins - self.flow.assigned:
            return False
        is_member = isinstance(node, n.Attribute) and not n.dotted(node.owner)[:1].isupper()
        if self.semantics.capitalises_members and not is_member:
            is_member = self._is_a_property(node)
        return not name[:1].isupper() or (is_member and not name.isupper())

    def _is_a_property(self, node: n.Node) -> bool:
        """Whether a name with a capital is tested as a value is, and is no type, enum member or limit."""
        holder = node.parent
        if isinstance(holder, n.Operation) and holder.op not in ("and", "or", "??"):
            return holder.operands[0] is node
        if isinstance(holder, n.Attribute):
            return holder.name in self.idioms.size_members
        return not isinstance(holder, n.Call) or (isinstance(node, n.Name) and node in holder.args[:1])

    def find_measured(self, node: n.Node) -> n.Node | None:
        """`a`, if this is the length of `a`."""
        if isinstance(node, n.Call) and len(node.args) == 1 and n.dotted(node.callee) in self.idioms.size_functions:
            return node.args[0]
        member = node.callee if isinstance(node, n.Call) and not node.args else node
        return member.owner if isinstance(member, n.Attribute) and member.name in self.idioms.size_members else None

    def read(self, node: n.Node) -> Formula:
        """When an expression is true."""
        if node not in self._formulas:
            self._formulas[node] = self._read_truth(node)  # what a cycle sees
            value = self.resolve(node)
            self._formulas[node] = (self._read_test(value) if self._depth < _MAX_ALIASES else None) or self._formulas[
                node
            ]
        return self._formulas[node]

    def read_null(self, node: n.Node) -> Formula:
        is_null = Atom(self.term(node), "==", None)
        if isinstance(node, n.Attribute | n.Index) and self.flow.control.is_quiet(node):
            return any_of(is_null, self.read_null(node.owner))
        return is_null

    def _read_truth(self, node: n.Node) -> Formula:
        return all_of(negate(self.read_null(node)), negate(Atom(self.term(node), "==", 0)))

    def _read_test(self, node: n.Node) -> Formula | None:
        control = self.flow.control
        match node:
            case n.Literal():
                return all_of() if node.value else any_of()
            case n.Unary(op="not"):
                return negate(self.read(node.operand))
            case n.Operation(op="and" | "or"):
                return (all_of if node.op == "and" else any_of)(*map(self.read, node.operands))
            case n.Operation(op=op, operands=[left, right]):
                formula = self.read_comparison(_NEGATIONS.get(op, op), left, right)
                return negate(formula) if op in _NEGATIONS else formula
            case n.Call(args=[argument]) if n.dotted(node.callee) in self.idioms.truth_functions:
                return self.read(argument)
            case n.Call(args=[argument]) if control.null_tests.fullmatch(n.dotted(node.callee)):
                return self.read_null(argument)
            case n.Call(args=[argument, *_]) if control.presence_tests.fullmatch(n.dotted(node.callee)):
                return all_of(negate(self.read_null(argument)), self._read_opaque(self.term(node)))
            case n.Call(args=[argument]) if control.absence_tests.fullmatch(n.dotted(node.callee)):
                return any_of(self.read_null(argument), self._compare_size(argument, Atom(0, "==", 0)))
            case n.Call(callee=n.Attribute(name="isEmpty", owner=owner), args=[]):
                return self._compare_size(owner, Atom(0, "==", 0))
            case n.Call(callee=n.Attribute(name="equals" | "Equals", owner=owner), args=[argument]):
                return self.read_comparison("==", owner, argument)
        measured = self.find_measured(node)
        return negate(self._compare_size(measured, Atom(0, "==", 0))) if measured else None

    def _read_opaque(self, term: Term) -> Formula:
        return negate(Atom(term, "==", 0))

    def read_comparison(self, op: str, left: n.Node, right: n.Node) -> Formula:
        if op == "in" and isinstance(options := self.resolve(right), n.Collection):
            return any_of(*(self.read_comparison("==", left, item) for item in options.items))
        if op not in ("==", "is", "<", ">"):
            opaque = self._read_opaque(hash((op, self.term(left), self.term(right))))
            return all_of(negate(self.read_null(left)), opaque) if op == "instanceof" else opaque
        is_equality = op in ("==", "is")
        for value, other, is_swapped in ((left, right, False), (right, left, True)):
            is_less = (op == "<") != is_swapped
            for constant in _list_constant(other, names=is_equality):
                if isinstance(value, n.Unary) and value.op == "typeof" and constant == "undefined":
                    return self.read_null(value.operand)
                if is_equality and constant is None:
                    return self.read_null(value)
                atom = Atom(self.term(value), "==" if is_equality else "<" if is_less else ">", constant)
                measured = self.find_measured(self.resolve(value))
                if is_equality or isinstance(constant, int | float):
                    return self._compare_size(measured, atom) if measured else atom
        first, second = self.term(left), self.term(right)
        order = hash(("order", min(first, second), max(first, second)))
        return Atom(order, "==" if is_equality else "<" if (op == "<") == (first < second) else ">", 0)

    def size_term(self, collection: n.Node) -> Term:
        """The term of a length. Where being empty is being false, the length stands for the collection itself."""
        return self.term(collection) if self.idioms.empty_is_false else hash(("size", self.term(collection)))

    def _compare_size(self, measured: n.Node, atom: Atom) -> Formula:
        atom = atom._replace(term=self.size_term(measured), is_size=True)
        if not self.semantics.null_is_empty:
            return atom
        is_null = self.read_null(measured)
        return any_of(is_null, atom) if evaluate(atom, {atom.term: 0}) else all_of(negate(is_null), atom)

    def read_outcome(self, test: Test) -> Formula:
        if test.kind == "truth":
            formula = self.read(test.node)
        elif test.kind == "presence":
            formula = negate(self.read_null(test.node))
        elif isinstance(test.node, n.SwitchCase):
            formula = any_of(*(self.read_comparison("==", test.subject, value) for value in test.node.values))
        else:
            return all_of()
        return formula if test.outcome else negate(formula)

    def can_reach(self, case: Case, node: n.Node) -> bool:
        """Whether a path leads to the node on which every test agrees with this input."""
        flow = self.flow.flow_around(node)
        if (reached := self._find_reached(flow, case)) is not None and reached.isdisjoint(flow.steps_of(node)):
            return False
        return flow is self.flow or self.can_reach(case, flow.function)

    def can_return(self, case: Case) -> bool:
        reached = self._find_reached(self.flow, case)
        return reached is None or self.flow.graph.exit in reached

    def _find_reached(self, flow: Flow, case: Case) -> set[Step] | None:
        """The steps that an input gets to, or None if no test rules out any."""
        if flow not in self._guards:
            guards = ((step, formula) for step in flow.graph.steps if (formula := self._read_step(step)))
            self._guards[flow] = index_by(guards, lambda guard: {atom.term for atom in list_atoms(guard[1])})
        about = (guard for term in case for guard in self._guards[flow].get(term, ()))
        closed = {step for step, formula in about if _is_closed(formula, case)}
        return find_reachable([flow.graph.entry], closed.__contains__) - closed if closed else None

    def _read_step(self, step: Step) -> Formula | None:
        """What must hold to get past a step."""
        if step.test:
            return self.read_outcome(step.test)
        node = step.node
        is_call = step.kind == "evaluate" and isinstance(node, n.Call) and node.args
        if is_call and self.flow.control.null_assertions.fullmatch(n.dotted(node.children[0])):
            return self.read(node.children[1])
        return None

    @cached_property
    def terms(self) -> set[Term]:
        """Those of all the function's expressions."""
        return set(map(self.term, self.flow.function.find(n.Node)))


def _is_closed(guard: Formula, case: Case) -> bool:
    """Whether an input cannot get past a guard: it is false, or it takes the length of null and so raises."""
    only = guard.parts[0] if isinstance(guard, Junction) and guard.op == "not" else guard
    raises = isinstance(only, Atom) and only.is_size and case.get(only.term, 0) is None
    return raises or evaluate(guard, case) is False


def _describe(definition: Step) -> object:
    """What tells one assignment to a variable from another."""
    return definition.value.key if definition.value else None, definition.position


def _list_constant(node: n.Node, *, names: bool) -> list[Constant]:
    """The node's value, if it is a constant. With `names`, one in capitals differs from any other such."""
    if isinstance(node, n.Literal):
        return [0 if node.value == "" else node.value]
    if isinstance(node, n.Unary) and node.op == "-" and isinstance(node.operand, n.Literal):
        return [-node.operand.value] if isinstance(node.operand.value, int | float) else []
    name = n.last_name(node) if n.dotted(node) else ""
    return [f"\0{name}"] if names and name.isupper() else []
