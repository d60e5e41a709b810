"""Operators that spoil a value: a sum, a constant, an argument or a call."""

from collections.abc import Iterator

from reviewlab.analysis.mutation.conditions import both_ways, other_operator
from reviewlab.analysis.mutation.sites import MutationContext, Rewrite, is_simple, is_whole_number, replacing
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.text import split_words

_SIGNS = both_ways({"+": "-"})
_UPDATES = both_ways({"+=": "-=", "++": "--"})
_TRUTHS = both_ways({"True": "False", "true": "false"})
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_TAKES_POSITIONS = ("range", "substring", "subList", "charAt", "get", "group")
_ORDER_IS_FREE = frozenset({"min", "max", "equal", "equals", "eq", "same", "hash", "gcd", "hypot", "isclose", "union"})


def arithmetic_swapped(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if not isinstance(node, n.Operation) or all(isinstance(operand, n.Literal) for operand in node.operands):
        return
    if node.op == "-" or scope.are_numbers(node.operands):
        effect = "it subtracts where it should add" if node.op == "+" else "it adds where it should subtract"
        yield from other_operator(node, scope, _SIGNS, "Wrong arithmetic operator", effect)


def operands_swapped(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Operation) and node.op in ("-", "/", "//")):
        return
    # People write `n - 1` and hardly ever `1 - n`, which would show without any reading.
    if all(is_simple(operand) and not isinstance(operand, n.Literal) for operand in node.operands):
        effect = "the difference has the wrong sign" if node.op == "-" else "the quotient is upside down"
        yield scope.exchanging(node.operands[0], node.operands[1], node, "Swapped operands", effect)


def update_reversed(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Assign) and node.op in _UPDATES):
        return
    fault = "Update in the wrong direction"
    effect = f"`{node.target.text}` is {'decremented' if '+' in node.op else 'incremented'} instead"
    if node.value is None:
        yield replacing(node, node.text.replace(node.op, _UPDATES[node.op], 1), node, fault, effect)
    elif (span := scope.operator(node.target, node.value)) and (
        node.op == "-=" or scope.are_numbers([node.target, node.value])
    ):
        yield Rewrite(*span, _UPDATES[node.op], node, fault, effect)


def accumulation_lost(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Assign) and node.op in ("+=", "|=") and node.value):
        return
    if scope.are_interchangeable(node.target, node.value) and (span := scope.operator(node.target, node.value)):
        effect = f"`{node.target.text}` is overwritten instead of accumulated, and its earlier value is lost"
        yield Rewrite(*span, "=", node, "Overwritten total", effect)


def constant_off_by_one(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if not (is_whole_number(node) and node.text.isdigit() and (parent := node.parent)):
        return
    is_offset = (isinstance(parent, n.Operation) and parent.op in _SIGNS) or _is_slice(parent)
    is_limit = isinstance(parent, n.Operation) and parent.op in _COMPARISONS
    is_position = isinstance(parent, n.Index) or (isinstance(parent, n.Call) and parent.name in _TAKES_POSITIONS)
    if is_offset or is_limit or is_position:
        value, shown = int(node.text), (parent.parent if _is_slice(parent) else None) or parent
        what = "limit" if is_limit else "offset" if is_offset else "index"
        for wrong, word in ((value + 1, "high"), (value - 1, "low")):
            if wrong >= (1 if is_offset else 0):  # nobody writes `n + 0`
                yield replacing(node, str(wrong), shown, "Off-by-one constant", f"the {what} is one too {word}")


def _is_slice(node: n.Node) -> bool:
    return isinstance(node, n.Other) and node.kind.startswith("slice ")


def boolean_flipped(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Literal) and node.text in _TRUTHS):
        return
    if isinstance(parent := node.parent, n.Jump | n.Assign | n.Keyword | n.Call):
        effect = "the result is inverted" if isinstance(parent, n.Jump) else "the flag has the opposite value"
        yield replacing(node, _TRUTHS[node.text], parent, "Wrong boolean", effect)


def arguments_swapped(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if isinstance(node, n.Call) and _ORDER_IS_FREE.isdisjoint(split_words(node.name)):
        for first, second in zip(node.args, node.args[1:], strict=False):
            if _is_variable(first) and _is_variable(second) and scope.are_interchangeable(first, second):
                effect = f"`{first.text}` and `{second.text}` are passed in the wrong order"
                yield scope.exchanging(first, second, node, "Swapped arguments", effect)


def _is_variable(node: n.Node) -> bool:
    """Not `self`, a class or a constant: those have a place by convention."""
    return (name := n.dotted(node)) not in ("", "self", "cls") and name.rpartition(".")[2].lstrip("_")[:1].islower()


def wrong_variable(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    """Puts one parameter for another, since a parameter has a value everywhere in its function."""
    if not (isinstance(node, n.Name) and (parent := node.parent) and _is_read(node, parent)):
        return
    plain = {
        parameter.name: parameter
        for parameter in scope.function.parameters
        if parameter.kind not in ("rest", "options")
    }
    if node.id in plain and node.enclosing(n.Function) is scope.function:
        beside = {name.id for name in parent.find(n.Name)}
        for name, other in plain.items():
            if name not in beside and _are_alike(plain[node.id], other):
                yield replacing(node, name, parent, "Wrong variable", f"`{name}` is used in place of `{node.id}`")


def _is_read(node: n.Name, parent: n.Node) -> bool:
    if isinstance(parent, n.Assign | n.Keyword | n.Jump):
        return parent.value is node
    return isinstance(parent, n.Operation) or (isinstance(parent, n.Call) and node in parent.args)


def _are_alike(first: n.Parameter, second: n.Parameter) -> bool:
    if first.type or second.type:
        return first.type == second.type
    return not set(split_words(first.name)).isdisjoint(split_words(second.name))


def opposite_call(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if not isinstance(node, n.Call) or node.constructs:
        return
    if not node.receiver:
        opposites = scope.support.opposite_functions
    elif node.name == "startsWith" and len(node.args) > 1:  # `endsWith` takes no offset
        return
    else:
        owner = scope.type_of(node.receiver) or n.dotted(node.receiver)
        opposites = scope.support.opposite_methods.get(owner if scope.semantics.static_types else "", {})
    if other := both_ways(opposites).get(node.name):
        start = scope.source.data.index(node.name.encode(), node.receiver.end_offset if node.receiver else node.offset)
        effect = f"`{other}` does the opposite of `{node.name}`"
        yield Rewrite(start, start + len(node.name), other, node, "Wrong function", effect)
