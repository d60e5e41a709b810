"""Ways to break a program that the twins' operators lack: those keep code from raising, and most of these make it."""

import ast
from collections.abc import Callable, Iterator
from textwrap import dedent, indent

_CONVERSIONS = ("str", "int", "float", "list", "tuple", "len")
_OTHER_EXCEPTIONS = {
    "ValueError": "TypeError", "KeyError": "IndexError", "IndexError": "KeyError", "TypeError": "ValueError",
    "ZeroDivisionError": "ValueError",
}  # fmt: skip

_Located = ast.expr | ast.stmt | ast.arg


class PythonSource:
    """A program in ASCII, so that a column counts characters."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.tree = ast.parse(code)
        self.functions = {each.name: each for each in ast.walk(self.tree) if isinstance(each, ast.FunctionDef)}
        self._starts = [0, 0, *(at + 1 for at, character in enumerate(code) if character == "\n")]

    def nodes(self) -> Iterator[ast.AST]:
        """Without the insides of f-strings, whose positions differ between versions of Python."""
        pending: list[ast.AST] = [self.tree]
        while pending:
            yield (node := pending.pop())
            if not isinstance(node, ast.JoinedStr):
                pending += ast.iter_child_nodes(node)

    def text(self, node: _Located) -> str:
        return self.code[self._start(node) : self._end(node)]

    def lines(self, first: ast.stmt, last: ast.stmt) -> str:
        return self.code[self._starts[first.lineno] : self._end(last) + 1]

    def replacing(self, node: _Located, text: str) -> str:
        return self.code[: self._start(node)] + text + self.code[self._end(node) :]

    def replacing_lines(self, node: ast.stmt, text: str) -> str:
        return self.code[: self._starts[node.lineno]] + text + self.code[self._end(node) + 1 :]

    def cutting(self, kept: _Located, dropped: _Located) -> str:
        return self.code[: self._end(kept)] + self.code[self._end(dropped) :]

    def _start(self, node: _Located) -> int:
        return self._starts[node.lineno] + node.col_offset

    def _end(self, node: _Located) -> int:
        assert node.end_lineno and node.end_col_offset
        return self._starts[node.end_lineno] + node.end_col_offset


def argument_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    if isinstance(node, ast.Call):
        for kept, dropped in zip(node.args, node.args[1:], strict=False):
            yield source.cutting(kept, dropped)


def argument_added(node: ast.AST, source: PythonSource) -> Iterator[str]:
    """Passes a helper one of its caller's parameters too."""
    if isinstance(node, ast.FunctionDef):
        for call in (each for each in ast.walk(node) if _called(each) in source.functions):
            assert isinstance(call, ast.Call)
            passed = {each.id for each in ast.walk(call) if isinstance(each, ast.Name)}
            spare = [each.arg for each in node.args.args if each.arg not in passed]
            if spare and call.args and _called(call) != node.name and call in source.nodes():
                yield source.replacing(call.args[-1], f"{source.text(call.args[-1])}, {spare[-1]}")


def conversion_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    if isinstance(node, ast.Call) and _called(node) in _CONVERSIONS and len(node.args) == 1:
        yield source.replacing(node, source.text(node.args[0]))


def default_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    match node:
        case ast.Call(ast.Attribute(owner, "get" | "setdefault"), [key, *_]):
            yield source.replacing(node, f"{source.text(owner)}[{source.text(key)}]")


def key_mistaken(node: ast.AST, source: PythonSource) -> Iterator[str]:
    match node:
        case ast.Subscript(_, ast.Constant(str(key)) as constant, ast.Load()) if key.isalpha():
            yield source.replacing(constant, f'"{key.removesuffix("s") if key.endswith("s") else key + "s"}"')


def reduction_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    """A recursive call gets the parameter itself in place of something smaller."""
    if isinstance(node, ast.FunctionDef):
        for call in (each for each in ast.walk(node) if isinstance(each, ast.Call) and _called(each) == node.name):
            for argument, parameter in zip(call.args, node.args.args, strict=False):
                yield source.replacing(argument, parameter.arg)


def bound_overrun(node: ast.AST, source: PythonSource) -> Iterator[str]:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)) if not isinstance(left, ast.BinOp):
            yield source.replacing(node, source.text(left))
        case ast.Call(ast.Name("range"), [ast.Name() | ast.Call() as end] | [_, ast.Name() | ast.Call() as end]):
            yield source.replacing(end, f"{source.text(end)} + 1")


def loop_variable_mistaken(node: ast.AST, source: PythonSource) -> Iterator[str]:
    """An inner loop uses the outer loop's variable for its own."""
    if isinstance(node, ast.For) and isinstance(outer := node.target, ast.Name):
        for inner in (each for statement in node.body for each in ast.walk(statement) if isinstance(each, ast.For)):
            for name in (each for each in ast.walk(inner) if isinstance(each, ast.Name)):
                if name.id == source.text(inner.target) and name is not inner.target and name in source.nodes():
                    yield source.replacing(name, outer.id)


def guard_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    match node:
        case ast.If(_, [ast.Return() | ast.Continue() | ast.Break()], []) if source.text(node).startswith("if"):
            yield source.replacing_lines(node, "")


def handler_dropped(node: ast.AST, source: PythonSource) -> Iterator[str]:
    if isinstance(node, ast.Try) and not node.orelse and not node.finalbody:
        body = dedent(source.lines(node.body[0], node.body[-1]))
        yield source.replacing_lines(node, indent(body, " " * node.col_offset))


def wrong_exception_caught(node: ast.AST, source: PythonSource) -> Iterator[str]:
    match node:
        case ast.ExceptHandler(ast.Name(name) as caught) if name in _OTHER_EXCEPTIONS:
            yield source.replacing(caught, _OTHER_EXCEPTIONS[name])
        case ast.ExceptHandler(ast.Tuple(names) as caught):
            yield from (source.replacing(caught, source.text(each)) for each in names)


def _called(node: ast.AST) -> str | None:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None


FAULTS: tuple[Callable[[ast.AST, PythonSource], Iterator[str]], ...] = (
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
