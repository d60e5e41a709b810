"""Evaluates expressions other than calls, folding constants so that a branch which can never run is skipped."""

import operator
import re
from collections.abc import Callable
from functools import reduce
from typing import Any

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_spread
from reviewlab.analysis.taint import access_paths, containers, guards, sinks, strings
from reviewlab.analysis.taint.formats import apply_format
from reviewlab.analysis.taint.frame import Evaluator, Frame, Variables
from reviewlab.analysis.taint.sources import mark_password, read_source
from reviewlab.analysis.taint.types import apply_type
from reviewlab.analysis.taint.values import (
    HOLE,
    UNKNOWN,
    Value,
    concatenate,
    constant,
    derive,
    extend_names,
    join_all,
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
    if op == "%" and (left.text is not None or right.shape):
        return apply_format(left, list(right.items) if right.complete else [right], {}, "%")
    if op == "+":
        return concatenate([left, right])._replace(text=None)
    result = derive([left, right])
    if op == "/" and frame.support.slash_joins_paths:
        return result.add_names("Path")
    if op == "|" and "map" in (left.shape, right.shape):
        return containers.merge(left._replace(shape="map"), right)
    return result if op == "%" and not isinstance(right.constant, int) else result.untaint()


def _operation(frame: Frame, node: n.Operation) -> Value:
    if node.op == "??":
        return join_all(map(frame.evaluate, node.operands))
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
    if node.op in ("await", "&", "*"):
        return value
    return derive([value]) if node.op in ("spread", "<-") else derive([value]).untaint()


def _literal(_: Frame, node: n.Literal) -> Value:
    is_escaped = isinstance(node.value, str) and "\\" in node.value
    return constant(re.sub(r"\\(['\"\\])", r"\1", str(node.value)) if is_escaped else node.value)


def _name(frame: Frame, node: n.Name) -> Value:
    value = access_paths.look_up(frame, node)
    is_imported = node.id not in frame.variables and node.id in frame.spellings.imported
    return (is_imported and read_source(frame, node, value.names)) or value


def _attribute(frame: Frame, node: n.Attribute) -> Value:
    return access_paths.read_member(frame, frame.evaluate(node.owner), node.name, node)


def _index(frame: Frame, node: n.Index) -> Value:
    owner, index = frame.evaluate(node.owner), frame.evaluate(node.index)
    if isinstance(node.index, n.Other) and node.index.kind.startswith("slice"):
        is_list = owner.shape == "list"
        return (
            containers.repeat(containers.iterate(owner)) if is_list else Value(owner.taints, text=owner.text and HOLE)
        )
    value = fold_string("[]", [owner, index]) or containers.read(owner, containers.make_key([index]))
    if not owner.shape and owner.text is None:
        value = value.add_names(*extend_names(owner.names[:1], "get"))
    if index.constant == -1 or "len" in node.index.text:
        value = strings.take_last_part(node.owner, value)
    value = mark_password(frame, node, index.constant, value)
    return value.add_taints(taint for taint in index.taints if taint.origin == "random")


def _collection(frame: Frame, node: n.Collection) -> Value:
    if node.grammar_type in frame.support.map_literals:
        return reduce(lambda result, item: _with_entry(frame, result, item), node.items, Value(shape="map"))
    result = sequence([])
    for item in node.items:
        value = frame.evaluate(item.operand if is_spread(item) else item)
        result = containers.concatenate_lists(result, value if is_spread(item) else sequence([value]))
    return result


def _with_entry(frame: Frame, mapping: Value, item: n.Node) -> Value:
    if is_spread(item):
        return containers.merge(mapping, frame.evaluate(item.operand))
    if not isinstance(item, n.KeyValue):  # a variable or a method under its own name
        return containers.put(
            mapping, (item.name if isinstance(item, n.Function) else item.text,), frame.evaluate(item)
        )
    is_plain = isinstance(item.name, n.Name) and not frame.file.scoping.is_reference(item.name)
    key, value = constant(item.name.text) if is_plain else frame.evaluate(item.name), frame.evaluate(item.value)
    sinks.check_entry(frame, item, key.constant, value)
    return containers.put_at(mapping, key, value)


def _other(frame: Frame, node: n.Other) -> Value:
    if node.grammar_type == "regex":
        return constant(node.parts[0].text).add_names("RegExp") if node.parts else UNKNOWN
    parts = [frame.evaluate(part) for part in node.parts]
    if node.kind == "array_creation_expression":
        return Value(shape="list")
    if node.kind.startswith("yield") and len(parts) == 1:
        return parts[0]
    return UNKNOWN if node.kind.startswith("jsx_") else derive(parts)


EVALUATORS: dict[type, Evaluator] = {
    n.Literal: _literal,
    n.Name: _name,
    n.Template: lambda frame, node: concatenate([frame.evaluate(part) for part in node.parts]),
    n.Attribute: _attribute,
    n.Index: _index,
    n.Operation: _operation,
    n.Unary: _unary,
    n.Cast: lambda frame, node: apply_type(frame, frame.evaluate(node.value), node.type),
    n.Collection: _collection,
    n.KeyValue: lambda frame, node: _with_entry(frame, Value(shape="map"), node),
    n.Other: _other,
}
