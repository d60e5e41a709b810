"""The cases of a test that pytest parametrises, where a list in its file spells them out."""

import ast
import re
from collections.abc import Collection
from functools import lru_cache

from reviewlab.engine.prove.results import strip_parameters
from reviewlab.evals.tasks.definitions import parse_python, walk_definitions


def find_case(test_id: str, text: str) -> int | None:
    """The index of a test's case in its list. None unless exactly one fits the id."""
    function = strip_parameters(test_id)
    patterns = _read_cases(text, function.partition("::")[2])[1]
    fitting = [index for index, pattern in enumerate(patterns) if pattern.fullmatch(test_id[len(function) + 1 : -1])]
    return fitting[0] if len(fitting) == 1 else None


def cut_cases(test_ids: Collection[str], text: str) -> str | None:
    """The text without these cases of one test, nor those after them, whose ids may hold their indexes."""
    indexes = [index for id_ in test_ids if (index := find_case(id_, text))]
    cases = _read_cases(text, strip_parameters(min(test_ids)).partition("::")[2])[0]
    if not cases or len(indexes) < len(test_ids):
        return None
    data = text.encode(errors="surrogatepass")
    starts = [0, *(found.end() for found in re.finditer(b"\n", data))]

    def find_end(node: ast.expr) -> int:
        return starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)

    last, closing = cases.elts[min(indexes) - 1], find_end(cases) - 1
    # Brackets around a case are not part of its node.
    end = find_end(last) + len(re.split(rb"[^\s)]", data[find_end(last) :], maxsplit=1)[0].rstrip())
    layout = re.search(rb"(\r?\n[ \t]*)?\Z", data[end:closing])
    ending = layout[0] if layout else b""
    comma = b"," * bool(ending or isinstance(cases, ast.Tuple))
    kept = (data[:end] + comma + ending + data[closing:]).decode(errors="surrogatepass")
    return kept if parse_python(kept) else None


@lru_cache(maxsize=64)
def _read_cases(text: str, function: str) -> tuple[ast.List | ast.Tuple | None, list[re.Pattern[str]]]:
    """The list, and for each case a pattern for its id. With several lists or given `ids`, there is none."""
    module = parse_python(text)
    decorators = (call for name, node in walk_definitions(module) if name == function for call in node.decorator_list)
    match [call for call in decorators if isinstance(call, ast.Call) and _is_call_of("parametrize", call)]:
        case [ast.Call(args=[names, cases], keywords=[])]:
            if isinstance(cases := _resolve(cases, module, text), ast.List | ast.Tuple):
                words = re.findall(r"\w+", ast.unparse(names))
                if not any(isinstance(case, ast.Starred) for case in cases.elts):
                    return cases, [_match_id(case, words, index) for index, case in enumerate(cases.elts)]
    return None, []


def _resolve(cases: ast.expr, module: list[ast.stmt], text: str) -> ast.expr:
    """The value of a constant that nothing else uses."""
    if isinstance(cases, ast.Name) and len(re.findall(rf"\b{cases.id}\b", text)) == 2:
        for statement in module:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if name == cases.id:
                    return value
    return cases


def _match_id(case: ast.expr, names: list[str], index: int) -> re.Pattern[str]:
    values = case.elts if len(names) > 1 and isinstance(case, ast.List | ast.Tuple) else [case]
    if isinstance(case, ast.Call) and _is_call_of("param", case):
        if own := [keyword.value for keyword in case.keywords if keyword.arg == "id"]:
            return re.compile(_match_value(own[0], ""))
        values = case.args
    if len(values) != len(names):
        return re.compile(".*")
    return re.compile(
        "-".join(_match_value(value, f"{name}{index}") for value, name in zip(values, names, strict=True))
    )


def _match_value(value: ast.expr, fallback: str) -> str:
    """What pytest makes of a value. Only a run could tell for one that is not a literal."""
    if isinstance(value, ast.List | ast.Tuple | ast.Dict | ast.Set):
        return fallback
    try:
        literal = ast.literal_eval(value)
    except (ValueError, TypeError):
        return ".*"
    return ".*" if isinstance(literal, bytes) else re.escape(str(literal).encode("unicode_escape").decode())


def _is_call_of(name: str, call: ast.Call) -> bool:
    return ast.unparse(call.func).rpartition(".")[2] == name
