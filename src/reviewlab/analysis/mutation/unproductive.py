"""Tells the mutants that no test could kill, or that nobody should write a test to kill."""

from collections.abc import Iterator

from reviewlab.analysis.arid import is_arid_itself
from reviewlab.analysis.mutation import operators
from reviewlab.analysis.mutation.context import MutationContext, Rewrite, is_integer
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement
from reviewlab.core.text import split_words

_TUNING = frozenset({
    "timeout", "deadline", "sleep", "delay", "backoff", "jitter", "elapsed", "monotonic", "random", "epsilon",
    "cache", "cached", "caches", "memo", "capacity", "cap", "grow", "reserve", "pool", "debug", "verbose",
})  # fmt: skip
_HOUSEKEEPING = frozenset({"close", "flush", "lock", "unlock", "rlock", "runlock", "acquire", "release", "dispose"})
_SIZES = ("len", "size", "length")
_UNCHECKED_FUNCTIONS = ("hashCode", "__hash__", "__del__")


def is_off_limits(node: n.Node) -> bool:
    """Whether nothing in the node is worth mutating."""
    if is_arid_itself(node):
        return True
    if isinstance(node, n.Function):
        return node.name in _UNCHECKED_FUNCTIONS
    if isinstance(node, n.Call | n.Assign) and _is_message(node):
        return True
    is_case = isinstance(node.parent, n.SwitchCase) and node is not node.parent.body
    is_raise = isinstance(node, n.Jump) and node.kind == "raise"
    return is_case or is_raise or isinstance(node, n.Assert | n.Template)


def _is_message(node: n.Call | n.Assign) -> bool:
    if isinstance(node, n.Call):
        return node.name.endswith(("Error", "Errorf", "Exception")) and node.name[0].isupper()
    return isinstance(node.target, n.Name) and split_words(node.target.id)[-1:] in (["msg"], ["message"])


def is_unproductive(operator: object, node: n.Node, rewrite: Rewrite, context: MutationContext) -> bool:
    if _is_tuning(node, rewrite) or _spares_a_conversion(node):
        return True
    if operator is operators.boundary_shifted:
        assert isinstance(node, n.Operation)
        is_equivalent = _picks_an_extreme(node) or _makes_up_the_difference(node) or _rules_out_equality(node, context)
        return is_equivalent or _compares_size_with_zero(node) or _compares_positions(node, context)
    if operator is operators.clause_dropped:
        return any(_is_null_check(clause) and clause.text != rewrite.text for clause in node.children)
    if operator is operators.boolean_flipped:
        return isinstance(node.parent, n.Assign)  # a flag is mostly set again before it is read
    if operator is operators.loop_exit_swapped:
        return node.text.startswith("break")  # going on after a match mostly costs only time
    if operator is operators.statement_removed:
        return _is_housekeeping(node)
    return False


def _is_tuning(node: n.Node, rewrite: Rewrite) -> bool:
    """Whether the code, or the argument or variable that it goes to, is about time, caches or capacity."""
    names = list(_list_names(rewrite.shown))
    statement = find_statement(node)
    for outer in node.ancestors() if node is not statement else ():
        if isinstance(outer, n.Keyword):
            names.append(outer.name)
        elif isinstance(outer, n.Call):
            names.append(n.dotted(outer.callee))
        elif isinstance(outer, n.Assign):
            names += _list_names(outer.target)
        if outer is statement:
            break
    return any(not _TUNING.isdisjoint(split_words(name)) for name in names)


def _list_names(node: n.Node) -> Iterator[str]:
    for part in node.walk():
        if isinstance(part, n.Name | n.Attribute):
            yield n.last_name(part)


def _compares_size_with_zero(comparison: n.Operation) -> bool:
    has_zero = any(is_integer(operand) and operand.text == "0" for operand in comparison.operands)
    return has_zero and any(n.last_name(operand) in _SIZES for operand in comparison.operands)


def _picks_an_extreme(comparison: n.Operation) -> bool:
    """Whether it is a minimum, maximum, clamp or absolute value, where both ways give the same for equal operands."""
    sides, choice = {operand.key for operand in comparison.operands}, comparison.parent
    while isinstance(choice, n.Operation):
        choice = choice.parent
    if isinstance(choice, n.Conditional):
        return {_unsigned(choice.then), _unsigned(choice.otherwise)} <= sides
    if not (isinstance(choice, n.If) and len(choice.then.statements) == 1):
        return False
    only = choice.then.statements[0]
    if isinstance(only, n.Assign) and only.op == "=" and only.value:
        return {only.target.key, _unsigned(only.value)} <= sides
    return isinstance(only, n.Jump) and only.value is not None and _unsigned(only.value) in sides


def _unsigned(value: n.Node) -> str:
    return (value.operand if isinstance(value, n.Unary) and value.op == "-" else value).key


def _makes_up_the_difference(comparison: n.Operation) -> bool:
    """Whether it guards one step by the operands' difference, as in padding. A step of zero does nothing."""
    branch = comparison.parent
    if not (isinstance(branch, n.If) and len(branch.then.statements) == 1 and not branch.otherwise):
        return False
    sides, step = {operand.key for operand in comparison.operands}, branch.then.statements[0]
    amounts = {operand.key for operand in comparison.operands if operand.text != "0"}
    for part in () if isinstance(step, n.Jump) else step.walk():
        if isinstance(part, n.Operation) and part.op == "-" and {one.key for one in part.operands} == sides:
            return True
        is_applied = isinstance(part.parent, n.Operation | n.Assign) and part.parent.op in ("*", "+", "-", "+=", "-=")
        if is_applied and amounts == {part.key}:
            return True
    return False


def _rules_out_equality(comparison: n.Operation, context: MutationContext) -> bool:
    """Whether an earlier test has dealt with equal operands, as in a comparator."""
    sides = {operand.key for operand in comparison.operands}
    return any(
        other.op in ("==", "!=") and other.offset < comparison.offset and {one.key for one in other.operands} == sides
        for other in context.function.find(n.Operation)
    )


def _compares_positions(comparison: n.Operation, context: MutationContext) -> bool:
    """Whether it orders a loop's position and one that a search saved. They are of different items, so never equal."""
    loops = [loop.target for loop in context.function.find(n.Loop) if loop.target]
    counters = {name.id for target in loops for name in target.find(n.Name)}
    stores = (store for store in context.function.find(n.Assign) if store.op == "=" and store.enclosing(n.If))
    saved = {n.dotted(store.target) for store in stores if n.dotted(store.value) in counters}
    sides = set(map(n.dotted, comparison.operands)) - {""}
    return len(sides) == 2 and bool(sides & counters and sides & saved)


def _is_null_check(clause: n.Node) -> bool:
    """One that no test needs is mostly there for a type checker, or for a case that no caller brings."""
    return isinstance(clause, n.Operation) and clause.op not in ("and", "or") and any(map(n.is_null, clause.operands))


def _spares_a_conversion(node: n.Node) -> bool:
    """Whether it is the test in `if not is_kind(x): x = convert(x)`, which later code often makes again."""
    branch, test = node.parent, node.operand if isinstance(node, n.Unary) and node.op == "not" else None
    if not (isinstance(branch, n.If) and isinstance(test, n.Call) and test.args and not branch.otherwise):
        return False
    match branch.then.statements:
        case [n.Assign(target=target, value=n.Call(args=[argument, *_]))]:
            return target.key == argument.key == test.args[0].key
    return False


def _is_housekeeping(statement: n.Node) -> bool:
    """Whether it releases something, sets up a base class, or stores what a missing value would mean anyway."""
    if isinstance(statement, n.Assign):
        return isinstance(statement.value, n.Literal) and not statement.value.value
    call = next(statement.find(n.Call))
    return call.text.startswith("super") or not _HOUSEKEEPING.isdisjoint(split_words(call.name))
