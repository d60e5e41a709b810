"""Reads test results: the outcome, the traceback, and the output worth showing."""

import re
from typing import NamedTuple

from reviewlab.builds import LoadError, TestOutcome, TestResult, TestRun
from reviewlab.builds.javascript.errors import find_compile_errors, find_places
from reviewlab.builds.results import list_containers
from reviewlab.engine.prove.javascript import is_script

_PYTHON_FRAME = re.compile(r'^(?:E +)?(?:([^\s:"]+\.py):(\d+):| *File "([^"]+)", line (\d+))', re.M)
_JVM_FRAME = re.compile(r"^\s+at (?:\S+/)?((?:\w+\.)*)[\w$]+\.[^.(]+\((\w+\.\w+):(\d+)\)", re.M)
_PANIC_FRAME = re.compile(r"^(?:\t|panicked at )(\S+\.(?:go|rs)):(\d+)", re.M)
_MESSAGE_FRAME = re.compile(r"^(\S+\.(?:go|rs|java|kt|[cm]?[jt]sx?)):(\d+): ", re.M)  # a compiler's error, or Go's log
_JVM_FRAMEWORK_FRAME = re.compile(
    r"\s+(at (\S+/)?(java|jdk|sun|junit|org\.(junit|hamcrest|apache\.maven|gradle))\.|\.\.\. )"
)
_PYTEST_KEY_LINE = re.compile(r"[>E] |[^\s:]+\.py:\d+:")
_ERROR_LINE = re.compile(r"E  |Caused by|\s*\[cause\]|[\w.]*(Error|Exception)\b[^(]*:")
_TITLED_ID = re.compile(r"[^:]+\.[cm]?[jt]sx?::")  # A JavaScript test has a title, in which any character is text.
_JVM_SUFFIXES = (".java", ".kt", ".groovy", ".scala")
_MAX_LINES = 16
_MAX_WIDTH = 300


class TracebackFrame(NamedTuple):
    """A file and line in a traceback. A JVM trace gives only the package and file name."""

    path: str
    line: int

    def is_in(self, path: str) -> bool:
        return path == self.path or (path.endswith(f"/{self.path}") and path.endswith(_JVM_SUFFIXES))


def list_passed(run: TestRun) -> dict[str, TestResult]:
    return {id_: result for id_, result in run.results.items() if has_passed(result)}


def has_passed(result: TestResult | None) -> bool:
    return result is not None and result.outcome is TestOutcome.PASSED


def has_failed(result: TestResult | None) -> bool:
    return result is not None and result.outcome in (TestOutcome.FAILED, TestOutcome.ERROR)


def list_script_errors(run: TestRun) -> list[LoadError]:
    """The syntax and type errors in JavaScript and TypeScript, which a loader such as ts-jest gives as failed tests."""
    outputs = (result.output for result in run.results.values() if has_failed(result))
    built = (error for error in run.load_errors if is_script(error.path))
    return [*(error for output in outputs for error in find_compile_errors(output)), *built]


def find_result(test_id: str, run: TestRun) -> TestResult | None:
    """Finds a test's result. One that did not report inherits the failure of its class, file or folder."""
    if result := run.results.get(test_id):
        return result
    around = reversed(list_containers(test_id))
    return next((result for id_ in around if has_failed(result := run.results.get(id_))), None)


def find_failed_parents(run: TestRun) -> set[str]:
    """The ids of the tests that fail around a failing subtest, which tells the cause more exactly."""
    failed = {id_ for id_, result in run.results.items() if has_failed(result)}
    starts = (
        (id_, found) for id_ in failed for found in re.finditer(" > " if _TITLED_ID.match(id_) else r"[\[/]", id_)
    )
    return {id_[: found.start()] + "]" * (found[0] == "/") for id_, found in starts} & failed


def strip_parameters(test_id: str) -> str:
    """The id without its parameters, which all cases of one test function share."""
    if _TITLED_ID.match(test_id):
        return test_id
    return re.sub(r"(?s)((?:::|#).*?)[\[({].*", r"\1", test_id, count=1)


def get_function_name(test_id: str) -> str:
    if file := _TITLED_ID.match(test_id):
        return test_id[file.end() :].rpartition(" > ")[2]
    return re.split("::|#", strip_parameters(test_id))[-1]


def parse_traceback(output: str) -> list[TracebackFrame]:
    """Lists the frames in a test's output, innermost first."""
    python = [TracebackFrame(a or c, int(b or d)) for a, b, c, d in _PYTHON_FRAME.findall(output)]
    matches = _JVM_FRAME.findall(output)
    jvm = [TracebackFrame(package.replace(".", "/") + file, int(line)) for package, file, line in matches]
    places = [*_PANIC_FRAME.findall(output), *_MESSAGE_FRAME.findall(output), *find_places(output)]
    return [*reversed(python), *jvm, *(TracebackFrame(path, int(line)) for path, line in places)]


def list_frames(failure: TestResult) -> list[TracebackFrame]:
    """The frames of a failure, innermost first. A compiler's error has one, whatever the language."""
    place = re.match(rf"{re.escape(failure.id)}:(\d+): ", failure.output)
    is_compiled = place and not failure.id.endswith(".py")
    return [TracebackFrame(failure.id, int(place[1]))] if place and is_compiled else parse_traceback(failure.output)


def read_error(result: TestResult) -> str:
    """The error and its causes, without the source that a traceback quotes."""
    return "\n".join([result.message, *filter(_ERROR_LINE.match, result.output.split("\n"))])


def summarize_failure(result: TestResult) -> str:
    """The failing lines and the error, without the test's whole source or the framework's frames."""
    lines = [line.rstrip() for line in (result.output or result.message).split("\n") if line.strip()]
    if any(line.startswith("E ") for line in lines):
        lines = [line for line in lines if _PYTEST_KEY_LINE.match(line)][-_MAX_LINES:]
    return "\n".join([line[:_MAX_WIDTH] for line in lines if not _JVM_FRAMEWORK_FRAME.match(line)][:_MAX_LINES])
