"""QuixBugs' Python programs as debugging tasks. Its files are parsed, and none is run."""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from textwrap import dedent

from reviewlab.core.case import DebugTask, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import split_lines
from reviewlab.evals.cases.importers.sources import DataSetFiles, ImportSummary

CREDIT = "QuixBugs (jkoppel/QuixBugs, MIT), by James Koppel and its other authors."


def import_quixbugs(source: Path, summary: ImportSummary) -> Iterator[DebugTask]:
    data = DataSetFiles(source)
    names = [PurePosixPath(path).stem for path in data.list_files("python_programs", ".py")]
    if not names:
        raise ReviewlabError(f"{source} has no python_programs/*.py", "Name a clone of jkoppel/QuixBugs.")
    for name in names:
        if name not in ("node", "__init__") and not name.endswith("_test"):
            with summary.row("program", name):
                yield _build_task(data, name, summary)


def _build_task(data: DataSetFiles, name: str, summary: ImportSummary) -> DebugTask:
    if (rows := data.read(f"json_testcases/{name}.json")) is None:
        raise ReviewlabError("it has no tests in JSON")
    buggy, description = _split_description(data.read(f"python_programs/{name}.py"), name)
    solution, _ = _split_description(data.read(f"correct_python_programs/{name}.py"), name)
    own_test = _parse(data.read(f"python_testcases/test_{name}.py") or "")
    if any(isinstance(node, ast.Attribute) and node.attr == "approx" for node in ast.walk(own_test)):
        raise ReviewlabError("its tests allow a margin, and a task's compare exactly")
    if not (tests := tuple(_read_tests(name, rows, list(_find_skipped_arguments(own_test)), summary))):
        raise ReviewlabError("none of its tests is left")
    entry_point, wrapper = name, ""
    if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(_parse(solution))):
        entry_point = f"{name}_as_list"  # a generator is not a JSON value
        wrapper = f"\n\ndef {entry_point}(*args):\n    return list({name}(*args))\n"
    return DebugTask(f"quixbugs-{name}", entry_point, buggy + wrapper, solution + wrapper, tests, description)


def _split_description(text: str | None, name: str) -> tuple[str, str]:
    """Splits a program from the strings after it: a specification in a buggy file, other solutions in a correct one."""
    body = _parse(text or "").body
    if not any(isinstance(node, ast.FunctionDef) and node.name == name for node in body):
        raise ReviewlabError("its buggy or its correct file lacks the function")
    prose: list[str] = []
    while isinstance(last := body[-1], ast.Expr) and isinstance(last.value, ast.Constant):
        prose.insert(0, dedent(str(last.value.value)).strip())
        body.pop()
    return "\n".join(split_lines(text or "")[: last.end_lineno]).strip() + "\n", "\n\n".join(prose)


def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise ReviewlabError("one of its files is not valid Python") from error


def _find_skipped_arguments(own_test: ast.Module) -> Iterator[object]:
    """The inputs that QuixBugs' own test names in order to skip them."""
    for node in ast.walk(own_test):
        if isinstance(node, ast.If) and "skip(" in ast.unparse(node.body[0]):
            for comparison in (child for child in ast.walk(node.test) if isinstance(child, ast.Compare)):
                with suppress(ValueError):
                    yield ast.literal_eval(comparison.comparators[0])


def _read_tests(name: str, rows: str, skipped: list[object], summary: ImportSummary) -> Iterator[TaskTest]:
    for number, line in enumerate(split_lines(rows), 1):
        if line.strip():
            with summary.row("test", f"line {number} of {name}.json"):
                if (test := _parse_test(line)).args in skipped:
                    raise ReviewlabError("QuixBugs itself skips it as too slow")
                yield test


def _parse_test(line: str) -> TaskTest:
    with suppress(ValueError, RecursionError):
        match json.loads(line):
            case [list(args), expected]:
                return TaskTest(args, expected)
    raise ReviewlabError("it is not [[arguments], expected] in JSON")
