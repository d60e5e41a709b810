"""Tells the mutants that, if they survive, probably do so because no test could kill them."""

from reviewlab.analysis.cfg.paths import access_path
from reviewlab.analysis.mutation import deletions, operators
from reviewlab.analysis.mutation.context import MutationContext, Rewrite, is_empty, is_integer
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement, is_callee, is_raise, is_tested

_SIZES = ("len", "size", "length")
_LOOK_UPS = ("get", "getattr", "pop", "getOrDefault")
_TRIMS = ("lstrip", "rstrip", "trimStart", "trimEnd")
_TYPE_TESTS = ("isinstance", "issubclass", "hasattr", "callable", "isArray", "instanceof", "typeof")


def is_likely_equivalent(operator: object, node: n.Node, rewrite: Rewrite, context: MutationContext) -> bool:
    if _spares_a_conversion(node):
        return True
    if operator is operators.boundary_shifted:
        assert isinstance(node, n.Operation)
        is_equivalent = _picks_an_extreme(node) or _makes_up_the_difference(node) or _rules_out_equality(node, context)
        return is_equivalent or _compares_size_with_zero(node) or _compares_positions(node, context)
    if operator is operators.clause_dropped:
        return any(_may_be_redundant(clause, context) for clause in node.children if clause.text != rewrite.text)
    if operator is deletions.condition_dropped:
        return _may_only_save_work(node, context)
    if operator is operators.connective_swapped:
        # A loop's second exit is mostly a safety net, reached together with the first.
        is_loop_test = isinstance(node.parent, n.Loop) and node.parent.condition is node
        return is_loop_test or (is_tested(node) and any(_may_be_redundant(one, context) for one in node.children))
    if operator is operators.boolean_flipped:
        # A flag is mostly set again before it is read, and a look-up's fallback mostly repeats a default.
        is_fallback = isinstance(node.parent, n.Call) and node.parent.name in _LOOK_UPS
        return is_fallback or isinstance(node.parent, n.Assign)
    if operator is operators.opposite_call:
        assert isinstance(node, n.Call)
        return node.name in _TRIMS and not node.args  # trimming is mostly a precaution
    if operator is operators.loop_exit_swapped:
        return node.text.startswith("break")  # going on after a match mostly costs only time
    if operator is operators.accumulation_lost:
        assert isinstance(node, n.Assign)
        return _adds_to_nothing(node, context.function)
    return False


def _may_be_redundant(clause: n.Node, context: MutationContext) -> bool:
    """Whether a clause that no test needs is likelier to be defensive, or implied by an invariant, than untested."""
    if context.state.decides(clause):
        return True
    if isinstance(branch := find_statement(clause), n.If) and any(map(is_raise, branch.then.statements)):
        return False  # it validates input, which a test can get wrong on purpose
    if isinstance(clause, n.Unary) and clause.op == "not":  # as in an early return, which guards all that follows
        return _is_defensive(clause.operand, context.function)
    return _is_defensive(clause, branch)


def _is_defensive(clause: n.Node, guarded: n.Node) -> bool:
    return _is_null_check(clause) or _is_type_test(clause) or _guards_a_use(clause, guarded)


def _may_only_save_work(condition: n.Node, context: MutationContext) -> bool:
    """Whether its branch is a loop, or works on what it tests, as in `if x not in seen: seen.add(x)`."""
    branch = condition.parent
    assert isinstance(branch, n.If)
    tested = {n.dotted(part) for part in condition.walk() if not is_callee(part)} - {"", "self"}
    if any(isinstance(part, n.Loop) or n.dotted(part) in tested for part in branch.then.walk()):
        return True
    is_constant = bool(tested) and all(map(str.isupper, tested))
    return is_constant or _may_be_redundant(condition, context)


def _is_null_check(clause: n.Node) -> bool:
    return isinstance(clause, n.Operation) and clause.op not in ("and", "or") and any(map(n.is_null, clause.operands))


def _is_type_test(clause: n.Node) -> bool:
    if isinstance(clause, n.Call):
        return clause.name in _TYPE_TESTS
    return any(
        isinstance(part, n.Operation | n.Unary) and part.op in _TYPE_TESTS for part in (clause, *clause.children)
    )


def _guards_a_use(clause: n.Node, guarded: n.Node) -> bool:
    """Whether it asks if a value is empty, before code that works on it and mostly does nothing with an empty one."""
    if isinstance(clause, n.Operation):
        return _compares_size_with_zero(clause)
    if isinstance(clause, n.Call) or not (path := access_path(clause)):
        return False
    later = (node for node in guarded.walk() if node.offset >= clause.end_offset and access_path(node) == path)
    return any(not is_tested(use) and not isinstance(use.parent, n.Keyword) for use in later)


def _adds_to_nothing(update: n.Assign, function: n.Function) -> bool:
    """Whether it is the first addition to a variable that starts empty."""
    earlier = [
        one for one in function.find(n.Assign) if one.target.key == update.target.key and one.offset < update.offset
    ]
    starts_empty = all(one.op == "=" and is_empty(one.value) for one in earlier)
    return bool(earlier) and starts_empty and not update.enclosing(n.Loop)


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


def _spares_a_conversion(node: n.Node) -> bool:
    """Whether it is the test in `if not is_kind(x): x = convert(x)`, which later code often makes again."""
    branch, test = node.parent, node.operand if isinstance(node, n.Unary) and node.op == "not" else None
    if not (isinstance(branch, n.If) and isinstance(test, n.Call) and test.args and not branch.otherwise):
        return False
    match branch.then.statements:
        case [n.Assign(target=target, value=n.Call(args=[argument, *_]))]:
            return target.key == argument.key == test.args[0].key
    return False
