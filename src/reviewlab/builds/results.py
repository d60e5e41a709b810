"""What a run of tests showed. All text here comes from reviewed code, and is not escaped."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum


class TestOutcome(StrEnum):
    """In rising order of what matters most, when one test is reported twice."""

    SKIPPED = "skipped"
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"


class RunStatus(StrEnum):
    """`PARTIAL`: some tests reported, but a module did not build or a report was refused."""

    COMPLETED = "completed"
    PARTIAL = "partial"
    NO_REPORT = "no_report"
    TIMEOUT = "timeout"
    MEMORY_LIMIT = "memory_limit"
    PROCESS_LIMIT = "process_limit"
    DISK_LIMIT = "disk_limit"
    OUTPUT_LIMIT = "output_limit"


class Code(StrEnum):
    MAIN = "main"
    TEST = "test"


@dataclass(frozen=True)
class TestResult:
    """`id` is pytest's node id, or else `[module:]class#name`. A Python file that fails to load has its path as id."""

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
    """A test that is not in `results` did not report, whatever the status. `problem` is empty only on completion."""

    __test__ = False

    status: RunStatus
    results: Mapping[str, TestResult]
    problem: str
    failed_to_compile: Code | None
    output_tail: str
    seconds: float
    load_errors: tuple[LoadError, ...] = ()
    exit_code: int | None = None
