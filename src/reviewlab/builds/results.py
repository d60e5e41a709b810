"""The results of a test run. All text here comes from reviewed code, and is not escaped."""

from collections.abc import Mapping
from dataclasses import dataclass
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


@dataclass(frozen=True)
class LoadError:
    """A place that keeps a file from compiling or being imported."""

    path: str
    line: int
    message: str


@dataclass(frozen=True)
class TestRun:
    """One run of a test command. A test missing from `results` did not report. `problem` is empty on completion."""

    __test__ = False

    status: RunStatus
    results: Mapping[str, TestResult]
    problem: str
    failed_to_compile: CodeKind | None
    output_tail: str
    seconds: float
    load_errors: tuple[LoadError, ...] = ()
    exit_code: int | None = None
