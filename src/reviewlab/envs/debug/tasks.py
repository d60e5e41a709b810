"""Debugging tasks, and the split of each one's tests into visible and hidden."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from reviewlab.core.case import DebugTask, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.debug.exceptions import resolve_class
from reviewlab.envs.debug.models import TaskKind
from reviewlab.envs.debug.values import format_call, format_value, mark_unordered, values_equal
from reviewlab.evals.cases.partition import split_by_name
from reviewlab.sandbox.warm import CallLimits, CallOutcome, CallRequest, CallResult, ForkServers

MAX_VISIBLE = 3

# A task gets the first of these that leaves its own solution room to be several times slower and larger.
_LIMITS = (CallLimits(1, 256), CallLimits(10, 1024), CallLimits(60, 2048, result_mb=64))
_TIME_MARGIN, _MEMORY_MARGIN = 4, 2
_LIMIT_OUTCOMES = (CallOutcome.OUT_OF_TIME, CallOutcome.OUT_OF_MEMORY, CallOutcome.TOO_LARGE)
# One to show and one to hide. Each costs the whole time limit if the bug is an endless loop.
_STOPS_NEEDED = 2


def passes(call: CallResult, test: TaskTest) -> bool:
    if test.raises:
        return call.outcome is CallOutcome.RAISED and test.raises in call.classes
    return call.outcome is CallOutcome.RETURNED and values_equal(call.value, test.expected)


def all_pass(calls: Sequence[CallResult], tests: Sequence[TaskTest]) -> bool:
    return len(calls) == len(tests) and all(map(passes, calls, tests))


@dataclass(frozen=True)
class TestSplit:
    """A task with its visible tests and its resource limits. All its other tests are hidden."""

    task: DebugTask
    visible: tuple[TaskTest, ...]
    limits: CallLimits

    @classmethod
    def of(cls, task: DebugTask, servers: ForkServers) -> "TestSplit":
        """Chooses the split and the limits by running the task's solution and its buggy code."""
        tests, limits = run_solution(task, servers)
        task = replace(task, tests=tests)
        if not (failing := _find_failing(task, limits, servers)):
            cause = f"the buggy code of the task {task.id!r} passes all its tests"
            raise ReviewlabError(cause, "Add a test that it fails, or remove the task.")
        return cls(task, _choose_visible(task.tests, failing), limits)

    def run_visible(self, code: str, servers: ForkServers, *, variables: bool = False) -> list[CallResult]:
        """Runs the visible tests. The process gets no hidden arguments, so it cannot print them."""
        return servers.run(_make_request(code, self.task, self.visible, self.limits, variables))

    def is_passed_by(self, code: str, servers: ForkServers) -> bool:
        """Whether `code` passes every test. They run in a separate process, and only this bit leaves it."""
        tests = self.task.tests
        return all_pass(servers.run(_make_request(code, self.task, tests, self.limits)), tests)


def _make_request(
    code: str, task: DebugTask, tests: Sequence[TaskTest], limits: CallLimits, variables: bool = False
) -> CallRequest:
    return CallRequest(code, task.entry_point, [test.args for test in tests], limits, variables)


def run_solution(task: DebugTask, servers: ForkServers) -> tuple[tuple[TaskTest, ...], CallLimits]:
    """Returns the tests as the solution's results define them, and the limits that it needs. Raises if it fails."""
    for limits in _LIMITS:
        tight = CallLimits(limits.cpu_seconds / _TIME_MARGIN, limits.memory_mb // _MEMORY_MARGIN, limits.result_mb)
        calls = servers.run(_make_request(task.solution, task, task.tests, tight))
        if calls[-1].outcome not in _LIMIT_OUTCOMES:
            break
    tests = tuple(map(_resolve_test, task.tests, calls))
    for number, (call, test) in enumerate(zip(calls, tests, strict=True), 1):
        if not passes(call, test):
            cause = f"the solution of the task {task.id!r} fails its own test {number}: {_explain(task, call, test)}"
            raise ReviewlabError(cause, "Correct the solution or the test, or remove the task.")
    return tests, limits


def _resolve_test(test: TaskTest, call: CallResult) -> TaskTest:
    if test.raises:
        return TaskTest(test.args, raises=resolve_class(test.raises, call.classes))
    return TaskTest(test.args, mark_unordered(test.expected, call.value))


def _explain(task: DebugTask, call: CallResult, test: TaskTest) -> str:
    if call.outcome is CallOutcome.UNLOADABLE:
        return f"it does not load ({call.error})"
    what = {CallOutcome.RETURNED: f"returned {format_value(call.value)}", CallOutcome.RAISED: f"raised {call.error}"}
    happened = what.get(call.outcome, f"did not finish ({call.outcome.value.replace('_', ' ')})")
    wanted = f"raise {test.raises}" if test.raises else f"return {format_value(test.expected)}"
    return f"{format_call(task.entry_point, test.args)} {happened}, and should {wanted}"


def _find_failing(task: DebugTask, limits: CallLimits, servers: ForkServers) -> list[TaskTest]:
    """Returns tests that the buggy code fails. After one that ends the process, the rest get a new one."""
    failing, remaining = [], task.tests
    for _ in range(_STOPS_NEEDED):
        calls = servers.run(_make_request(task.buggy_code, task, remaining, limits))
        failing += [test for call, test in zip(calls, remaining, strict=False) if not passes(call, test)]
        remaining = remaining[len(calls) :]
    return failing


def _choose_visible(tests: Sequence[TaskTest], failing: list[TaskTest]) -> tuple[TaskTest, ...]:
    """Chooses visible tests such that hard-coding their answers fails.

    One test that the buggy code fails stays hidden, and so does one with another answer, which defeats a fallback on
    the buggy code or on a constant. The first failing test is shown.
    """
    distinct = {repr(test.args): test for test in tests}
    room = min(MAX_VISIBLE, len(distinct) // 2)
    hidden = distinct.pop(repr(failing[-1].args))
    symptom = repr(failing[0].args)
    others = [key for key, test in distinct.items() if key != symptom and not _have_same_answer(test, hidden)]
    if others and len(distinct) > 1:
        del distinct[others[-1]]
    chosen = sorted(distinct, key=lambda key: key != symptom)[:room]
    return tuple(test for key, test in distinct.items() if key in chosen)


def _have_same_answer(first: TaskTest, second: TaskTest) -> bool:
    return first.raises == second.raises and values_equal(first.expected, second.expected)


BUNDLED_FILE = Path(__file__).with_name("tasks.jsonl.gz")


class PreparedTask:
    """A task with its solution, its split and its cached test split. Agents never get one."""

    kind: ClassVar[TaskKind] = "function"

    def __init__(self, task: DebugTask) -> None:
        self.task = task
        self.id, self.label = task.id, task.entry_point
        # Tasks that share a solution give each other away, so they share a split.
        self.split = task.split or split_by_name(task.solution)
        self._test_split: TestSplit | None = None

    def split_tests(self, servers: ForkServers) -> TestSplit:
        """Splits the tests on first use, so that a file of thousands of tasks opens at once."""
        if self._test_split is None:
            self._test_split = TestSplit.of(self.task, servers)
        return self._test_split
