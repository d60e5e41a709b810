"""Finds new code that does not compile, and modules that do not import although no test fails."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from posixpath import basename, dirname, join

from reviewlab.builds import LoadError, TestOutcome, TestResult
from reviewlab.core.change import FileChange
from reviewlab.core.project import TextTree, Tree
from reviewlab.core.text import abridge, count
from reviewlab.engine.prove.comparison import TestComparison
from reviewlab.engine.prove.environment import explain_missing_dependency
from reviewlab.engine.prove.outlines import find_enclosing
from reviewlab.engine.prove.pruning import PrunedRun
from reviewlab.engine.prove.results import get_function_name, has_failed, has_passed, read_error
from reviewlab.engine.prove.runner import TestRunner
from reviewlab.engine.prove.script_syntax import find_syntax_errors

_NOT_A_LIBRARY = re.compile(
    r"(^|/)(__main__|setup|noxfile|manage)\.py$"
    r"|(^|/)(docs?\w*|examples?|samples?|\w*templates?|fixtures?|scripts?|bin|benchmarks?|stubs)/"
)
# Any other error, such as a KeyError from os.environ, may only show that the module needs some setup.
_FAULT = re.compile(
    r"\b(Syntax|Indentation|Tab|Import|ModuleNotFound|Name|Attribute|Type|ZeroDivision|Pattern)Error\b(?!.*None)"
    r"|\bre\.error\b"
)
_PROBE = """\
import importlib, os, signal, sys, unittest


def load(name, *folders):
    def give_up(*_):
        raise TimeoutError(name)

    sys.path.extend(map(os.path.abspath, folders))
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(30)
    try:
        importlib.import_module(name)
    finally:
        signal.alarm(0)


class TestImports(unittest.TestCase):
"""


def find_compile_errors(comparison: TestComparison, own: PrunedRun) -> list[TestResult]:
    """The errors that stop the change's own build twice, and that the base's does not have."""
    reported = {test.file for id_ in comparison.suspected if own.was_pruned(test := comparison.before[id_])}
    reported &= {regression.test.file for regression in comparison.regressions}
    pruned = (error for path, errors in own.errors.items() if path not in reported for error in errors)
    errors = comparison.list_new_errors([*own.run.load_errors, *pruned])
    if not (suspects := comparison.drop_unrunnable([_describe(error) for error in dict.fromkeys(errors)])):
        return []
    again = comparison.runner.run("Building the new code again", comparison.project.head)
    # This also leaves out the errors that only pruning caused, such as an import that is no longer used.
    repeated = set(map(_describe, again.load_errors))
    return [failure for failure in suspects if failure in repeated]


def _describe(error: LoadError) -> TestResult:
    output = f"{error.path}:{error.line}: {error.message}"
    return TestResult(error.path, error.path, TestOutcome.ERROR, error.message, output)


def find_import_errors(comparison: TestComparison, code: Sequence[FileChange]) -> list[TestResult]:
    """Imports each Python module that is new, or changed outside its functions. Each failure has its path for an id."""
    runner, project = comparison.runner, comparison.project
    paths = project.head.blob_ids()
    files = [file for file in code if _should_import(file, paths)]
    if not (files and can_import(runner)):
        return []
    step = f"Importing {count(len(files), 'changed module')}"
    results = import_modules(runner, step, project.head, [file.path for file in files])
    failed = {path: result for path, result in results.items() if has_failed(result)}
    old_paths = {file.path: file.old_path for file in files if file.old_path and file.path in failed}
    before = import_modules(runner, f"{step} on the base", project.base, list(old_paths.values()))
    broken = [path for path in failed if path not in old_paths or has_passed(before.get(old_paths[path]))]
    faulty = [path for path in broken if _FAULT.search(read_error(failed[path]))]
    suspects = [path for path in faulty if not explain_missing_dependency(read_error(failed[path]), project)]
    again = import_modules(runner, f"{step} again", project.head, suspects)
    confirmed = [path for path in suspects if has_failed(again.get(path))]
    if unknown := [path for path in broken if path not in confirmed]:
        cause = failed[unknown[0]].message.partition("\n")[0][:200]
        comparison.notes.append(f"Not imported, perhaps for want of some setup: {abridge(unknown)} ({cause}).")
    return [TestResult(path, path, TestOutcome.ERROR, failed[path].message, failed[path].output) for path in confirmed]


def find_script_errors(comparison: TestComparison, own: PrunedRun, code: Sequence[FileChange]) -> list[TestResult]:
    """The changed JavaScript and TypeScript modules that do not parse, where no test has shown it."""
    files = [file for file in code if not _NOT_A_LIBRARY.search(file.path)]
    tree = TextTree({path: own.tests.read(path) for path in own.errors}, comparison.project.head)
    return list(map(_describe, find_syntax_errors(comparison.runner, tree, own.run, files)))


def can_import(runner: TestRunner) -> bool:
    # A module that no test imports is not among what the user agreed to run with no sandbox.
    is_python = runner.system is not None and "py" in runner.system.suffixes
    return bool(is_python and runner.reports_tests and runner.sandbox.is_isolated)


def _should_import(file: FileChange, paths: Collection[str]) -> bool:
    path, text = file.new_path or "", file.after or ""
    if not path.endswith(".py") or _NOT_A_LIBRARY.search(path) or not _name_module(path, paths):
        return False
    try:
        statements = ast.parse(text.removeprefix("\ufeff")).body
    except (SyntaxError, ValueError, RecursionError):
        return True
    is_in_package = join(dirname(path), "__init__.py") in paths
    if not is_in_package and any(map(_is_action, statements)):
        return False
    return file.old_path != path or any(_list_changes_run_on_import(file))


def _is_action(statement: ast.stmt) -> bool:
    """Whether the statement marks a script, which does its work when it is imported."""
    is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    return is_call or isinstance(statement, ast.While | ast.For | ast.With)


def _list_changes_run_on_import(file: FileChange) -> Iterator[int]:
    for lines, text in ((file.added, file.after), (file.removed, file.before)):
        for number, line in lines.items():
            is_in_function = any(found.kind == "function" for found in find_enclosing(file.path, text, number))
            if re.match(r"\s*(@|(async +)?def )" if is_in_function else r"\s*[^\s#]", line):
                yield number


def _name_module(path: str, paths: Collection[str]) -> tuple[str, str] | None:
    """The module's name and the folder that it is imported from. None if no `import` statement could name it."""
    root = dirname(path)
    while root and join(root, "__init__.py") in paths:
        root = dirname(root)
    # A folder with no __init__.py may be a namespace package.
    while basename(root).isidentifier() and basename(root) not in ("src", "lib") and _is_namespace(root, path, paths):
        root = dirname(root)
    words = path.removeprefix(root).lstrip("/").removesuffix(".py").removesuffix("/__init__").split("/")
    return (".".join(words), root) if all(map(str.isidentifier, words)) else None


def _is_namespace(folder: str, path: str, paths: Collection[str]) -> bool:
    is_project = any(join(folder, name) in paths for name in ("pyproject.toml", "setup.py", "manage.py"))
    return not is_project and join(dirname(path), "__init__.py") not in paths


def import_modules(runner: TestRunner, step: str, tree: Tree, paths: Sequence[str]) -> dict[str, TestResult]:
    """Imports modules from generated tests, so that they get the environment and the setup of the project's own."""
    files = tree.blob_ids()
    modules = {path: module for path in paths if (module := _name_module(path, files))}
    if not (modules and runner.system):
        return {}
    source = _PROBE + "".join(
        f"    def test_{number}(self):\n        load({name!r}, {root!r}, {dirname(path)!r})\n"
        for number, (path, (name, root)) in enumerate(modules.items())
    )
    probe = runner.system.reproduction_path(files, paths[0], "imports")
    run = runner.run(step, TextTree({probe: source}, tree), only=[probe])
    results = {get_function_name(id_): result for id_, result in run.results.items()}
    return {path: result for number, path in enumerate(modules) if (result := results.get(f"test_{number}"))}
