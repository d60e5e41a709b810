"""Judges a command that gives no results per test by its exit code, as if it were one test."""

import re
from collections.abc import Collection
from dataclasses import replace
from posixpath import basename, normpath

from reviewlab.builds import RunStatus, TestOutcome, TestResult, TestRun

WHOLE_COMMAND = "the test command"

_DID_NOT_LOAD = re.compile(
    r"\b(ImportError|ModuleNotFoundError|SyntaxError|LoadError)\b|\.\w+:\d+(:\d+)?: (fatal )?error: "
    r"|undefined reference to|Cannot find module"
)
_RECIPES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile"),
    "rake": ("Rakefile",),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
}
_MAX_LINES = 16


def judge_by_exit_code(run: TestRun) -> TestRun:
    """The run with one result. That is an error, not a failure, if the output shows code that did not load."""
    result = TestResult(WHOLE_COMMAND, None, TestOutcome.PASSED)
    if run.exit_code:
        did_not_load = run.failed_to_compile or _DID_NOT_LOAD.search(run.output_tail)
        lines = [line for line in run.output_tail.split("\n") if line.strip()][-_MAX_LINES:]
        outcome = TestOutcome.ERROR if did_not_load else TestOutcome.FAILED
        result = replace(result, outcome=outcome, message="\n".join(lines), output=run.output_tail)
    problem = f"The test command exited with {run.exit_code}" if run.exit_code else ""
    return replace(run, status=RunStatus.COMPLETED, results={WHOLE_COMMAND: result}, problem=problem)


def find_scripts(command: str, files: Collection[str]) -> frozenset[str]:
    """The project's files that say what the command does: those that it names, and the likes of a Makefile."""
    words = re.findall(r"[^\s'\";&|()<>]+", command)
    named = {*map(normpath, words), *(name for word in words for name in _RECIPES.get(basename(word), ()))}
    return frozenset(path for path in named if path in files)
