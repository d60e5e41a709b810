"""From a program to its tasks: break it in every known way, run each, and keep a spread of those that fail."""

import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import chain, islice, zip_longest

from reviewlab.cases.twins.mutations import mutations_of
from reviewlab.core.case import DebugTask, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.debug.exam import passes
from reviewlab.envs.debug.making import faults
from reviewlab.envs.debug.making.programs import Program
from reviewlab.sandbox.warm import Call, Outcome, Request, shared_servers

_MOST_PER_PROGRAM = 14
_FEWEST_FAILURES = 2  # one to show and one to hide
_ID_LENGTH = 8

_KINDS_BY_ERROR = {"IndexError": "index", "KeyError": "key", "RecursionError": "recursion", "TypeError": "type"}
_WRONG_COUNT = re.compile(r"TypeError: .*(missing \d+ required|(takes|expected) .*argument)")
_HANDLER_FAULTS = (faults.handler_dropped.__name__, faults.wrong_exception_caught.__name__)


def make_tasks(program: Program) -> list[DebugTask]:
    tests = _tests(program)
    by_kind: dict[str, list[DebugTask]] = {}
    for digest, operator, code in sorted(_broken(program)):
        calls = _run(program, code)
        failures = [call for call, test in zip(calls, tests, strict=False) if not passes(call, test)]
        if len(calls) == len(tests) and len(failures) >= _FEWEST_FAILURES and (kind := _kind(operator, failures)):
            name, description = program.name, program.description
            task = DebugTask(f"{name}-{digest}", name, code, program.code, tests, description, program.split, kind)
            by_kind.setdefault(kind, []).append(task)
    in_turn = filter(None, chain.from_iterable(zip_longest(*(by_kind[kind] for kind in sorted(by_kind)))))
    return sorted(islice(in_turn, _MOST_PER_PROGRAM), key=lambda task: task.id)


def _tests(program: Program) -> tuple[TaskTest, ...]:
    calls = _run(program, program.code)
    if failure := next((call for call in calls if call.outcome is not Outcome.RETURNED), None):
        raise ReviewlabError(
            f"the program {program.name} fails at line {failure.line}: {failure.error or failure.outcome}"
        )
    return tuple(TaskTest(args, call.value) for args, call in zip(program.calls, calls, strict=True))


def _run(program: Program, code: str) -> list[Call]:
    return shared_servers().run(Request(code, program.name, program.calls))


def _broken(program: Program) -> Iterator[tuple[str, str, str]]:
    """Each version once, with the operator that made it and a name that says nothing of either."""
    code, source = program.code, faults.Source(program.code)
    mutations = mutations_of("program.py", code, range(1, code.count("\n") + 1))
    operators = {each.applied_to(code): each.operator for each in mutations}
    for fault in faults.FAULTS:
        operators |= {broken: fault.__name__ for node in source.nodes() for broken in fault(node, source)}
    operators.pop(code, None)
    return ((sha256(each.encode()).hexdigest()[:_ID_LENGTH], name, each) for each, name in operators.items())


def _kind(operator: str, failures: list[Call]) -> str | None:
    """Goes by what the first failing test shows. None for a bug of none of the seven kinds."""
    if any(call.outcome.ends_run for call in failures):  # An endless loop would hold up training at every step.
        return None
    if (first := failures[0]).outcome is Outcome.RETURNED:
        return "logic"
    if operator in _HANDLER_FAULTS:
        return "exception_handling"
    if _WRONG_COUNT.match(first.error):
        return "argument_count"
    unguarded = "exception_handling" if operator == faults.guard_dropped.__name__ else None
    return _KINDS_BY_ERROR.get(first.error.partition(":")[0], unguarded)
