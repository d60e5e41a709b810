"""Compares the cases that two versions of a pytest test write out in `parametrize`."""

import ast
from collections.abc import Iterator

_CHECKS = ("assert", "raises", "approx", "warns")


def drops_cases(old_text: str, new_text: str, function: str, failing: int) -> bool:
    """Whether a case's inputs are gone, and too few were updated to explain the failures. False where unknown."""
    old, new = _parse_cases(old_text, function), _parse_cases(new_text, function)
    gone = [inputs for row, inputs in old.items() if row not in new]
    added = {inputs for row, inputs in new.items() if row not in old}
    updated = sum(inputs in added for inputs in gone)
    return bool(new) and updated < min(len(gone), failing)


def _parse_cases(text: str, name: str) -> dict[str, str]:
    """Each case that is written out, with those of its values that the test passes to a call."""
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return {}
    constants = {ast.unparse(node.targets[0]): node.value for node in module.body if isinstance(node, ast.Assign)}
    cases = {}
    for function in ast.walk(module):
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef) and function.name == name:
            calls = [node for statement in function.body for node in ast.walk(statement) if isinstance(node, ast.Call)]
            actions = (call for call in calls if not any(check in ast.unparse(call.func) for check in _CHECKS))
            used = (node for call in actions for node in ast.walk(call))
            passed = {ast.unparse(node) for node in used if isinstance(node, ast.Name | ast.Subscript)}
            rows = (row for decorator in function.decorator_list for row in _parse_parametrize(decorator, constants))
            for row in rows:
                inputs = [value for key, value in row.items() if key in passed] or list(row.values())[:1]
                cases[repr(row)] = repr(inputs)
    return cases


def _parse_parametrize(decorator: ast.expr, constants: dict[str, ast.expr]) -> Iterator[dict[str, str]]:
    match decorator:
        case ast.Call(func=ast.Attribute(attr="parametrize"), args=[written, rows, *_]):
            names = [word.strip("()[]'\" ") for word in ast.unparse(written).split(",")]
            for row in getattr(constants.get(ast.unparse(rows), rows), "elts", ()):
                is_param = isinstance(row, ast.Call) and ast.unparse(row.func).endswith("param")
                values = row.args if is_param else getattr(row, "elts", [row])
                keys = names if len(values) == len(names) else [f"{names[0]}[{at}]" for at in range(len(values))]
                yield dict(zip(keys, map(ast.unparse, values), strict=True))
