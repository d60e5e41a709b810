"""Python's line coverage. `hooks/reviewlab_coverage.py` measures it in each process of a run."""

import json
import shutil
import warnings
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from posixpath import basename

from reviewlab.builds.junit import MAX_REPORT_BYTES
from reviewlab.builds.python.environment import is_python
from reviewlab.builds.results import CoverageUnknown, FileCoverage
from reviewlab.builds.system import TestRequest
from reviewlab.core.text import decode

_FOLDER = ".reviewlab/python-coverage"
_DISPLACED = (
    "the tests set a trace function of their own, as a debugger or coverage.py does; "
    "run them without it, or on Python 3.12 or later"
)
_COVERAGE_SWITCHES = ("-a", "--append", "--branch", "-L", "--pylib", "-p", "--parallel", "--parallel-mode", "--timid")


def prepare_coverage(request: TestRequest) -> dict[str, str]:
    """Puts coverage.py in the scratch home, and returns the variable that starts it."""
    if not (paths := _list_sources(request)):
        return {}
    home, spec = request.scratch.home, find_spec("coverage")
    plan = {"project": str(request.scratch.project.path), "paths": paths, "per_test": request.per_test}
    home.write(f"{_FOLDER}/plan.json", json.dumps(plan).encode())
    assert spec and spec.origin
    shutil.copytree(Path(spec.origin).parent, home.path / _FOLDER / "coverage", dirs_exist_ok=True)
    return {"REVIEWLAB_COVERAGE": str(home.path / _FOLDER)}


def strip_coverage_run(argv: Sequence[str]) -> list[str]:
    """Turns `coverage run ARGS` into `python ARGS`, since the project's tracer would displace ours."""
    is_module = is_python(argv[0]) and list(argv[1:4]) == ["-m", "coverage", "run"]
    if not (is_module or (basename(argv[0]) == "coverage" and list(argv[1:2]) == ["run"])):
        return list(argv)
    rest = list(argv[4 if is_module else 2 :])
    while rest and rest[0].startswith("-") and rest[0] not in ("-m", "--module"):
        del rest[: 1 if "=" in rest[0] or rest[0] in _COVERAGE_SWITCHES else 2]
    python = argv[0] if is_module else f"{argv[0].removesuffix('coverage')}python3"
    return [python, "-m" if rest[0] == "--module" else rest[0], *rest[1:]] if rest else list(argv)


def read_coverage(request: TestRequest) -> Mapping[str, FileCoverage] | None:
    home = request.scratch.home
    names = [name for name in home.files() if name.startswith(_FOLDER) and name.endswith(".lines")]
    if not names:
        return None
    tests: dict[str, dict[int, set[str]]] = {path: defaultdict(set) for path in _list_sources(request)}
    try:
        for name in names:
            process = json.loads(home.read(name, MAX_REPORT_BYTES) or b"")
            if process["is_displaced"]:
                raise CoverageUnknown(_DISPLACED)
            for path, lines in process["lines"].items():
                for line, ids in lines.items():
                    tests[path][int(line)].update(map(str, ids))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise CoverageUnknown("the data of coverage.py is damaged or too large") from error
    return {path: _summarize(decode(request.scratch.project.read(path) or b""), tests[path]) for path in tests}


def _list_sources(request: TestRequest) -> list[str]:
    return sorted(path for path in request.cover if path.endswith(".py"))


def _summarize(source: str, tests: Mapping[int, Collection[str]]) -> FileCoverage:
    """coverage.py names a statement by its first line. With no pattern to exclude, a pragma hides nothing."""
    from coverage.exceptions import NotPython
    from coverage.parser import PythonParser

    ran = set(tests) - {0}
    parser = PythonParser(text=source or "\n")
    try:
        with warnings.catch_warnings(action="ignore"):
            parser.parse_source()
        ran |= parser.translate_lines(ran)
        statements = parser.statements
    except (NotPython, SyntaxError, ValueError, RecursionError, MemoryError):  # The project's Python may be newer.
        statements = set(range(1, source.count("\n") + 2))
    # What ran outside any test, as on import, in a shared fixture or in a subprocess, may matter to all of them.
    by_line = {line: frozenset(ids) for line, ids in tests.items() if "" not in ids}
    return FileCoverage(frozenset(ran), frozenset(statements - ran), by_line)
