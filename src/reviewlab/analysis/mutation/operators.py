"""Mutation operators for conditions, control flow and values. A function's name is its operator's stored id."""

from collections.abc import Iterator, Mapping

from reviewlab.analysis.mutation.context import (
    MutationContext,
    Rewrite,
    is_integer,
    is_simple,
    make_symmetric,
    replace_node,
)
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.text import split_words

_BOUNDARIES = make_symmetric({"<": "<=", ">": ">="})
_DIRECTIONS = make_symmetric({"<": ">", "<=": ">="})
_OPPOSITES = make_symmetric({"==": "!=", "===": "!==", "is": "is not", "in": "not in"})
_CONNECTIVES = make_symmetric({"and": "or", "&&": "||"})
_LOOP_EXITS = make_symmetric({"break": "continue"})
_LOOP_EXIT_EFFECTS = {
    "break": "the loop goes on when it should stop",
    "continue": "the loop stops early, skipping the rest",
}

_SIGNS = make_symmetric({"+": "-"})
_UPDATES = make_symmetric({"+=": "-=", "++": "--"})
_BOOLEANS = make_symmetric({"True": "False", "true": "false"})
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_TAKES_POSITIONS = ("range", "substring", "subList", "charAt", "get", "group")
_COMMUTATIVE = frozenset({"min", "max", "equal", "equals", "eq", "same", "hash", "gcd", "hypot", "isclose", "union"})


def swap_operator(
    node: n.Node, context: MutationContext, table: Mapping[str, str], fault: str, effect: str
) -> Iterator[Rewrite]:
    """The rewrite that replaces the operator between two operands with its entry in `table`."""
    if not (isinstance(node, n.Operation) and len(node.operands) == 2):
        return
    if (span := context.operator(*node.operands)) and (written := context.source.read(*span)) in table:
        yield Rewrite(*span, table[written], node, fault, effect)


def boundary_shifted(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    effect = "the boundary case, where both sides are equal, goes the wrong way"
    yield from swap_operator(node, context, _BOUNDARIES, "Off-by-one comparison", effect)


def comparison_reversed(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    effect = "the condition holds for values on the wrong side of the limit"
    yield from swap_operator(node, context, _DIRECTIONS, "Reversed comparison", effect)


def equality_inverted(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if not any(map(n.is_null, node.children)):
        yield from swap_operator(node, context, _OPPOSITES, "Inverted condition", "it is true when it should be false")


def null_check_inverted(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if any(map(n.is_null, node.children)):
        null = context.semantics.null
        effect = f"a value that is {null} is treated as present, and a present one as missing"
        yield from swap_operator(node, context, _OPPOSITES, f"Inverted {null} check", effect)


def connective_swapped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if isinstance(node, n.Operation) and node.op in ("and", "or") and not context.binds_a_variable(node):
        effect = "one operand suffices where both are needed" if node.op == "and" else "both are needed, not either"
        yield from swap_operator(node, context, _CONNECTIVES, "Wrong logical operator", effect)


def negation_flipped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    fault, effect = "Inverted condition", "it is true when it should be false"
    if isinstance(node, n.Unary) and node.op == "not" and is_simple(node.operand):
        if node.end_offset == node.operand.end_offset and not context.binds_a_variable(node):
            yield replace_node(node, node.operand.text, node, fault, effect)
    elif is_simple(node) and not isinstance(node, n.Literal) and _is_tested(node):
        yield replace_node(node, context.semantics.not_operator + node.text, node, fault, effect)


def _is_tested(node: n.Node) -> bool:
    parent = node.parent
    if isinstance(parent, n.Operation) and parent.op in ("and", "or"):
        return _is_tested(parent)
    return isinstance(parent, n.If | n.Conditional) and parent.condition is node


def _is_chained_comparison(node: n.Operation) -> bool:
    return node.grammar_type == "comparison_operator"


def clause_dropped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Operation) and node.op in ("and", "or") and len(node.operands) == 2):
        return
    left, right = node.operands
    has_parentheses = (left.offset, right.end_offset) != (node.offset, node.end_offset)
    if _is_tested(node) and not (has_parentheses or _is_chained_comparison(node) or context.binds_a_variable(node)):
        for kept, lost in ((left, right), (right, left)):
            yield replace_node(node, kept.text, node, "Missing check", f"`{lost.text}` is never tested")


def branches_swapped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if isinstance(node, n.Conditional) and is_simple(node.then) and is_simple(node.otherwise):
        effect = "each value is chosen when the other should be"
        yield context.exchange(node.then, node.otherwise, node, "Swapped branches", effect)


def loop_exit_swapped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Jump) and node.text.rstrip(";") in _LOOP_EXITS):
        return
    loop = next((ancestor for ancestor in node.ancestors() if isinstance(ancestor, n.Loop | n.Switch)), None)
    # In Java, the exits of an endless loop decide whether the code after it may exist.
    if isinstance(loop, n.Loop) and (loop.iterable or not isinstance(loop.condition, n.Literal | None)):
        effect = _LOOP_EXIT_EFFECTS[node.kind]
        yield replace_node(node, node.text.replace(node.kind, _LOOP_EXITS[node.kind]), node, "Wrong loop exit", effect)


def arithmetic_swapped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if not isinstance(node, n.Operation) or all(isinstance(operand, n.Literal) for operand in node.operands):
        return
    if node.op == "-" or context.are_numbers(node.operands):
        effect = "it subtracts where it should add" if node.op == "+" else "it adds where it should subtract"
        yield from swap_operator(node, context, _SIGNS, "Wrong arithmetic operator", effect)


def operands_swapped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Operation) and node.op in ("-", "/", "//")):
        return
    # People write `n - 1` and hardly ever `1 - n`, which would show without any reading.
    if all(is_simple(operand) and not isinstance(operand, n.Literal) for operand in node.operands):
        effect = "the difference has the wrong sign" if node.op == "-" else "the quotient is upside down"
        yield context.exchange(node.operands[0], node.operands[1], node, "Swapped operands", effect)


def update_reversed(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Assign) and node.op in _UPDATES):
        return
    fault = "Update in the wrong direction"
    effect = f"`{node.target.text}` is {'decremented' if '+' in node.op else 'incremented'} instead"
    if node.value is None:
        yield replace_node(node, node.text.replace(node.op, _UPDATES[node.op], 1), node, fault, effect)
    elif (span := context.operator(node.target, node.value)) and (
        node.op == "-=" or context.are_numbers([node.target, node.value])
    ):
        yield Rewrite(*span, _UPDATES[node.op], node, fault, effect)


def accumulation_lost(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Assign) and node.op in ("+=", "|=") and node.value):
        return
    if context.are_interchangeable(node.target, node.value) and (span := context.operator(node.target, node.value)):
        effect = f"`{node.target.text}` is overwritten instead of accumulated, and its earlier value is lost"
        yield Rewrite(*span, "=", node, "Overwritten total", effect)


def constant_off_by_one(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if not (is_integer(node) and node.text.isdigit() and (parent := node.parent)):
        return
    is_offset = (isinstance(parent, n.Operation) and parent.op in _SIGNS) or _is_slice(parent)
    is_limit = isinstance(parent, n.Operation) and parent.op in _COMPARISONS
    is_position = isinstance(parent, n.Index) or (isinstance(parent, n.Call) and parent.name in _TAKES_POSITIONS)
    if is_offset or is_limit or is_position:
        value, shown = int(node.text), (parent.parent if _is_slice(parent) else None) or parent
        what = "limit" if is_limit else "offset" if is_offset else "index"
        for wrong, word in ((value + 1, "high"), (value - 1, "low")):
            if wrong >= (1 if is_offset else 0):  # nobody writes `n + 0`
                yield replace_node(node, str(wrong), shown, "Off-by-one constant", f"the {what} is one too {word}")


def _is_slice(node: n.Node) -> bool:
    return isinstance(node, n.Other) and node.kind.startswith("slice ")


def boolean_flipped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Literal) and node.text in _BOOLEANS):
        return
    if isinstance(parent := node.parent, n.Jump | n.Assign | n.Keyword | n.Call):
        effect = "the result is inverted" if isinstance(parent, n.Jump) else "the flag has the opposite value"
        yield replace_node(node, _BOOLEANS[node.text], parent, "Wrong boolean", effect)


def arguments_swapped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if isinstance(node, n.Call) and _COMMUTATIVE.isdisjoint(split_words(node.name)):
        for first, second in zip(node.args, node.args[1:], strict=False):
            if _is_variable(first) and _is_variable(second) and context.are_interchangeable(first, second):
                effect = f"`{first.text}` and `{second.text}` are passed in the wrong order"
                yield context.exchange(first, second, node, "Swapped arguments", effect)


def _is_variable(node: n.Node) -> bool:
    """Not `self`, a class or a constant: those have a place by convention."""
    return (name := n.dotted(node)) not in ("", "self", "cls") and name.rpartition(".")[2].lstrip("_")[:1].islower()


def wrong_variable(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    """Puts one parameter for another, since a parameter has a value everywhere in its function."""
    if not (isinstance(node, n.Name) and (parent := node.parent) and _is_read(node, parent)):
        return
    plain = {parameter.name: parameter for parameter in context.function.parameters if not parameter.is_variadic}
    if node.id in plain and node.enclosing(n.Function) is context.function:
        beside = {name.id for name in parent.find(n.Name)}
        for name, other in plain.items():
            if name not in beside and _are_alike(plain[node.id], other):
                yield replace_node(node, name, parent, "Wrong variable", f"`{name}` is used in place of `{node.id}`")


def _is_read(node: n.Name, parent: n.Node) -> bool:
    if isinstance(parent, n.Assign | n.Keyword | n.Jump):
        return parent.value is node
    return isinstance(parent, n.Operation) or (isinstance(parent, n.Call) and node in parent.args)


def _are_alike(first: n.Parameter, second: n.Parameter) -> bool:
    if first.type or second.type:
        return first.type == second.type
    return not set(split_words(first.name)).isdisjoint(split_words(second.name))


def opposite_call(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    if not isinstance(node, n.Call) or node.is_new:
        return
    if not node.receiver:
        opposites = context.support.opposite_functions
    elif node.name == "startsWith" and len(node.args) > 1:  # `endsWith` takes no offset
        return
    else:
        owner = context.type_of(node.receiver) or n.dotted(node.receiver)
        opposites = context.support.opposite_methods.get(owner) or context.support.opposite_methods.get("", {})
    if other := make_symmetric(opposites).get(node.name):
        start = context.source.data.index(
            node.name.encode(), node.receiver.end_offset if node.receiver else node.offset
        )
        effect = f"`{other}` does the opposite of `{node.name}`"
        yield Rewrite(start, start + len(node.name), other, node, "Wrong function", effect)
