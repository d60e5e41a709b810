"""Repair operators for a logic error: the wrong operator, bound, name or branch."""

import ast
from collections.abc import Iterator
from copy import copy
from typing import Any

from reviewlab.envs.agents.debug.source import ParsedProgram, ProgramEdit

_OPERATORS: dict[type[ast.AST], dict[type[ast.AST], float]] = {
    ast.Lt: {ast.LtE: 1, ast.Gt: 0.7},
    ast.LtE: {ast.Lt: 1.5, ast.GtE: 0.7},
    ast.Gt: {ast.GtE: 1, ast.Lt: 0.7},
    ast.GtE: {ast.Gt: 1.2, ast.LtE: 0.7},
    ast.Eq: {ast.NotEq: 0.7, ast.LtE: 0.1, ast.GtE: 0.1},
    ast.NotEq: {ast.Eq: 1.5},
    ast.In: {ast.NotIn: 0.8},
    ast.NotIn: {ast.In: 1.2},
    ast.Is: {ast.IsNot: 0.8},
    ast.IsNot: {ast.Is: 1},
    ast.And: {ast.Or: 1},
    ast.Or: {ast.And: 1},
    ast.Add: {ast.Sub: 0.6, ast.Mult: 0.3},
    ast.Sub: {ast.Add: 1},
    ast.Mult: {ast.Add: 0.3, ast.FloorDiv: 0.2},
    ast.Div: {ast.FloorDiv: 1, ast.Mult: 0.3},
    ast.FloorDiv: {ast.Mod: 0.5, ast.Div: 0.4, ast.Mult: 0.3},
    ast.Mod: {ast.FloorDiv: 0.5},
    ast.BitXor: {ast.BitAnd: 0.5},
}
_OPPOSITE_PAIRS = (
    ("min", "max"), ("any", "all"), ("upper", "lower"), ("lstrip", "rstrip"), ("ljust", "rjust"), ("find", "rfind"),
    ("startswith", "endswith"), ("append", "extend"), ("keys", "values"), ("floor", "ceil"),
)  # fmt: skip
_OPPOSITES = dict(_OPPOSITE_PAIRS) | {second: first for first, second in _OPPOSITE_PAIRS}


def propose_logic_repairs(source: ParsedProgram) -> Iterator[ProgramEdit]:
    for node in ast.walk(source.tree):
        for finder in (_swap_operators, _invert_branches, _shift_bounds, _swap_names, _augment_assignments):
            yield from finder(source, node)


def _replace_fields(source: ParsedProgram, node: Any, kind: str, prior: float = 1, **fields: object) -> ProgramEdit:
    changed = copy(node)
    vars(changed).update(fields)
    text = ast.unparse(changed)
    is_operand = isinstance(source.parents[node], ast.BinOp | ast.BoolOp | ast.UnaryOp)
    return source.replace(node, f"({text})" if is_operand and isinstance(node, ast.BinOp) else text, kind, prior)


def _swap_operators(source: ParsedProgram, node: ast.AST) -> Iterator[ProgramEdit]:
    if isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            for other, prior in _OPERATORS[type(operator)].items():
                operators = [*node.ops[:index], other(), *node.ops[index + 1 :]]
                yield _replace_fields(source, node, "comparison", prior, ops=operators)
    elif isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        kind = "comparison" if isinstance(node, ast.BoolOp) else "operator"
        is_text = any(
            isinstance(child, ast.List) or isinstance(getattr(child, "value", 0), str) for child in ast.walk(node)
        )
        for other, prior in _OPERATORS.get(type(node.op), {}).items():
            prior *= 0.3 if is_text and kind == "operator" else 1
            yield _replace_fields(source, node, kind, prior, op=other())
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Mult):
            prior = 0.1 if isinstance(node.op, ast.Add) else 0.5
            yield _replace_fields(source, node, kind, prior, left=node.right, right=node.left)


def _invert_branches(source: ParsedProgram, node: ast.AST) -> Iterator[ProgramEdit]:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not | ast.USub):
        yield source.replace(node, ast.unparse(node.operand), "branch", 1.5 if isinstance(node.op, ast.Not) else 0.3)
    elif isinstance(node, ast.IfExp):
        yield _replace_fields(source, node, "branch", body=node.orelse, orelse=node.body)
    elif isinstance(node, ast.If | ast.While) and isinstance(node.test, ast.Name | ast.Call | ast.Subscript):
        yield source.replace(node.test, f"not {source.text(node.test)}", "branch", 0.7)
    elif isinstance(node, ast.Break | ast.Continue):
        yield source.replace(node, "break" if isinstance(node, ast.Continue) else "continue", "branch")
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield source.replace(node, str(not node.value), "branch")


def _shift_bounds(source: ParsedProgram, node: ast.AST) -> Iterator[ProgramEdit]:
    parent = source.parents.get(node)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub) and _is_integer(node.right):
        yield source.replace(node, source.text(node.left), "bound", 1.2 if _is_position(source, node) else 0.5)
    if isinstance(node, ast.Constant) and isinstance(node.value, int) and _is_integer(node):
        # A 0 or a 1 is usually meant, and a 2 is often a mistyped 1.
        down, up = {0: (0.1, 0.6), 1: (0.7, 0.3), 2: (1.2, 0.2)}.get(node.value, (0.4, 0.3))
        is_step = isinstance(parent, ast.BinOp | ast.AugAssign) and node.value == 1
        yield source.replace(node, str(node.value - 1), "bound", down * (0.1 if is_step else 1))
        yield source.replace(node, str(node.value + 1), "bound", up)
    elif isinstance(node, ast.Name | ast.Call) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        is_kept = isinstance(parent, ast.Assign | ast.Return)
        if _is_position(source, node) or is_kept:
            prior = 0.12 if is_kept or isinstance(parent, ast.Subscript) else 0.5
            yield from (source.replace(node, f"{source.text(node)} {sign} 1", "bound", prior) for sign in "+-")


def _swap_names(source: ParsedProgram, node: ast.AST) -> Iterator[ProgramEdit]:
    if isinstance(node, ast.Attribute) and node.attr in _OPPOSITES:
        yield _replace_fields(source, node, "opposite", 0.1 if node.attr == "append" else 1, attr=_OPPOSITES[node.attr])
    elif isinstance(node, ast.Name) and node.id in _OPPOSITES:
        yield source.replace(node, _OPPOSITES[node.id], "opposite")
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        if node.id not in (known := source.list_variables(node)):
            return
        is_index = isinstance(parent := source.parents[node], ast.Subscript) and parent.slice is node
        for name, prior in known.items():
            yield source.replace(node, name, "variable", prior * (4 if is_index else 1) / len(known))
    elif isinstance(node, ast.Call) and len(node.args) == 2:
        yield _replace_fields(source, node, "variable", args=node.args[::-1])


def _augment_assignments(source: ParsedProgram, node: ast.AST) -> Iterator[ProgramEdit]:
    """Yields `+=` and its like for an assignment that overwrites a variable."""
    if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name | ast.Subscript):
        name, function = source.text(target), source.find_function(node)
        assignments = (other for other in ast.walk(function or node) if isinstance(other, ast.Assign))
        earlier = (other for other in assignments if other.lineno < node.lineno)
        is_bound = isinstance(target, ast.Subscript) or any(source.text(other.targets[0]) == name for other in earlier)
        if is_bound and name not in source.text(node.value):
            for sign, prior in (("+", 1), ("-", 0.3), ("*", 0.1)):
                yield source.replace(node, f"{name} {sign}= {ast.unparse(node.value)}", "update", prior)


def _is_integer(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is int


def _is_position(source: ParsedProgram, node: ast.AST) -> bool:
    """Whether the node is an index, a slice's bound or an argument of `range`."""
    match source.parents.get(node):
        case ast.Slice():
            return True
        case ast.Subscript(slice=index):
            return index is node
        case ast.Call(func=ast.Name(id="range"), args=arguments):
            return node in arguments
    return False
