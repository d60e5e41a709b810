"""The values of expressions other than calls."""

import re
from functools import reduce

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, containers, guards
from reviewlab.analysis.taint.constants import fold, fold_string
from reviewlab.analysis.taint.frame import Evaluator, Frame, Variables
from reviewlab.analysis.taint.values import (
    HOLE,
    UNKNOWN,
    Value,
    any_of,
    concatenation,
    constant,
    derived,
    extended,
    sequence,
    source,
)

_TESTS = {"==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in", "instanceof"}
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(?:\(\w+\)|\d+\$)?[-#0-9.]*[a-zA-Z]")


def from_request(node: n.Node) -> Value:
    return source("request", node, "The input comes from the request here")


def formatted(template: Value, arguments: list[Value]) -> Value:
    text = template.text or HOLE
    placeholders = _PLACEHOLDER.findall(text)
    if template.is_constant and placeholders and all(placeholder[-1] in "dfx" for placeholder in placeholders):
        arguments = [argument.trusted() for argument in arguments]
    return derived([template, *arguments])._replace(text=_PLACEHOLDER.sub(HOLE, text))


def combine(frame: Frame, op: str, operands: list[Value]) -> Value:
    if op == "+" and any(operand.text is not None for operand in operands):
        return concatenation(operands)
    return reduce(lambda left, right: _binary(frame, op, left, right), operands)


def _binary(frame: Frame, op: str, left: Value, right: Value) -> Value:
    if folded := fold(op, left, right, truncates=frame.semantics.truncating_division):
        return folded
    if op in _TESTS:
        return UNKNOWN
    if op == "+" and left.shape == "list":
        return containers.joined(left, right)
    if op == "%" and left.text is not None:
        return formatted(left, [right])
    if op == "+":
        return concatenation([left, right])._replace(text=None)
    result = derived([left, right])
    if op == "/" and frame.libraries.slash_joins_paths:
        return result.named("Path")
    return result if op in ("%", "|") else result.trusted()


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
    return any_of(values)


def _unary(frame: Frame, node: n.Unary) -> Value:
    value = frame.evaluate(node.operand)
    if node.op == "not":
        return UNKNOWN if value.truth is None else constant(not value.truth)
    if node.op == "-" and isinstance(value.constant, int | float):
        return constant(-value.constant)
    return value if node.op == "await" else derived([value])


def _literal(_: Frame, node: n.Literal) -> Value:
    is_escaped = isinstance(node.value, str) and "\\" in node.value
    return constant(re.sub(r"\\(['\"\\])", r"\1", str(node.value)) if is_escaped else node.value)


def _name(frame: Frame, node: n.Name) -> Value:
    value = access_paths.look_up(frame, node.id)
    is_imported = node.id not in frame.variables and node.id in frame.run.scope.imported
    return from_request(node) if is_imported and frame.run.knowledge.sources.find(value.names) else value


def _attribute(frame: Frame, node: n.Attribute) -> Value:
    owner = frame.evaluate(node.owner)
    names = extended(owner.names, node.name)
    if frame.run.knowledge.sources.find(names):
        return from_request(node).named(*names)
    if stored := access_paths.field(frame, owner, node.name):
        return stored.named(*names[:1])
    return Value(owner.taints if node.name != "length" else (), names)


def _index(frame: Frame, node: n.Index) -> Value:
    owner, index = frame.evaluate(node.owner), frame.evaluate(node.index)
    if isinstance(node.index, n.Other) and node.index.kind.startswith("slice"):
        return containers.scattered(owner) if owner.shape else Value(owner.taints, text=owner.text and HOLE)
    value = fold_string("[]", [owner, index]) or containers.read(owner, containers.key_of([index]))
    if owner.taints and not owner.shape:
        value = value.named(*extended(owner.names[:1], "get"))
    return value.plus(taint for taint in index.taints if taint.origin == "random")


def _collection(frame: Frame, node: n.Collection) -> Value:
    if node.grammar_type == "dictionary":
        return reduce(lambda result, item: _with_entry(frame, result, item), node.items, Value(shape="map"))
    result = sequence([])
    for item in node.items:
        is_spread = isinstance(item, n.Unary) and item.op == "spread"
        value = frame.evaluate(item.children[0] if is_spread else item)
        result = containers.joined(result, value if is_spread else sequence([value]))
    return result


def _with_entry(frame: Frame, mapping: Value, item: n.Node) -> Value:
    if isinstance(item, n.KeyValue):
        return containers.put(mapping, containers.key_of([frame.evaluate(item.name)]), frame.evaluate(item.value))
    return containers.put(mapping, None, frame.evaluate(item))


def _other(frame: Frame, node: n.Other) -> Value:
    value = derived([frame.evaluate(part) for part in node.parts])
    return Value(shape="list") if node.kind == "array_creation_expression" else value


EVALUATORS: dict[type, Evaluator] = {
    n.Literal: _literal,
    n.Name: _name,
    n.Template: lambda frame, node: concatenation([frame.evaluate(part) for part in node.parts]),
    n.Attribute: _attribute,
    n.Index: _index,
    n.Operation: _operation,
    n.Unary: _unary,
    n.Cast: lambda frame, node: access_paths.declared(frame, frame.evaluate(node.value), node.type),
    n.Collection: _collection,
    n.Other: _other,
}
