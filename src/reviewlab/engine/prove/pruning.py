"""Prunes the tests and imports that no longer load, so that the rest of their files still run."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from reviewlab.builds import LoadError, TestOutcome, TestResult, TestRun
from reviewlab.builds.javascript.errors import find_compile_errors
from reviewlab.core.project import TextTree, Tree
from reviewlab.engine.prove.javascript import cut_import, find_broken_imports, is_script, list_test_spans
from reviewlab.engine.prove.measuring import CoveragePlan
from reviewlab.engine.prove.outlines import find_enclosing, list_rust_functions
from reviewlab.engine.prove.results import find_result, has_failed, parse_traceback
from reviewlab.engine.prove.runner import TestRunner

_MAX_ROUNDS = 8  # Go reports ten errors at a time
_TEST_FUNCTION = re.compile(r"@(\w+\.)*\w*Test(Factory)?\b|\b(def|void) test")
_IMPORT_LINE = re.compile(r'import |\t([\w.]+ )?"[^"]+"\s*(//.*)?$')  # the second is in a Go block
_MISSING_IMPORT = re.compile(r"cannot import name '(\w+)'|No module named '([\w.]+)'")


@dataclass(frozen=True)
class PrunedRun:
    """A run of pruned tests. `tests` is the tree that ran, and `errors` say why each file was pruned."""

    tests: Tree
    run: TestRun
    errors: Mapping[str, Sequence[LoadError]]

    def result_of(self, test: TestResult) -> TestResult | None:
        if (result := find_result(test.id, self.run)) or not (errors := self.errors.get(test.file or "")):
            return result
        output = "\n".join(f"{error.path}:{error.line}: {error.message}" for error in errors)
        return replace(test, outcome=TestOutcome.ERROR, message=errors[0].message, output=output)

    def was_pruned(self, test: TestResult) -> bool:
        return test.file in self.errors and test.id not in self.run.results


def run_with_pruning(
    runner: TestRunner, step: str, code: Tree, tests: Tree, test_files: Collection[str | None], plan: CoveragePlan
) -> PrunedRun:
    """Runs `tests` on `code`, pruning until they load. A broken helper is replaced by its version in `code`."""
    edits: dict[str, str | None] = {}
    errors: dict[str, list[LoadError]] = defaultdict(list)
    for _ in range(_MAX_ROUNDS):
        tree = TextTree(dict(edits), tests)
        run = plan.run(runner, step, code, tree)
        for path, found in _collect_load_errors(runner, run, code, tree).items():
            text, newer = tree.read(path), code.read(path)
            fallback = newer if path not in test_files and newer != text else None
            edits[path] = _prune(path, text or "", found) or fallback
            errors[path] += found
        if all(tree.read(path) == text for path, text in edits.items()):
            break
        step = "Running them again without those that no longer load"
    return PrunedRun(tree, run, dict(errors))


def _collect_load_errors(runner: TestRunner, run: TestRun, code: Tree, tests: Tree) -> dict[str, list[LoadError]]:
    errors = list(run.load_errors)
    for result in run.results.values():
        if result.id == result.file and has_failed(result):
            errors += _explain_file(result, code, tests)
    by_path = defaultdict(list)
    for error in errors:
        text = tests.read(error.path) if runner.is_test(error.path) else None
        # Such a file hides only the tests that need it, and that is their true result if the change kept the file.
        is_interpreted = error.path.endswith(".py") or is_script(error.path)
        if text is not None and not (is_interpreted and text == code.read(error.path)):
            by_path[error.path].append(error)
    return by_path


def _explain_file(result: TestResult, code: Tree, tests: Tree) -> list[LoadError]:
    """The places that keep a test file from loading."""
    if is_script(path := result.id):
        lines = find_broken_imports(path, tests.read(path) or "", result.message, code.blob_ids())
        if errors := find_compile_errors(result.output) or [LoadError(path, line, result.message) for line in lines]:
            return errors
    return [LoadError(*frame, result.message) for frame in parse_traceback(result.output)[:1]]


def _prune(path: str, text: str, errors: Sequence[LoadError]) -> str | None:
    """Removes the failing imports and tests, keeping line numbers. Returns None if the fault is in shared code."""
    lines = text.split("\n")
    for error in errors:
        current = "\n".join(lines)  # since one import may lose several names
        if not 0 < error.line <= len(lines):
            return None
        if not lines[error.line - 1].strip() and text.split("\n")[error.line - 1].strip():
            continue
        if not (cut := _cut_import(current, error) or _cut_test(path, text, error)):
            return None
        first, last, replacement = cut
        lines[first - 1 : last] = [replacement, *[""] * (last - first)]
    return pruned if (pruned := "\n".join(lines)) != text else None


def _cut_test(path: str, text: str, error: LoadError) -> tuple[int, int, str] | None:
    if is_script(path) or path.endswith(".rs"):
        spans = list_rust_functions(text).values() if path.endswith(".rs") else list_test_spans(path, text)
        return next(((span[0], span[-1], "") for span in spans if error.line in span), None)
    for definition in find_enclosing(path, text, error.line):
        # Go's compiler then names the tests that used a helper, and those are cut next.
        is_go = path.endswith(".go") and definition.name
        if is_go or (definition.kind == "function" and _TEST_FUNCTION.search(definition.text)):
            return definition.line, definition.end_line, ""
    return None


def _cut_use(text: str, error: LoadError) -> tuple[int, int, str] | None:
    """Takes the unresolved names out of a `use` declaration in Rust."""
    for found in re.finditer(r"^[ \t]*use [^;]*;", text, re.M):
        first = text.count("\n", 0, found.start()) + 1
        if first <= error.line <= (last := first + found[0].count("\n")):
            names = "|".join(re.findall(r"(\w+)`", error.message))
            kept = re.sub(rf"(?<=[{{,])\s*(?:{names})(?: as \w+)?\s*(?:,|(?=\}}))", "", found[0])
            return first, last, " ".join(kept.split()) if kept != found[0] else ""
    return None


def _cut_import(text: str, error: LoadError) -> tuple[int, int, str] | None:
    if is_script(error.path):
        return cut_import(text, error.line, error.message)
    if error.path.endswith(".rs"):
        return _cut_use(text, error)
    if not error.path.endswith(".py"):
        return (error.line, error.line, "") if _IMPORT_LINE.match(text.split("\n")[error.line - 1]) else None
    try:
        statement = next((node for node in ast.parse(text).body if node.lineno == error.line), None)
    except (SyntaxError, ValueError, RecursionError):
        return None
    if not (isinstance(statement, ast.Import | ast.ImportFrom) and (missing := _MISSING_IMPORT.search(error.message))):
        return None
    kept = [alias for alias in statement.names if alias.name not in missing.groups()]
    statement.names = kept if len(kept) < len(statement.names) else []
    return error.line, statement.end_lineno or error.line, ast.unparse(statement) if statement.names else ""
