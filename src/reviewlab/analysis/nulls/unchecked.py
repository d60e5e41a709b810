"""Finds the results that can be null and are used before any check."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from reviewlab.analysis.cfg.graph import Step, find_reachable
from reviewlab.analysis.cfg.nullness import find_result, list_result_paths, read_test
from reviewlab.analysis.cfg.paths import list_paths
from reviewlab.analysis.languages.nulls import may_fail_on_input, nulls_of
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.nulls.results import NullResult, find_null_result, is_nullable_entry
from reviewlab.analysis.nulls.uses import Use, list_approach, list_branch_steps, list_statement_calls, list_uses
from reviewlab.analysis.symbols.declarations import FunctionSymbol
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.project import ProjectSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.patterns import NOTHING

_MAX_FILES = 8
_MAX_FIELD_LINES = 5  # further on, other state may tell whether a field is set


class UncheckedUse(NamedTuple):
    """The first use of a call's result. `calls` are the statements that run on the way, once a failure is seen."""

    use: Use
    file: FileSymbols
    call: n.Call
    result: NullResult
    calls: list[n.Call]
    is_certain: bool = False


def find_unchecked_uses(
    function: n.Function, file: FileSymbols, is_wanted: Callable[[n.Node], bool]
) -> Iterator[UncheckedUse]:
    """One use for each call. Resolving a call may open other files, so the call or its use must be `is_wanted`."""
    done = set()
    list_wanted = cache(lambda flow: list_result_paths(flow.graph, is_wanted))
    for use in list_uses(function, file.document.language):
        direct = find_result(use.operand)
        if not (is_wanted(use.operand) or (direct and is_wanted(direct)) or use.path in list_wanted(use.flow)):
            continue
        for call, origin in _list_calls(use):
            if call in done or not (is_wanted(call) or is_wanted(use.operand)):
                continue
            result = find_null_result(call, file, origin.position if origin else None)
            if not result:
                done.add(call)
                continue
            calls = _follow_error(use, origin, result) if result.needs_error else _follow_tests(use)
            if calls is not None:
                done.add(call)
                yield UncheckedUse(use, file, call, result, calls)


def find_unchecked_entries(function: n.Function, file: FileSymbols) -> Iterator[tuple[Use, n.Index]]:
    """The uses of a map's entry, by the caller's key, where a missing one is null and nothing asks whether it is."""
    entries = group_by(function.find(n.Index), lambda entry: entry.key)
    language = file.document.language
    for use in list_uses(function, language) if entries and nulls_of(language).nullable_map is not NOTHING else ():
        stores = use.flow.definitions_of(use.operand) if use.path in use.flow.private else []
        entry = stores[0].value if len(stores) == 1 and stores[0].position is None else use.operand
        if not isinstance(entry, n.Index) or len(entries.get(entry.key, ())) != 1 or use.is_method_call:
            continue
        is_input = n.dotted(entry.index) in function.parameter_names and use.flow.nullness_of(use.operand) == "unknown"
        if is_input and is_nullable_entry(entry, file):
            yield use, entry


def list_precedents(found: UncheckedUse, project: ProjectSymbols) -> Iterator[UncheckedUse]:
    """The other unchecked uses, in a revision, of the same function's result. Only a few files are read.

    For a library's function, they are those in the same file that are written alike.
    """
    name, callee = found.call.name, found.file.callee(found.call)
    is_own = isinstance(callee, FunctionSymbol)
    paths = project.layout.search(name, suffixes_like(found.file.path)) if is_own else None

    def is_alike(other: UncheckedUse) -> bool:
        if (other.file.path, other.call.offset) == (found.file.path, found.call.offset):
            return False
        if is_own:
            return other.file.callee(other.call).qualified_name == callee.qualified_name
        return other.call.callee.key == found.call.callee.key

    folder = posixpath.dirname(home := found.file.path)
    nearest = sorted(paths or [home], key=lambda path: (path != home, posixpath.dirname(path) != folder))
    for file in filter(None, map(project.file, nearest[:_MAX_FILES])):
        for definition in file.document.list_definitions("function"):
            if f"{name}(" in definition.text and isinstance(function := definition.node, n.Function):
                others = find_unchecked_uses(function, file, lambda node: n.last_name(node) == name)
                yield from filter(is_alike, others)


def _list_calls(use: Use) -> Iterator[tuple[n.Call, Step | None]]:
    """The calls whose result the operand may be, each with the step that stored it."""
    direct = find_result(use.operand)
    if isinstance(direct, n.Call):
        if use.steps and use.flow.nullness_of(direct) != "not-null":
            yield direct, None
        return
    for origin in use.origins if use.path in use.flow.result_paths else ():
        is_kept = use.path in use.flow.private or use.operand.line - origin.node.line <= _MAX_FIELD_LINES
        if is_kept and isinstance(call := find_result(origin.value), n.Call) and use.flow.dominates(call, use.operand):
            yield call, origin


def _follow_tests(use: Use) -> list[n.Call]:
    """The calls that run, on the way to a use, once a test has found its value to be false."""
    tests = {origin.test for origin in use.origins if origin.test}
    approach = list_approach(use) if tests else []
    steps = [step for step in approach if not tests.isdisjoint(use.flow.tests_at(step.node))]
    return list_statement_calls(steps + [step for one in use.origins for step in list_branch_steps(one, approach)])


def _follow_error(use: Use, origin: Step | None, result: NullResult) -> list[n.Call] | None:
    """The calls between a failure and the use that it leads to. None if the use does not run after a failure."""
    flow = use.flow
    holder = origin.node.parent if origin else None
    if not origin or not isinstance(holder, n.Collection):
        return None
    error = n.dotted(holder.items[-1])
    if error == "_":
        return [] if isinstance(origin.value, n.Call) and may_fail_on_input(origin.value) else None
    if result.is_flagged:
        return None

    def is_tested(step: Step) -> bool:
        if not step.test or error not in list_paths(step.test.subject):
            return False
        return any(bound.value is origin.value for bound in flow.definitions_of(step.node, error))

    approach = list_approach(use)
    for step in filter(is_tested, approach):
        known = read_test(step.test, flow.control) if step.test else None
        if known and known[1] == "not-null" and n.dotted(known[0]) == error:
            failing = [later for later in approach if step.test in flow.tests_at(later.node)]
            return list_statement_calls(failing)
    # The use may also come before the test.
    reads_error = (step.kind == "evaluate" and n.dotted(step.node) == error for step in approach)
    if origin in approach and sum(reads_error) <= 1:  # once as the target
        after = find_reachable(use.steps, lambda step: step.path == error, exceptional=False)
        return [] if any(map(is_tested, after)) else None
    return None
