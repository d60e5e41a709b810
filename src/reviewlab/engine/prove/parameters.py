"""Tells a parameter case that was updated from one that was dropped while another was added."""

import ast
from collections.abc import Iterator

_CHECKS = ("assert", "raises", "approx", "warns")


def drops_cases(old_text: str, new_text: str, function: str, failing: int) -> bool:
    """Whether a case's inputs are gone, and too few were updated to explain the failures. False where unknown."""
    old, new = _cases(old_text, function), _cases(new_text, function)
    gone = [inputs for row, inputs in old.items() if row not in new]
    fresh = {inputs for row, inputs in new.items() if row not in old}
    updated = sum(inputs in fresh for inputs in gone)
    return bool(new) and updated < min(len(gone), failing)


def _cases(text: str, name: str) -> dict[str, str]:
    """Each case that is written out, with those of its values that the test passes to a call."""
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return {}
    constants = {ast.unparse(each.targets[0]): each.value for each in module.body if isinstance(each, ast.Assign)}
    cases = {}
    for function in ast.walk(module):
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef) and function.name == name:
            passed = _passed_names(function.body)
            for row in (row for decorator in function.decorator_list for row in _rows(decorator, constants)):
                inputs = [value for key, value in row.items() if key in passed] or list(row.values())[:1]
                cases[repr(row)] = repr(inputs)
    return cases


def _rows(decorator: ast.expr, constants: dict[str, ast.expr]) -> Iterator[dict[str, str]]:
    match decorator:
        case ast.Call(func=ast.Attribute(attr="parametrize"), args=[written, rows, *_]):
            names = [word.strip("()[]'\" ") for word in ast.unparse(written).split(",")]
            for row in getattr(constants.get(ast.unparse(rows), rows), "elts", ()):
                is_param = isinstance(row, ast.Call) and ast.unparse(row.func).endswith("param")
                values = row.args if is_param else getattr(row, "elts", [row])
                keys = names if len(values) == len(names) else [f"{names[0]}[{at}]" for at in range(len(values))]
                yield dict(zip(keys, map(ast.unparse, values), strict=True))


def _passed_names(body: list[ast.stmt]) -> set[str]:
    calls = [each for statement in body for each in ast.walk(statement) if isinstance(each, ast.Call)]
    used = [each for call in calls if not any(x in ast.unparse(call.func) for x in _CHECKS) for each in ast.walk(call)]
    return {ast.unparse(each) for each in used if isinstance(each, ast.Name | ast.Subscript)}
