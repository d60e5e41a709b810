"""Generating debugging tasks: mutate a working program, run each mutant, and keep a sample of those that fail."""

import ast
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from reviewlab.analysis.mutation import runtime_errors
from reviewlab.analysis.mutation.mutations import find_mutations
from reviewlab.analysis.mutation.source import PythonSource
from reviewlab.core.case import DebugTask, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.debug.tasks import passes
from reviewlab.sandbox.warm import CallOutcome, CallRequest, CallResult, shared_servers


@dataclass(frozen=True)
class Program:
    """A working program to mutate. `name` is its entry point, and `calls` has each test's arguments."""

    name: str
    split: str
    description: str
    code: str
    calls: list[list[Any]]


def read_programs() -> list[Program]:
    programs = []
    for path in sorted(Path(__file__).with_name("sources").glob("*.toml")):
        for name, table in tomllib.loads(path.read_text(encoding="utf-8")).items():
            calls = [ast.literal_eval(f"[{line}]") for line in table["calls"].splitlines()]
            programs.append(Program(name, table["split"], " ".join(table["description"].split()), table["code"], calls))
    return programs


_MAX_PER_PROGRAM = 14
_MIN_FAILURES = 2  # one to show and one to hide
_ID_LENGTH = 8

_KINDS_BY_ERROR = {"IndexError": "index", "KeyError": "key", "RecursionError": "recursion", "TypeError": "type"}
_WRONG_COUNT = re.compile(r"TypeError: .*(missing \d+ required|(takes|expected) .*argument)")
_HANDLER_FAULTS = (runtime_errors.handler_dropped.__name__, runtime_errors.wrong_exception_caught.__name__)


def make_tasks(program: Program) -> list[DebugTask]:
    def run(code: str) -> list[CallResult]:
        return shared_servers().run(CallRequest(code, program.name, program.calls))

    calls = run(program.code)
    if failure := next((call for call in calls if call.outcome is not CallOutcome.RETURNED), None):
        why = failure.error or failure.outcome
        raise ReviewlabError(f"the program {program.name} fails at line {failure.line}: {why}")
    tests = tuple(TaskTest(args, call.value) for args, call in zip(program.calls, calls, strict=True))
    by_kind: dict[str, list[DebugTask]] = {}
    for digest, operator, code in sorted(_make_mutants(program)):
        calls = run(code)
        failures = [call for call, test in zip(calls, tests, strict=False) if not passes(call, test)]
        if len(calls) == len(tests) and len(failures) >= _MIN_FAILURES and (kind := _classify_bug(operator, failures)):
            name, description = program.name, program.description
            task = DebugTask(f"{name}-{digest}", name, code, program.code, tests, description, program.split, kind)
            by_kind.setdefault(kind, []).append(task)
    interleaved = filter(None, chain.from_iterable(zip_longest(*(by_kind[kind] for kind in sorted(by_kind)))))
    return sorted(islice(interleaved, _MAX_PER_PROGRAM), key=lambda task: task.id)


def _make_mutants(program: Program) -> Iterator[tuple[str, str, str]]:
    """Yields each distinct mutant as its digest, its mutation operator and its code."""
    code, source = program.code, PythonSource(program.code)
    mutations = find_mutations("program.py", code, range(1, code.count("\n") + 1))
    operators = {mutation.apply_to(code): mutation.operator for mutation in mutations}
    for fault in runtime_errors.RUNTIME_OPERATORS:
        operators |= {broken: fault.__name__ for node in source.nodes() for broken in fault(node, source)}
    operators.pop(code, None)
    return ((sha256(mutant.encode()).hexdigest()[:_ID_LENGTH], name, mutant) for mutant, name in operators.items())


def _classify_bug(operator: str, failures: list[CallResult]) -> str | None:
    """Classifies a bug by its first failing test. Returns None if it is of none of the seven kinds."""
    if any(call.outcome.ends_run for call in failures):  # An endless loop would hold up training at every step.
        return None
    if (first := failures[0]).outcome is CallOutcome.RETURNED:
        return "logic"
    if operator in _HANDLER_FAULTS:
        return "exception_handling"
    if _WRONG_COUNT.match(first.error):
        return "argument_count"
    unguarded = "exception_handling" if operator == runtime_errors.guard_dropped.__name__ else None
    return _KINDS_BY_ERROR.get(first.error.partition(":")[0], unguarded)
