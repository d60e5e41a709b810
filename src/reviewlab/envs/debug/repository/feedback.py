"""Runs in an agent's own workspace, as bounded text. Nothing here sees a grading run, where the hidden tests are."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from reviewlab.builds import TestResult, TestRun
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import count, one_line, printable
from reviewlab.engine.prove.results import find_result, has_failed, has_passed, summarize_failure
from reviewlab.envs.debug.models import RepositoryTestResult
from reviewlab.envs.debug.repository.browsing import MAX_OUTPUT
from reviewlab.sandbox.job import RunResult, Termination

_MAX_FAILURES, _MAX_EXPLAINED = 30, 3
_MAX_MESSAGE = 300
_MAX_TRACEBACK = MAX_OUTPUT // 4
# Colours, and what would make two episodes with the same seed differ.
_NOISE = re.compile(r"\x1b\[[\d;]*[A-Za-z]|(?<= at 0x)[0-9a-f]+|\r(?=\n)")
_ENDINGS = {
    Termination.TIMEOUT: "time",
    Termination.MEMORY_LIMIT: "memory",
    Termination.PROCESS_LIMIT: "processes",
    Termination.DISK_LIMIT: "disk space",
    Termination.OUTPUT_LIMIT: "output",
}


@dataclass
class Outcome:
    """What an action adds to the next observation."""

    feedback: str
    output: str = ""
    errors: list[str] = field(default_factory=list)
    test_results: list[RepositoryTestResult] = field(default_factory=list)
    exit_code: int | None = None
    hidden_test_fails: bool = False


def describe_command(run: RunResult, seconds: float) -> Outcome:
    output = clip(run.output, MAX_OUTPUT)
    if run.ending is Termination.EXITED:
        feedback = f"The command exited with {run.exit_code}" + ("." if output else ", and printed nothing.")
    else:
        feedback = f"The command was stopped at its limit of {_ENDINGS[run.ending]}."
        feedback += f" It has {seconds:g} s at most, and test may have longer." * (run.ending is Termination.TIMEOUT)
    if len(run.output) > MAX_OUTPUT:
        feedback += " The middle of its output is left out: to see it, send the output through grep, head or tail."
    return Outcome(feedback, output, exit_code=run.exit_code)


def describe_tests(run: TestRun, first: Sequence[str], *, in_full: bool = False) -> Outcome:
    """Sums up a run, and explains its first failures. The tests in `first` come first, and are listed if they pass."""
    known = [result for test in first if (result := find_result(test, run))]
    results = {result.id: result for result in [*known, *run.results.values()]}.values()
    failed = [result for result in results if has_failed(result)]
    passed = sum(map(has_passed, results))
    ran = passed + len(failed)
    summary = f"Ran {count(ran, 'test')}: {passed:,} passed and {len(failed):,} failed." if ran else "No test ran."
    errors = [clip(f"{error.path}:{error.line}: {error.message}", _MAX_MESSAGE) for error in run.load_errors]
    shown = [_make_result(result) for result in failed[:_MAX_FAILURES]]
    errors = [*errors[:_MAX_EXPLAINED], *(f"{result.test} failed: {result.message}" for result in shown)]
    if more := len(failed) - len(shown):
        errors.append(f"So did {more:,} more.")
    if len(failed) > _MAX_EXPLAINED:
        summary += f" The first {_MAX_EXPLAINED} failures are explained: for another, give it to test."
    explanations = [_explain(result, in_full) for result in failed[:_MAX_EXPLAINED]]
    output = "\n\n".join(explanations) or clip(run.output_tail if run.problem else "", _MAX_TRACEBACK)
    shown += [_make_result(result) for result in known if has_passed(result)][:_MAX_FAILURES]
    return Outcome(f"{run.problem}. {summary}" if run.problem else summary, output, errors, shown)


def list_failed(run: TestRun, tests: Collection[str]) -> list[str]:
    """Returns those of `tests` that the run shows to fail."""
    return [test for test in tests if has_failed(find_result(test, run))]


def clip(text: str, room: int) -> str:
    """Makes a program's output safe to show, and keeps its start and its end."""
    if len(text) > 8 * room:  # masking megabytes would be slow, and what a cut splits here is dropped below
        return _keep_ends(clean(text[: 4 * room]), clean(text[-4 * room :]), room, len(text))
    text = clean(text)
    return text if len(text) <= room else _keep_ends(text, text, room, len(text))


def clean(text: str) -> str:
    return printable(mask_secrets(_NOISE.sub("", text))).rstrip()


def _keep_ends(start: str, end: str, room: int, size: int) -> str:
    return f"{start[: room // 2]}\n[{size - room:,} characters are left out]\n{end[-room // 2 :]}"


def _make_result(result: TestResult) -> RepositoryTestResult:
    message = clean(result.message.strip().partition("\n")[0][: 4 * _MAX_MESSAGE])[:_MAX_MESSAGE]
    return RepositoryTestResult(test=one_line(result.id[:_MAX_MESSAGE]), passed=has_passed(result), message=message)


def _explain(result: TestResult, in_full: bool) -> str:
    text = (result.output or result.message) if in_full else summarize_failure(result)
    return f"{one_line(result.id[:_MAX_MESSAGE])}\n{clip(text, _MAX_TRACEBACK)}"
