"""Running a project's tests in the sandbox, and reading what became of each."""

from reviewlab.builds.registry import BUILD_SYSTEMS, choose_system, detect, is_known_runner, suggest_command
from reviewlab.builds.results import CodeKind, FileCoverage, LoadError, RunStatus, TestOutcome, TestResult, TestRun
from reviewlab.builds.runner import run_command, run_tests
from reviewlab.builds.system import BuildSystem

__all__ = [
    "BUILD_SYSTEMS",
    "BuildSystem",
    "CodeKind",
    "FileCoverage",
    "LoadError",
    "RunStatus",
    "TestOutcome",
    "TestResult",
    "TestRun",
    "choose_system",
    "detect",
    "is_known_runner",
    "run_command",
    "run_tests",
    "suggest_command",
]
