"""The results of a test run. All text here comes from reviewed code, and is not escaped."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class TestOutcome(StrEnum):
    """The outcome of a test. If one is reported twice, the later member here wins."""

    SKIPPED = "skipped"
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"


class RunStatus(StrEnum):
    """How a test run ended. `PARTIAL`: some tests reported, but a module did not build or a report was refused."""

    COMPLETED = "completed"
    PARTIAL = "partial"
    NO_REPORT = "no_report"
    TIMEOUT = "timeout"
    MEMORY_LIMIT = "memory_limit"
    PROCESS_LIMIT = "process_limit"
    DISK_LIMIT = "disk_limit"
    OUTPUT_LIMIT = "output_limit"


class CodeKind(StrEnum):
    """Main code or test code."""

    MAIN = "main"
    TEST = "test"


@dataclass(frozen=True)
class TestResult:
    """The result of one test. `id` is pytest's node id, `[module:]class#name`, or a file that failed to load."""

    __test__ = False

    id: str
    file: str | None
    outcome: TestOutcome
    message: str = ""
    output: str = ""
    seconds: float | None = field(default=None, compare=False)


@dataclass(frozen=True)
class LoadError:
    """A place that keeps a file from compiling or being imported."""

    path: str
    line: int
    message: str


@dataclass(frozen=True)
class FileCoverage:
    """The lines of a file that ran, and those that could have and did not. A line in neither holds no code.

    Of a file that no test loaded, every line may be given as missed. `tests` holds the ids of the tests that ran each
    line. A line that ran and is not in it may matter to any test.
    """

    ran: frozenset[int]
    missed: frozenset[int]
    tests: Mapping[int, frozenset[str]] = field(default_factory=dict)


class CoverageUnknown(Exception):
    """Coverage could not be measured. The message says why and what to do, as a clause in lower case."""


@dataclass(frozen=True)
class TestRun:
    """One run of a test command. A test missing from `results` did not report. `problem` is empty on completion.

    `coverage` is None if it is unknown, and `coverage_problem` may say why. A file that it lacks was not measured.
    """

    __test__ = False

    status: RunStatus
    results: Mapping[str, TestResult]
    problem: str
    failed_to_compile: CodeKind | None
    output_tail: str
    seconds: float
    load_errors: tuple[LoadError, ...] = ()
    exit_code: int | None = None
    coverage: Mapping[str, FileCoverage] | None = None
    coverage_problem: str = ""
    unmeasured: tuple[str, ...] = ()  # tests that pass only without coverage, such as those that time themselves


def list_containers(test_id: str) -> list[str]:
    """The ids of the folders, file and class around a test, the outermost first."""
    return [test_id[: found.start()] + found[0] * (found[0] == "#") for found in re.finditer("::|/|#", test_id)]
