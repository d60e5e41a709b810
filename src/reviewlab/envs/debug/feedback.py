"""Feedback on a run of the visible tests. It draws only on those tests and the agent's own code."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from reviewlab.core.case import TaskTest
from reviewlab.core.text import count, printable, split_lines
from reviewlab.envs.debug.exceptions import format_class, has_namesake
from reviewlab.envs.debug.models import VisibleResult
from reviewlab.envs.debug.tasks import TestSplit, passes
from reviewlab.envs.debug.values import format_call, format_value, values_equal
from reviewlab.sandbox.warm import CallOutcome, CallResult

_OUTCOME_MESSAGES = {
    CallOutcome.EXITED: "the program exited before it returned",
    CallOutcome.CRASHED: "the interpreter crashed",
    CallOutcome.OUT_OF_TIME: "timed out (the limit is {0.cpu_seconds:g} s of CPU, {0.wall_seconds:g} s in all)",
    CallOutcome.OUT_OF_MEMORY: "ran out of memory (the limit is {0.memory_mb} MB)",
    CallOutcome.TOO_LARGE: "the result is too large (the limit is {0.result_mb} MB)",
    CallOutcome.GARBLED: "the program wrote over its own result",
}
_MAX_LINE = 200
_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-f]+|(?<=\.\.\.)(?:0?x)?[0-9a-f]{6,}(?=>)")


def format_tests(test_split: TestSplit) -> str:
    name = test_split.task.entry_point
    lines = [f"{name}({', '.join(map(repr, test.args))}) {_format_answer(test)}" for test in test_split.visible]
    return "\n".join(lines) or "This task's only test is hidden."


def _format_answer(test: TaskTest) -> str:
    return f"raises {format_class(test.raises)}" if test.raises else f"== {test.expected!r}"


class TestFeedback:
    """The results of one run of the visible tests, with their explanations."""

    def __init__(self, test_split: TestSplit, code: str, calls: Sequence[CallResult]) -> None:
        self._test_split, self._code, self.calls = test_split, code, calls
        runs = list(zip(calls, test_split.visible, strict=False))
        self.results = [self._make_result(call, test) for call, test in runs]
        self._failures = [(*run, result) for run, result in zip(runs, self.results, strict=True) if not result.passed]
        self.errors = [self._describe_failure(*failure) for failure in self._failures]

    @property
    def summary(self) -> str:
        if not self._test_split.visible:
            return "There is no visible test."
        passed = sum(result.passed for result in self.results)
        return f"Passed {passed} of {count(len(self._test_split.visible), 'visible test')}."

    @property
    def analysis(self) -> str:
        if not self._failures:
            return f"{self.summary} Look in the description for a case that they leave out."
        return "\n".join([self.summary, *(line for failure in self._failures for line in self._explain(*failure))])

    def _make_result(self, call: CallResult, test: TaskTest) -> VisibleResult:
        has_value = call.outcome is CallOutcome.RETURNED
        message = _OUTCOME_MESSAGES.get(call.outcome, "").format(self._test_split.limits)
        error = ": ".join(filter(None, [message, call.error]))
        return VisibleResult(
            passed=passes(call, test),
            outcome=call.outcome,
            actual=format_value(call.value) if has_value else None,
            error=None if has_value else _clean(error),
            line=call.line,
            output=_clean(call.output),
        )

    def _describe_failure(self, call: CallResult, test: TaskTest, result: VisibleResult) -> str:
        where = f" at line {result.line}" if result.line else ""
        if result.outcome is CallOutcome.UNLOADABLE:
            return f"The code does not load{where}: {result.error}"
        text = format_call(self._test_split.task.entry_point, test.args)
        happened = f"failed{where}: {result.error}" if result.actual is None else f"returned {result.actual}"
        if test.raises:
            namesake = " (this is another class of that name)" * has_namesake(call.classes, test.raises)
            return f"{text} should raise {format_class(test.raises)}, but {happened}{namesake}"
        return f"{text} {happened}" + ("" if result.actual is None else f", not {format_value(test.expected)}")

    def _explain(self, call: CallResult, test: TaskTest, result: VisibleResult) -> Iterator[str]:
        yield self._describe_failure(call, test, result)
        lines = split_lines(self._code)
        if call.line and call.line <= len(lines):
            yield f"  line {call.line}: {printable(lines[call.line - 1].strip()[:_MAX_LINE])}"
        if call.variables:
            yield _clean(f"  where {', '.join(f'{name} = {value}' for name, value in call.variables.items())}")
        has_value = call.outcome is CallOutcome.RETURNED
        if has_value and (difference := _describe_difference(call.value, test.expected, "result")):
            yield f"  {difference}"


def _describe_difference(actual: Any, expected: Any, path: str) -> str | None:
    """Describes the first difference inside two lists or dictionaries."""
    if isinstance(actual, list) and isinstance(expected, list):
        if len(actual) != len(expected):
            return f"{path} has {count(len(actual), 'item')}, not {len(expected)}"
        keys: list[Any] = list(range(len(expected)))
    elif isinstance(actual, dict) and isinstance(expected, dict):
        if odd := sorted(actual.keys() ^ expected.keys(), key=str):
            return f"{path} {'lacks' if odd[0] in expected else 'should not have'} the key {format_value(odd[0])}"
        keys = list(expected)
    else:
        return None
    key = next(key for key in keys if not values_equal(actual[key], expected[key]))
    inner = f"{path}[{format_value(key)}]"
    deeper = _describe_difference(actual[key], expected[key], inner)
    return deeper or f"{inner} is {format_value(actual[key])}, not {format_value(expected[key])}"


def _clean(text: str) -> str:
    """Removes memory addresses too, which would make two episodes with the same seed differ."""
    return printable(_ADDRESS.sub("", text))
