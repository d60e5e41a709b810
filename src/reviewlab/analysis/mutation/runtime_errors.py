"""Mutation operators for Python that mostly make a program raise, which those in `operators` avoid."""

import ast
from collections.abc import Callable, Iterator
from textwrap import dedent, indent

from reviewlab.analysis.mutation.source import PythonSource

_CONVERSIONS = ("str", "int", "float", "list", "tuple", "len")
_OTHER_EXCEPTIONS = {
    "ValueError": "TypeError", "KeyError": "IndexError", "IndexError": "KeyError", "TypeError": "ValueError",
    "ZeroDivisionError": "ValueError",
}  # fmt: skip


def argument_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    if isinstance(node, ast.Call):
        for kept, dropped in zip(node.args, node.args[1:], strict=False):
            yield source.splice(source.span(kept)[1], source.span(dropped)[1], "")


def argument_added(node: ast.AST, source: PythonSource) -> Iterator[str]:
    """Passes a helper one of its caller's parameters too."""
    if isinstance(node, ast.FunctionDef):
        for call in (inner for inner in ast.walk(node) if _called(inner) in source.functions):
            assert isinstance(call, ast.Call)
            passed = {inner.id for inner in ast.walk(call) if isinstance(inner, ast.Name)}
            spare = [arg.arg for arg in node.args.args if arg.arg not in passed]
            if spare and call.args and _called(call) != node.name and call in source.nodes():
                yield source.replace_node(call.args[-1], f"{source.text(call.args[-1])}, {spare[-1]}")


def conversion_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    if isinstance(node, ast.Call) and _called(node) in _CONVERSIONS and len(node.args) == 1:
        yield source.replace_node(node, source.text(node.args[0]))


def default_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    match node:
        case ast.Call(ast.Attribute(owner, "get" | "setdefault"), [key, *_]):
            yield source.replace_node(node, f"{source.text(owner)}[{source.text(key)}]")


def key_mistaken(node: ast.AST, source: PythonSource) -> Iterator[str]:
    match node:
        case ast.Subscript(_, ast.Constant(str(key)) as constant, ast.Load()) if key.isalpha():
            yield source.replace_node(constant, f'"{key.removesuffix("s") if key.endswith("s") else key + "s"}"')


def reduction_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    """A recursive call gets the parameter itself in place of something smaller."""
    if isinstance(node, ast.FunctionDef):
        for call in (inner for inner in ast.walk(node) if isinstance(inner, ast.Call) and _called(inner) == node.name):
            for argument, parameter in zip(call.args, node.args.args, strict=False):
                yield source.replace_node(argument, parameter.arg)


def bound_overrun(node: ast.AST, source: PythonSource) -> Iterator[str]:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)) if not isinstance(left, ast.BinOp):
            yield source.replace_node(node, source.text(left))
        case ast.Call(ast.Name("range"), [ast.Name() | ast.Call() as end] | [_, ast.Name() | ast.Call() as end]):
            yield source.replace_node(end, f"{source.text(end)} + 1")


def loop_variable_mistaken(node: ast.AST, source: PythonSource) -> Iterator[str]:
    """An inner loop uses the outer loop's variable for its own."""
    if isinstance(node, ast.For) and isinstance(outer := node.target, ast.Name):
        nested = (part for statement in node.body for part in ast.walk(statement))
        for inner in (part for part in nested if isinstance(part, ast.For)):
            for name in (part for part in ast.walk(inner) if isinstance(part, ast.Name)):
                if name.id == source.text(inner.target) and name is not inner.target and name in source.nodes():
                    yield source.replace_node(name, outer.id)


def guard_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    match node:
        case ast.If(_, [ast.Return() | ast.Continue() | ast.Break()], []) if source.text(node).startswith("if"):
            yield source.splice(*source.line_span(node, node), "")


def handler_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    if isinstance(node, ast.Try) and not node.orelse and not node.finalbody:
        body = dedent(source.read(*source.line_span(node.body[0], node.body[-1])))
        yield source.splice(*source.line_span(node, node), indent(body, " " * node.col_offset))


def wrong_exception_caught(node: ast.AST, source: PythonSource) -> Iterator[str]:
    match node:
        case ast.ExceptHandler(ast.Name(name) as caught) if name in _OTHER_EXCEPTIONS:
            yield source.replace_node(caught, _OTHER_EXCEPTIONS[name])
        case ast.ExceptHandler(ast.Tuple(names) as caught):
            yield from (source.replace_node(caught, source.text(name)) for name in names)


def _called(node: ast.AST) -> str | None:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None


RUNTIME_OPERATORS: tuple[Callable[[ast.AST, PythonSource], Iterator[str]], ...] = (
    argument_dropped,
    argument_added,
    conversion_dropped,
    default_dropped,
    key_mistaken,
    reduction_dropped,
    bound_overrun,
    loop_variable_mistaken,
    guard_dropped,
    handler_dropped,
    wrong_exception_caught,
)
