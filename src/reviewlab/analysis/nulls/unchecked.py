"""Finds the results that can be null and are used before any check."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from reviewlab.analysis.cfg.graph import Step, find_reachable
from reviewlab.analysis.cfg.nullness import find_result, list_result_paths, read_test
from reviewlab.analysis.cfg.paths import list_paths
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.nulls.results import NullResult, find_null_result
from reviewlab.analysis.nulls.uses import Use, list_approach, list_statement_calls, list_uses
from reviewlab.analysis.symbols.declarations import FunctionSymbol
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.project import ProjectSymbols
from reviewlab.analysis.syntax import nodes as n

_MAX_FILES = 8


class UncheckedUse(NamedTuple):
    """The first use of a call's result. `calls` are the statements that run after its error is seen, on the way."""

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
            calls = _follow_error(use, origin) if result.needs_error else []
            if calls is not None:
                done.add(call)
                yield UncheckedUse(use, file, call, result, calls)


def list_precedents(found: UncheckedUse, project: ProjectSymbols) -> Iterator[UncheckedUse]:
    """The unchecked uses, in a revision, of the same project function's result. Only a few files are read."""
    name, callee = found.call.name, found.file.callee(found.call)
    paths = project.layout.search(name, suffixes_like(found.file.path)) if isinstance(callee, FunctionSymbol) else None
    folder = posixpath.dirname(found.file.path)
    nearest = sorted(paths or (), key=lambda path: (path != found.file.path, posixpath.dirname(path) != folder))
    for file in filter(None, map(project.file, nearest[:_MAX_FILES])):
        for definition in file.document.list_definitions("function"):
            if f"{name}(" in definition.text and isinstance(function := definition.node, n.Function):
                others = find_unchecked_uses(function, file, lambda node: n.last_name(node) == name)
                yield from (one for one in others if file.callee(one.call).qualified_name == callee.qualified_name)


def _list_calls(use: Use) -> Iterator[tuple[n.Call, Step | None]]:
    """The calls whose result the operand may be, each with the step that stored it."""
    direct = find_result(use.operand)
    if isinstance(direct, n.Call):
        if use.steps and use.flow.nullness_of(direct) != "not-null":
            yield direct, None
        return
    for origin in use.origins if use.path in use.flow.result_paths else ():
        if isinstance(call := find_result(origin.value), n.Call):
            yield call, origin


def _follow_error(use: Use, origin: Step | None) -> list[n.Call] | None:
    """The calls between a failure and the use that it leads to. None if the use does not run after a failure."""
    flow = use.flow
    holder = origin.node.parent if origin else None
    if not origin or not isinstance(holder, n.Collection):
        return None
    error = n.dotted(holder.items[-1])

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
