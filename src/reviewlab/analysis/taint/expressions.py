"""Evaluates expressions other than calls, folding constants so that a branch which can never run is skipped."""

import operator
import re
from collections.abc import Callable
from functools import reduce
from typing import Any

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, containers, guards
from reviewlab.analysis.taint.frame import Evaluator, Frame, Variables
from reviewlab.analysis.taint.values import (
    HOLE,
    UNKNOWN,
    Value,
    concatenate,
    constant,
    derive,
    extend_names,
    join_all,
    make_source,
    sequence,
)

_MAX_NUMBER = 2**31  # past this, Java's `int` wraps round

_OPERATORS: dict[str, Callable[..., Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "is": operator.eq,
    "is not": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda part, whole: part in whole,
    "not in": lambda part, whole: part not in whole,
}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}
_TRUNCATING: dict[str, Callable[..., Any]] = {"/": lambda a, b: int(a / b), "%": lambda a, b: a - b * int(a / b)}
_STRING_METHODS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("len", "length"), len),
    **dict.fromkeys(("[]", "charAt"), operator.getitem),
    **dict.fromkeys(("lower", "toLowerCase"), str.lower),
    **dict.fromkeys(("upper", "toUpperCase"), str.upper),
    **dict.fromkeys(("strip", "trim"), str.strip),
    **dict.fromkeys(("startswith", "startsWith"), str.startswith),
    **dict.fromkeys(("endswith", "endsWith"), str.endswith),
    **dict.fromkeys(("find", "indexOf"), str.find),
    "contains": operator.contains,
    "equals": operator.eq,
    "isEmpty": operator.not_,
    "substring": lambda text, start, end=None: text[start:end],
}

_TESTS = {"==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in", "instanceof"}
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(?:\(\w+\)|\d+\$)?[-#0-9.]*[a-zA-Z]")


def fold(op: str, left: Value, right: Value, truncates: bool) -> Value | None:
    """The result of an operator on two constants. With `truncates`, integer division rounds toward zero."""
    if op in _OPERATORS:
        return _apply_to_constants(_OPERATORS[op], [left, right])
    if op not in _ARITHMETIC or not all(isinstance(operand.constant, int | float) for operand in (left, right)):
        return None
    whole = truncates and isinstance(left.constant, int) and isinstance(right.constant, int)
    return _apply_to_constants(_TRUNCATING[op] if whole and op in _TRUNCATING else _ARITHMETIC[op], [left, right])


def fold_string(method: str, operands: list[Value]) -> Value | None:
    """The result of a string method on constants. The first operand is the string."""
    if method in _STRING_METHODS and operands and isinstance(operands[0].constant, str):
        return _apply_to_constants(_STRING_METHODS[method], operands)
    return None


def _apply_to_constants(function: Callable[..., Any], operands: list[Value]) -> Value | None:
    if not all(operand.is_constant for operand in operands):
        return None
    try:
        result = function(*(operand.constant for operand in operands))
    except (TypeError, ArithmeticError, IndexError, ValueError):
        return None
    return None if isinstance(result, int | float) and not abs(result) < _MAX_NUMBER else constant(result)


def from_request(node: n.Node) -> Value:
    return make_source("request", node, "The input comes from the request here")


def apply_format(template: Value, arguments: list[Value]) -> Value:
    text = template.text or HOLE
    placeholders = _PLACEHOLDER.findall(text)
    if template.is_constant and placeholders and all(placeholder[-1] in "dfx" for placeholder in placeholders):
        arguments = [argument.untaint() for argument in arguments]
    return derive([template, *arguments])._replace(text=_PLACEHOLDER.sub(HOLE, text))


def combine(frame: Frame, op: str, operands: list[Value]) -> Value:
    if op == "+" and any(operand.text is not None for operand in operands):
        return concatenate(operands)
    return reduce(lambda left, right: _binary(frame, op, left, right), operands)


def _binary(frame: Frame, op: str, left: Value, right: Value) -> Value:
    if folded := fold(op, left, right, truncates=frame.semantics.truncating_division):
        return folded
    if op in _TESTS:
        return UNKNOWN
    if op == "+" and left.shape == "list":
        return containers.concatenate_lists(left, right)
    if op == "%" and left.text is not None:
        return apply_format(left, [right])
    if op == "+":
        return concatenate([left, right])._replace(text=None)
    result = derive([left, right])
    if op == "/" and frame.libraries.slash_joins_paths:
        return result.add_names("Path")
    return result if op in ("%", "|") else result.untaint()


def _operation(frame: Frame, node: n.Operation) -> Value:
    if node.op not in ("and", "or"):
        return combine(frame, node.op, [frame.evaluate(operand) for operand in node.operands])
    goes_on, values = node.op == "and", []
    ends: list[Variables] = []
    for operand in node.operands:
        value = frame.evaluate(operand)
        if operand is node.operands[-1] or value.truth == (not goes_on):
            values.append(value)
            break
        if value.truth is None:
            values.append(UNKNOWN if goes_on else value)
            ends = ends or frame.fork()
            guards.assume(frame, operand, goes_on)
    frame.resume(ends + frame.fork())
    return join_all(values)


def _unary(frame: Frame, node: n.Unary) -> Value:
    value = frame.evaluate(node.operand)
    if node.op == "not":
        return UNKNOWN if value.truth is None else constant(not value.truth)
    if node.op == "-" and isinstance(value.constant, int | float):
        return constant(-value.constant)
    return value if node.op == "await" else derive([value])


def _literal(_: Frame, node: n.Literal) -> Value:
    is_escaped = isinstance(node.value, str) and "\\" in node.value
    return constant(re.sub(r"\\(['\"\\])", r"\1", str(node.value)) if is_escaped else node.value)


def _name(frame: Frame, node: n.Name) -> Value:
    value = access_paths.look_up(frame, node)
    is_imported = node.id not in frame.variables and node.id in frame.spellings.imported
    return from_request(node) if is_imported and frame.run.models.sources.find(value.names) else value


def _attribute(frame: Frame, node: n.Attribute) -> Value:
    owner = frame.evaluate(node.owner)
    names = extend_names(owner.names, node.name)
    if frame.run.models.sources.find(names):
        return from_request(node).add_names(*names)
    if stored := access_paths.read_field(frame, owner, node.name, node):
        return stored.add_names(*names[:1])
    return Value(owner.taints if node.name != "length" else (), names)


def _index(frame: Frame, node: n.Index) -> Value:
    owner, index = frame.evaluate(node.owner), frame.evaluate(node.index)
    if isinstance(node.index, n.Other) and node.index.kind.startswith("slice"):
        return containers.forget_positions(owner) if owner.shape else Value(owner.taints, text=owner.text and HOLE)
    value = fold_string("[]", [owner, index]) or containers.read(owner, containers.make_key([index]))
    if owner.taints and not owner.shape:
        value = value.add_names(*extend_names(owner.names[:1], "get"))
    return value.add_taints(taint for taint in index.taints if taint.origin == "random")


def _collection(frame: Frame, node: n.Collection) -> Value:
    if node.grammar_type == "dictionary":
        return reduce(lambda result, item: _with_entry(frame, result, item), node.items, Value(shape="map"))
    result = sequence([])
    for item in node.items:
        is_spread = isinstance(item, n.Unary) and item.op == "spread"
        value = frame.evaluate(item.children[0] if is_spread else item)
        result = containers.concatenate_lists(result, value if is_spread else sequence([value]))
    return result


def _with_entry(frame: Frame, mapping: Value, item: n.Node) -> Value:
    if isinstance(item, n.KeyValue):
        return containers.put(mapping, containers.make_key([frame.evaluate(item.name)]), frame.evaluate(item.value))
    return containers.put(mapping, None, frame.evaluate(item))


def _other(frame: Frame, node: n.Other) -> Value:
    value = derive([frame.evaluate(part) for part in node.parts])
    return Value(shape="list") if node.kind == "array_creation_expression" else value


EVALUATORS: dict[type, Evaluator] = {
    n.Literal: _literal,
    n.Name: _name,
    n.Template: lambda frame, node: concatenate([frame.evaluate(part) for part in node.parts]),
    n.Attribute: _attribute,
    n.Index: _index,
    n.Operation: _operation,
    n.Unary: _unary,
    n.Cast: lambda frame, node: access_paths.apply_type(frame, frame.evaluate(node.value), node.type),
    n.Collection: _collection,
    n.Other: _other,
}
