"""What an agent is told of a run of the visible tests. All of it comes from those tests and the agent's own code."""

from collections.abc import Iterator, Sequence
from typing import Any

from reviewlab.core.case import TaskTest
from reviewlab.core.text import count, printable, split_lines
from reviewlab.envs.debug.models import VisibleResult
from reviewlab.envs.debug.test_split import TestSplit, passes
from reviewlab.envs.debug.values import same, shown, without_addresses
from reviewlab.sandbox.warm import CallOutcome, CallResult

_ENDINGS = {
    CallOutcome.EXITED: "the program exited before it returned",
    CallOutcome.CRASHED: "the interpreter crashed",
    CallOutcome.OUT_OF_TIME: "timed out (the limit is {0.cpu_seconds:g} s of CPU, {0.wall_seconds:g} s in all)",
    CallOutcome.OUT_OF_MEMORY: "ran out of memory (the limit is {0.memory_mb} MB)",
    CallOutcome.TOO_LARGE: "the result is too large (the limit is {0.result_mb} MB)",
    CallOutcome.GARBLED: "the program wrote over its own result",
}
_MAX_LINE = 200


def expected_output(exam: TestSplit) -> str:
    name = exam.task.entry_point
    lines = [f"{name}({', '.join(map(repr, test.args))}) == {test.expected!r}" for test in exam.visible]
    return "\n".join(lines) or "This task's only test is hidden."


class TestFeedback:
    """One run of the visible tests."""

    def __init__(self, exam: TestSplit, code: str, calls: Sequence[CallResult]) -> None:
        self._exam, self._code = exam, code
        runs = list(zip(calls, exam.visible, strict=False))
        self.results = [self._result(call, test) for call, test in runs]
        self._failures = [(*run, each) for run, each in zip(runs, self.results, strict=True) if not each.passed]
        self.errors = [self._error(test, result) for _, test, result in self._failures]

    @property
    def summary(self) -> str:
        if not self._exam.visible:
            return "There is no visible test."
        passed = sum(each.passed for each in self.results)
        return f"Passed {passed} of {count(len(self._exam.visible), 'visible test')}."

    @property
    def analysis(self) -> str:
        if not self._failures:
            return f"{self.summary} Look in the description for a case that they leave out."
        return "\n".join([self.summary, *(line for each in self._failures for line in self._explained(*each))])

    def _result(self, call: CallResult, test: TaskTest) -> VisibleResult:
        has_value = call.outcome is CallOutcome.RETURNED
        error = ": ".join(filter(None, [_ENDINGS.get(call.outcome, "").format(self._exam.limits), call.error]))
        return VisibleResult(
            passed=passes(call, test),
            outcome=call.outcome,
            actual=shown(call.value) if has_value else None,
            error=None if has_value else _clean(error),
            line=call.line,
            output=_clean(call.output),
        )

    def _error(self, test: TaskTest, result: VisibleResult) -> str:
        where = f" at line {result.line}" if result.line else ""
        if result.outcome is CallOutcome.UNLOADABLE:
            return f"The code does not load{where}: {result.error}"
        call = f"{self._exam.task.entry_point}({', '.join(map(shown, test.args))})"
        if result.outcome is CallOutcome.RETURNED:
            return f"{call} returned {result.actual}, not {shown(test.expected)}"
        return f"{call} failed{where}: {result.error}"

    def _explained(self, call: CallResult, test: TaskTest, result: VisibleResult) -> Iterator[str]:
        yield self._error(test, result)
        lines = split_lines(self._code)
        if call.line and call.line <= len(lines):
            yield f"  line {call.line}: {printable(lines[call.line - 1].strip()[:_MAX_LINE])}"
        if call.variables:
            yield _clean(f"  where {', '.join(f'{name} = {value}' for name, value in call.variables.items())}")
        if call.outcome is CallOutcome.RETURNED and (difference := _difference(call.value, test.expected, "result")):
            yield f"  {difference}"


def _difference(actual: Any, expected: Any, path: str) -> str | None:
    """The first place inside a list or dictionary where the two part."""
    if isinstance(actual, list) and isinstance(expected, list):
        if len(actual) != len(expected):
            return f"{path} has {count(len(actual), 'item')}, not {len(expected)}"
        keys: list[Any] = list(range(len(expected)))
    elif isinstance(actual, dict) and isinstance(expected, dict):
        if odd := sorted(actual.keys() ^ expected.keys(), key=str):
            return f"{path} {'lacks' if odd[0] in expected else 'should not have'} the key {shown(odd[0])}"
        keys = list(expected)
    else:
        return None
    key = next(key for key in keys if not same(actual[key], expected[key]))
    inner = f"{path}[{shown(key)}]"
    return (
        _difference(actual[key], expected[key], inner) or f"{inner} is {shown(actual[key])}, not {shown(expected[key])}"
    )


def _clean(text: str) -> str:
    return printable(without_addresses(text))
