"""Operators that spoil a condition or the flow of control."""

from collections.abc import Iterator, Mapping

from reviewlab.analysis.mutation.sites import MutationContext, Rewrite, is_simple, replacing
from reviewlab.analysis.syntax import nodes as n


def both_ways(pairs: Mapping[str, str]) -> dict[str, str]:
    return {**pairs, **{second: first for first, second in pairs.items()}}


_BOUNDARIES = both_ways({"<": "<=", ">": ">="})
_DIRECTIONS = both_ways({"<": ">", "<=": ">="})
_OPPOSITES = both_ways({"==": "!=", "is": "is not", "in": "not in"})
_CONNECTIVES = both_ways({"and": "or", "&&": "||"})
_LOOP_EXITS = both_ways({"break": "continue"})


def other_operator(
    node: n.Node, scope: MutationContext, table: Mapping[str, str], fault: str, effect: str
) -> Iterator[Rewrite]:
    """The edit that puts the operator's entry in `table` between two operands."""
    if not (isinstance(node, n.Operation) and len(node.operands) == 2):
        return
    if (span := scope.operator(*node.operands)) and (written := scope.source.read(*span)) in table:
        yield Rewrite(*span, table[written], node, fault, effect)


def boundary_shifted(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    effect = "the boundary case, where both sides are equal, goes the wrong way"
    yield from other_operator(node, scope, _BOUNDARIES, "Off-by-one comparison", effect)


def comparison_reversed(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    effect = "the condition holds for values on the wrong side of the limit"
    yield from other_operator(node, scope, _DIRECTIONS, "Reversed comparison", effect)


def equality_inverted(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if not any(map(n.is_null, node.children)):
        yield from other_operator(node, scope, _OPPOSITES, "Inverted condition", "it is true when it should be false")


def null_check_inverted(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if any(map(n.is_null, node.children)):
        null = scope.semantics.null
        effect = f"a value that is {null} is treated as present, and a present one as missing"
        yield from other_operator(node, scope, _OPPOSITES, f"Inverted {null} check", effect)


def connective_swapped(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if isinstance(node, n.Operation) and node.op in ("and", "or") and not scope.steers_the_compiler(node):
        effect = "one operand suffices where both are needed" if node.op == "and" else "both are needed, not either"
        yield from other_operator(node, scope, _CONNECTIVES, "Wrong logical operator", effect)


def negation_flipped(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    fault, effect = "Inverted condition", "it is true when it should be false"
    if isinstance(node, n.Unary) and node.op == "not" and is_simple(node.operand):
        if node.end_offset == node.operand.end_offset and not scope.steers_the_compiler(node):
            yield replacing(node, node.operand.text, node, fault, effect)
    elif is_simple(node) and not isinstance(node, n.Literal) and _is_tested(node):
        yield replacing(node, scope.semantics.not_operator + node.text, node, fault, effect)


def _is_tested(node: n.Node) -> bool:
    parent = node.parent
    if isinstance(parent, n.Operation) and parent.op in ("and", "or"):
        return _is_tested(parent)
    return isinstance(parent, n.If | n.Conditional) and parent.condition is node


def _is_chained_comparison(node: n.Operation) -> bool:
    return node.grammar_type == "comparison_operator"


def clause_dropped(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Operation) and node.op in ("and", "or") and len(node.operands) == 2):
        return
    left, right = node.operands
    has_parentheses = (left.offset, right.end_offset) != (node.offset, node.end_offset)
    if _is_tested(node) and not (has_parentheses or _is_chained_comparison(node) or scope.steers_the_compiler(node)):
        for kept, lost in ((left, right), (right, left)):
            yield replacing(node, kept.text, node, "Missing check", f"`{lost.text}` is never tested")


def branches_swapped(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if isinstance(node, n.Conditional) and is_simple(node.then) and is_simple(node.otherwise):
        effect = "each value is chosen when the other should be"
        yield scope.exchanging(node.then, node.otherwise, node, "Swapped branches", effect)


def loop_exit_swapped(node: n.Node, scope: MutationContext) -> Iterator[Rewrite]:
    if not (isinstance(node, n.Jump) and node.text.rstrip(";") in _LOOP_EXITS):
        return
    loop = next((ancestor for ancestor in node.ancestors() if isinstance(ancestor, n.Loop | n.Switch)), None)
    # In Java, the exits of an endless loop decide whether the code after it may exist.
    if isinstance(loop, n.Loop) and (loop.iterable or not isinstance(loop.condition, n.Literal | None)):
        effect = (
            "the loop goes on when it should stop" if node.how == "break" else "the loop stops early, skipping the rest"
        )
        yield replacing(node, node.text.replace(node.how, _LOOP_EXITS[node.how]), node, "Wrong loop exit", effect)
