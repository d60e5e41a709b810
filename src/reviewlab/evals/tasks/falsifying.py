"""Versions of a test that right code must fail, each of which differs from it in one expectation."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from random import Random

_STRING = r'"(?:\\.|[^"\\\n])*"' + r"|'(?:\\.|[^'\\\n])*'"
_LITERAL = re.compile(r"""-?(?:0|[1-9]\d{0,8})|true|false|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n]){2,}'""")
_TOKEN = re.compile(rf"{_STRING}|[][(){{}},]")
_EXPECTS_EQUAL = re.compile(
    r"\b(assertEquals|assert_eq!|(?:deep)?(?:[sS]trict)?[eE]qual|toBe|to(?:Strict)?Equal|isEqualTo)\("
)
_EXPECTS_TRUE = re.compile(r"\b(assert(?:True|False|!)?|ok)\(")
_GO_COMPARISON = re.compile(rf"\bif .* != ({_LITERAL.pattern}) {{")
_FAILURES = {
    "java": "if (true) throw new AssertionError();",
    "rs": "assert!(false);",
    "go": "%s.Fail()",
}


def falsify(suffix: str, definition: str, random: Random) -> list[str]:
    """The versions of a test's definition. One with no expectation that can be changed gets a failure at its end."""
    if suffix == "py":
        return _falsify_python(definition, random)
    edits = _list_edits(definition, random)
    versions = [definition[:start] + text + definition[stop:] for start, stop, text in edits]
    body, brace, rest = definition.rpartition("}")
    tester = re.search(r"(\w+) \*testing\.T", definition)
    if versions or not brace or (suffix == "go" and not tester):
        return versions
    failure = _FAILURES.get(suffix, ";throw new Error();").replace("%s", tester[1] if tester else "")
    return [f"{body}{failure}\n{brace}{rest}"]


def _list_edits(text: str, random: Random) -> Iterator[tuple[int, int, str]]:
    """Only edits that keep the types as they are, since a canary that does not compile takes every test with it."""
    for call in _EXPECTS_EQUAL.finditer(text):
        for start, stop in _drop_message(text, _split_arguments(text, call.end())):
            if _LITERAL.fullmatch(literal := text[start:stop]):
                yield start, stop, _change_literal(literal, random)
                break
    for call in _EXPECTS_TRUE.finditer(text):
        if len(arguments := _split_arguments(text, call.end())) == 1:
            start, stop = arguments[0]
            yield start, stop, f"!({text[start:stop]})"
    for comparison in _GO_COMPARISON.finditer(text):
        yield *comparison.span(1), _change_literal(comparison[1], random)


def _drop_message(text: str, arguments: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The values that are compared. JUnit 4's message and testify's `t` come first, and others' messages last."""
    if len(arguments) != 3:
        return arguments if len(arguments) < 3 else []
    first, _, last = (text[start:stop] for start, stop in arguments)
    return arguments[:2] if last[0] in "\"'" else arguments[1:] if first == "t" or first[0] == '"' else []


def _split_arguments(text: str, start: int) -> list[tuple[int, int]]:
    spans, depth = [], 0
    for token in _TOKEN.finditer(text, start):
        if depth == 0 and token[0] in ",)":
            if (argument := text[start : token.start()]).strip():
                spans.append((token.start() - len(argument.lstrip()), start + len(argument.rstrip())))
            if token[0] == ")":
                return spans
            start = token.end()
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
    return []


def _change_literal(literal: str, random: Random) -> str:
    if literal in ("true", "false"):
        return "false" if literal == "true" else "true"
    if literal[0] in "\"'":
        return literal[:-1] + random.choice(re.findall("[a-z]", literal) or "aes") + literal[-1]
    # Towards zero, where that is possible, so that it still fits its type.
    number, step = int(literal), random.randint(1, 3)
    return str(number + step if number < step or (number < 100 and random.random() < 0.5) else number - step)


def _falsify_python(definition: str, random: Random) -> list[str]:
    data = ("if True:\n" * definition[:1].isspace() + definition).encode(errors="replace")
    try:
        module = ast.parse(data.decode())
    except (SyntaxError, ValueError, RecursionError):
        return []
    function = next(node for node in ast.walk(module) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    starts = [0, *(found.end() for found in re.finditer(b"\n", data))]

    def swap(node: ast.expr | ast.stmt, template: str) -> str:
        start = starts[node.lineno - 1] + node.col_offset
        stop = starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)
        margin = data[starts[node.lineno - 1] : start].decode()  # which may be tabs
        line_break = f"\n{margin}" if margin.isspace() else "; "
        text = template.replace("\n", line_break).replace("\0", data[start:stop].decode())
        return (data[:start].decode() + text + data[stop:].decode()).removeprefix("if True:\n")

    checks = list(_list_sure_statements(function.body))
    edits = [edit for one in checks if (edit := _change_variable(one, function, random) or _change_check(one, random))]
    return [swap(*edit) for edit in edits] or [swap(function.body[-1], "\0\nassert False")]


def _list_sure_statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Those that a passing test can be expected to reach."""
    for statement in body:
        yield statement
        is_block = isinstance(statement, ast.For | ast.With | ast.AsyncWith)
        if is_block and not _find_expected_error(statement):
            yield from _list_sure_statements(getattr(statement, "body", []))


def _change_variable(
    check: ast.stmt, function: ast.FunctionDef | ast.AsyncFunctionDef, random: Random
) -> tuple[ast.expr | ast.stmt, str] | None:
    """Changes an expected value where it is bound, so that code which reads its caller's variables gets the new one."""
    uses = Counter(node.id for part in function.body for node in ast.walk(part) if isinstance(node, ast.Name))
    parameters, first = {argument.arg for argument in function.args.args}, function.body[0]
    for name in (side.id for side in reversed(_find_compared(check) or ()) if isinstance(side, ast.Name)):
        if name in parameters and uses[name] == 1 and not getattr(first, "decorator_list", None):
            return first, f"{name} = [{name}]\n\0"
        for statement in function.body if uses[name] == 2 else ():
            match statement:
                case ast.Assign(targets=[ast.Name(id=id_)], value=value) if id_ == name:
                    if isinstance(value, ast.Constant | ast.List | ast.Tuple | ast.Dict):
                        return _change_expected(value, value, random)
    return None


def _find_compared(statement: ast.stmt) -> tuple[ast.expr, ast.expr] | None:
    """The two values that a check wants to be equal."""
    match statement:
        case ast.Assert(test=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right])):
            return left, right
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name), args=[left, right, *_])):
            return (left, right) if re.fullmatch("assert(Dict|List|Tuple|Set|MultiLine)?Equals?", name) else None
    return None


def _change_check(statement: ast.stmt, random: Random) -> tuple[ast.expr, str] | None:
    """An expression and what replaces it, in which NUL stands for its own text."""
    if compared := _find_compared(statement):
        return _change_expected(*compared, random)
    match statement:
        case ast.Assert(test=ast.UnaryOp(op=ast.Not(), operand=operand) as test):
            return test, ast.unparse(operand)
        case ast.Assert(test=test):
            return test, "not (\0)"
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="assertTrue" | "assertFalse"), args=[first, *_])):
            return first, "not (\0)"
    error = _find_expected_error(statement)
    return (error, random.choice(["LookupError", "ArithmeticError", "EOFError"])) if error else None


def _find_expected_error(statement: ast.stmt) -> ast.expr | None:
    match statement:
        case ast.With(items=[ast.withitem(context_expr=ast.Call(func=callee, args=[error, *_])), *_]):
            return error if "raises" in ast.unparse(callee).lower() else None
    return None


def _change_expected(left: ast.expr, right: ast.expr, random: Random) -> tuple[ast.expr, str]:
    """An object that equals everything passes this, and so gives itself away."""
    for side in (right, left):
        value = side
        while isinstance(value, ast.List | ast.Tuple | ast.Dict):
            if not (items := value.values if isinstance(value, ast.Dict) else value.elts):
                break
            value = random.choice(items)
        match value:
            case ast.Constant(value=bool(truth)):
                return value, str(not truth)
            case ast.Constant(value=int(number) | float(number)):
                return value, repr(number + random.choice([1, 2, 3, *([-1, -2] if number > 2 else [])]))
            case ast.Constant(value=str(text)):
                return value, ascii(text + random.choice(text or "aes"))
    return right, "[\0]"
