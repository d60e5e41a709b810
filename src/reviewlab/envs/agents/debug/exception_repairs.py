"""Repair operators for an exception: they add a missing conversion, argument, default, handler or guard."""

import ast
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from reviewlab.envs.agents.debug.source import ParsedProgram, ProgramEdit, list_parameters

_DEFAULTS = {"0": 1.0, '""': 0.5, "[]": 0.5, "None": 0.6, "False": 0.2, "1": 0.25, "-1": 0.15, "{}": 0.1}
_NEEDS_CONVERSION = {
    r"concatenate str|expected str|'str' and 'int'|'int' and 'str'|'(?:int|float)' object has no attr": ("str", "int"),
    r"cannot be interpreted as an integer|indices must be|non-int|not supported between|unsupported operand": (
        "len", "int", "float",
    ),
    r"item assignment|not subscriptable|has no len|has no attribute|concatenate (?:list|tuple)": ("list", "str"),
    r"not all arguments converted|not iterable|has no len|requires string": ("int", "str", "range"),
    r"unhashable": ("tuple",),
}  # fmt: skip


def propose_exception_repairs(source: ParsedProgram, error: str, keys: Collection[str]) -> Iterator[ProgramEdit]:
    """Yields edits that might prevent `error`. `keys` are those of the dictionaries in the visible tests."""
    constants = (node.value for node in ast.walk(source.tree) if isinstance(node, ast.Constant))
    written = {value for value in constants if isinstance(value, str)}
    for node in ast.walk(source.tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and error == f"KeyError: {node.value!r}":
            for key in get_close_matches(node.value, sorted({*keys, *written} - {node.value})):
                yield source.replace(node, repr(key), "misspelt key")
        if isinstance(node, ast.Call):
            yield from _fix_arguments(source, node)
            yield from _shrink_recursion(source, node)
        if isinstance(node, ast.expr):
            yield from _add_conversions(source, node, error)
            yield from _add_defaults(source, node)
        if isinstance(node, ast.stmt) and source.find_function(node):
            yield from _add_handlers(source, node, error.partition(":")[0])
            yield from _add_guards(source, node)


def _replace_call(
    source: ParsedProgram, node: ast.Call, arguments: list[str], kind: str, prior: float = 1
) -> ProgramEdit:
    everything = [*arguments, *map(ast.unparse, node.keywords)]
    return source.replace(node, f"{source.text(node.func)}({', '.join(everything)})", kind, prior)


def _fix_arguments(source: ParsedProgram, node: ast.Call) -> Iterator[ProgramEdit]:
    given, callee = list(map(ast.unparse, node.args)), source.functions.get(source.text(node.func))
    wanted = list_parameters(callee) if callee else []
    kind = "arity" if callee else "builtin arity"
    if not callee or len(given) > len(wanted):
        for index in range(len(given)):
            yield _replace_call(source, node, given[:index] + given[index + 1 :], kind, 1 + index)
    if not callee or len(given) + len(node.keywords) < len(wanted):
        for index in range(len(given), -1, -1) if callee else [len(given)]:
            for name, prior in (source.list_variables(node) | {"0": 0.5, "1": 0.5, '""': 0.5, "[]": 0.5}).items():
                prior *= (20 if wanted[index : index + 1] == [name] else 0.1) * (0.2 if name in given else 1)
                prior /= 1 + 3 * (index < len(given))
                yield _replace_call(source, node, [*given[:index], name, *given[index:]], kind, prior)


def _shrink_recursion(source: ParsedProgram, node: ast.Call) -> Iterator[ProgramEdit]:
    if source.functions.get(source.text(node.func), node) is not source.find_function(node):
        return
    for argument in node.args:
        text = source.text(argument)
        if isinstance(argument, ast.Name):
            ends = [f"[{name}{step}:]" for name in source.list_variables(node) if name != text for step in ("", " + 1")]
            shrunk = {" - 1": 1, " + 1": 1, "[1:]": 1, " // 2": 0.5, "[:-1]": 0.4, " // 10": 0.3}
            for ending, prior in (shrunk | dict.fromkeys(ends, 0.12)).items():
                yield source.replace(argument, text + ending, "recursion", prior)
            for name, prior in source.list_variables(node).items():
                yield source.replace(argument, name, "recursion", prior / 5)


def _add_conversions(source: ParsedProgram, node: ast.expr, error: str) -> Iterator[ProgramEdit]:
    parent = source.parents[node]
    is_value = isinstance(node, ast.Name | ast.Subscript | ast.Call | ast.BinOp) and not isinstance(parent, ast.Expr)
    if not is_value or isinstance(getattr(node, "ctx", None), ast.Store) or getattr(parent, "func", None) is node:
        return
    if isinstance(parent, ast.Subscript) and parent.value is node:
        return
    is_appended = isinstance(parent, ast.Call) and getattr(parent.func, "attr", "") == "append"
    # What is returned or stored may be the cause of an error somewhere else.
    is_passed_on = isinstance(parent, ast.Return | ast.Assign | ast.Tuple | ast.ListComp) or is_appended
    called_for = [name for sign, names in _NEEDS_CONVERSION.items() if re.search(sign, error) for name in names]
    for name in dict.fromkeys([*called_for, "str", "int"]):
        prior = 1 / (1 + called_for.index(name)) if name in called_for else 0.1
        kind = "earlier conversion" if is_passed_on else "conversion"
        yield source.replace(node, f"{name}({source.text(node)})", kind, prior)


def _add_defaults(source: ParsedProgram, node: ast.expr) -> Iterator[ProgramEdit]:
    defaults = _DEFAULTS | {name: prior / 8 for name, prior in source.list_variables(node).items()}
    match node:
        case ast.Subscript(value=table, slice=key, ctx=ast.Load()) if not isinstance(key, ast.Slice):
            table_text, key_text = source.text(table), ast.unparse(key)
            if isinstance(source.parents[node], ast.Attribute):
                for empty in ("[]", "set()", "{}"):
                    yield source.replace(node, f"{table_text}.setdefault({key_text}, {empty})", "lookup")
            for default, prior in (defaults | {key_text: 0.4}).items():
                yield source.replace(node, f"{table_text}.get({key_text}, {default})", "lookup", prior)
        case ast.Call(func=ast.Attribute(attr="get" | "pop"), args=[key]):
            for default, prior in (defaults | {ast.unparse(key): 0.4}).items():
                yield _replace_call(source, node, [ast.unparse(key), default], "default", prior)


def _list_exits(source: ParsedProgram, node: ast.stmt) -> dict[str, float]:
    exits = {f"return {value}": prior for value, prior in _DEFAULTS.items()}
    exits |= {f"return {name}": min(prior, 3) / 4 for name, prior in source.list_variables(node).items()}
    above = source.parents[node]
    while not isinstance(above, ast.For | ast.While | ast.FunctionDef):
        above = source.parents[above]
    return exits | ({} if isinstance(above, ast.FunctionDef) else {"continue": 1.5, "break": 0.4})


def _add_handlers(source: ParsedProgram, node: ast.stmt, raised: str) -> Iterator[ProgramEdit]:
    if not raised.isidentifier():
        return
    if isinstance(node, ast.Try):
        for caught in filter(None, (handler.type for handler in node.handlers)):
            yield source.replace(caught, raised, "wrong handler")
    elif isinstance(node, ast.Assign | ast.AugAssign | ast.Return | ast.Expr):
        exits = _list_exits(source, node)
        if isinstance(node, ast.Assign):
            exits |= {f"{source.text(node.targets[0])} = {value}": prior for value, prior in _DEFAULTS.items()}
        for statement, prior in exits.items():
            handled = f"try:\n    {ast.unparse(node)}\nexcept {raised}:\n    {statement}"
            yield source.replace(node, handled, "handler", prior)


def _add_guards(source: ParsedProgram, node: ast.stmt) -> Iterator[ProgramEdit]:
    """Yields early returns for the top of a function, where a base case belongs."""
    function = source.find_function(node)
    if not function or node is not function.body[0]:
        return
    for name in list_parameters(function):
        tests = {f"not {name}": 1, f"{name} <= 1": 0.3, f"len({name}) <= 1": 0.4}
        tests |= {f"{name} >= len({other})": 0.3 for other in list_parameters(function) if other != name}
        for test, likely in tests.items():
            for statement, prior in (_list_exits(source, node) | {f"return {name}": 0.8}).items():
                yield source.insert_before(node, f"if {test}:\n    {statement}", "guard", likely * prior)
