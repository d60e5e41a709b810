"""Follows calls and values out of a changed function, to tell whether other code now does what it stopped doing."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.symbols.callers import find_callers
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by, index_by
from reviewlab.analysis.syntax.queries import find_own, is_await, is_overwritten, list_functions_around

if TYPE_CHECKING:
    from reviewlab.analysis.cfg.flow import Flow
    from reviewlab.analysis.symbols.file import FileSymbols
    from reviewlab.analysis.symbols.layout import Layout

_MAX_DEPTH = 3  # of calls
_MAX_CALLEES = 30
_MAX_TRACED = 60  # expressions, for one value


class Site(NamedTuple):
    """A node, with the file in which its names are looked up."""

    file: "FileSymbols"
    node: n.Node

    @property
    def flow(self) -> "Flow | None":
        from reviewlab.analysis.cfg.flow import analyse_flow

        functions = list_functions_around(self.node)
        return analyse_flow(functions[-1], self.file.document.language) if functions else None


def in_old(revision: Revision, node: n.Node) -> Site:
    return Site(revision.comparison.old.symbols, node)


def in_new(revision: Revision, node: n.Node) -> Site:
    return Site(revision.comparison.new.symbols, node)


def find_callee(site: Site) -> Site | None:
    """The project's function that a call runs."""
    target = site.file.target(site.node) if isinstance(site.node, n.Call) else None
    return Site(target.file, target.function) if target and target.function else None


def list_callees(site: Site, depth: int = _MAX_DEPTH) -> Iterator[Site]:
    """The project's functions that this code calls, directly or not, nearest first."""
    pending, seen = deque([(site, depth)]), {site.node}
    while pending:
        caller, left = pending.popleft()
        for call in caller.node.find(n.Call):
            if (callee := find_callee(Site(caller.file, call))) and callee.node not in seen:
                seen.add(callee.node)
                yield callee
                if len(seen) > _MAX_CALLEES:
                    return
                pending += [(callee, left - 1)] if left > 1 else []


def is_changed(revision: Revision, function: Site) -> bool:
    """Whether the change wrote or altered a function of the new project."""
    if function.file.path not in function.file.project.layout.changed:
        return False
    old = revision.comparison.old.symbols.project.file(function.file.path)
    return not old or function.node.text not in old.document.text


def list_wrappers(revision: Revision, node: n.Node) -> list[Site]:
    """The decorators, context managers and calls with a callback that the change put around a node."""
    wrappers: list[n.Node] = []
    for outer in node.ancestors():
        if isinstance(outer, n.With):
            wrappers += (item.value or item if isinstance(item, n.Assign) else item for item in outer.items)
        elif isinstance(outer, n.Function):
            wrappers += outer.decorators
            wrappers += filter(None, [outer.enclosing(n.Call)])
    heads = ((wrapper, wrapper.callee if isinstance(wrapper, n.Call) else wrapper) for wrapper in wrappers)
    return [in_new(revision, wrapper) for wrapper, head in heads if revision.is_gained(head)]


def find_definition(site: Site) -> Site | None:
    """The project's function that a name, a decorator or a call stands for."""
    from reviewlab.analysis.symbols.declarations import FunctionSymbol

    symbol = site.file.resolve_decorator(site.node)
    return Site(symbol.file, symbol.node) if isinstance(symbol, FunctionSymbol) and symbol.node else None


def list_callers(revision: Revision, *, in_tests: bool = False) -> list[Site]:
    """The calls of the function in the files that the change touches: in the program, or else in its tests."""
    return revision.shared(_list_changed_callers, in_tests)


def _list_changed_callers(revision: Revision, in_tests: bool) -> list[Site]:
    own, function = revision.comparison.new.symbols, revision.after
    cls = own.enclosing_class(function) if function.name and function.name == own.semantics.constructor else None
    name, tests = cls.name if cls else function.name, revision.comparison.change_index.tests
    paths = (path for path in own.project.layout.shared(_index_changed).get(name, ()) if (path in tests) == in_tests)
    files = filter(None, (own if path == own.path else own.project.file(path) for path in paths))
    return [Site(file, call) for file in files for call, _ in find_callers(file, function, own, name)]


def _index_changed(layout: "Layout") -> dict[str, list[str]]:
    return index_by(sorted(layout.changed), lambda path: set(re.findall(r"\w+", layout.read(path) or "")))


def list_arguments(revision: Revision, parameter: n.Parameter) -> list[Site]:
    """What the callers in the change pass for a parameter."""
    bound = ((site, _bind(site).get(parameter.name)) for site in list_callers(revision))
    return [Site(site.file, argument) for site, argument in bound if argument]


def _bind(site: Site) -> Mapping[str, n.Node]:
    if isinstance(site.node, n.Call) and (target := site.file.target(site.node)):
        return target.bind(site.node).by_parameter
    return {}


def list_origins(site: Site, looks_into: Callable[[n.Call], n.Node | None] = lambda call: call) -> list[Site]:
    """Where a value comes from, through variables, branches and the results of the project's functions.

    `looks_into` gives the call itself to have its callee read, an operand to go on from there, or None to stop.
    """
    origins, pending, seen = [], [site], {site.node}
    arguments: dict[n.Node, Site] = {}
    while pending:
        current = pending.pop()
        earlier = _step_back(current, looks_into, arguments) if len(seen) < _MAX_TRACED else []
        origins += [] if earlier else [current]
        pending += (source for source in earlier if source.node not in seen)
        seen.update(source.node for source in earlier)
    return origins


def _step_back(site: Site, looks_into: Callable[[n.Call], n.Node | None], arguments: dict[n.Node, Site]) -> list[Site]:
    file, node = site
    if node in arguments:
        return [arguments[node]]
    if isinstance(node, n.Call) and (inner := looks_into(node)):
        if inner is not node:
            return [Site(file, inner)]
        if not (callee := find_callee(site)) or node.is_new or not isinstance(callee.node, n.Function):
            return []
        bound = _bind(site)
        arguments |= {one: Site(file, bound[one.name]) for one in callee.node.parameters if one.name in bound}
        jumps = find_own(callee.node, n.Jump)
        return [Site(callee.file, jump.value) for jump in jumps if jump.kind == "return" and jump.value]
    if isinstance(node, n.Name | n.Attribute):
        return _list_assigned(site)
    if isinstance(node, n.Conditional):
        return [Site(file, node.then), Site(file, node.otherwise)]
    is_choice = isinstance(node, n.Operation) and node.op in ("or", "??")
    is_the_same = isinstance(node, n.Cast) or is_await(node)
    return [Site(file, child) for child in node.children] if is_choice or is_the_same else []


def _list_assigned(site: Site) -> list[Site]:
    """The values of a variable here. Where the code shows none, what binds it stands in: a parameter or an iterable."""
    from reviewlab.analysis.symbols.declarations import Variable

    values = []
    for step in flow.definitions_of(site.node) if (flow := site.flow) else ():
        loop = step.node.enclosing(n.Loop)
        iterable = loop.iterable if loop and loop.target and step.node in loop.target.walk() else None
        values.append(Site(site.file, step.value or iterable or step.node))
    if not values and isinstance(symbol := site.file.resolve(site.node), Variable) and symbol.value:
        return [Site(symbol.file, symbol.value)]
    return [value for value in values if value.node is not site.node]


def list_uses(site: Site) -> list[Site]:
    """Where a value is read: the expression itself or, if it is put in a variable or is a parameter, its reads."""
    node, parent = site.node, site.node.parent
    binder = parent.target if isinstance(parent, n.Assign) and parent.value is node else node
    name = binder.name if isinstance(binder, n.Parameter) else n.dotted(binder) if binder is not node else ""
    if not name or "." in name or not (flow := site.flow):
        return [site]
    by_name: dict[str, list[n.Name]]
    by_name = site.file.project.answer((flow.function, "reads"), lambda: _index_reads(flow.function), {})
    reads = by_name.get(name, ())
    return [Site(site.file, read) for read in reads if any(step.node is binder for step in flow.definitions_of(read))]


def _index_reads(function: n.Function) -> dict[str, list[n.Name]]:
    reads = (name for name in function.find(n.Name) if not is_overwritten(name))
    return group_by(reads, lambda name: name.id)


def find_receiver(site: Site) -> Site | None:
    """The parameter of the project's function to which an argument is passed."""
    argument = site.node.parent if isinstance(site.node.parent, n.Keyword) else site.node
    if not argument.parent or not (callee := find_callee(call := Site(site.file, argument.parent))):
        return None
    bound = _bind(call)
    receiving = (
        one for one in callee.node.children if isinstance(one, n.Parameter) and bound.get(one.name) is site.node
    )
    return next((Site(callee.file, parameter) for parameter in receiving), None)


def is_passed_to(site: Site, accepts: Callable[[n.Node], object], depth: int = _MAX_DEPTH) -> bool:
    """Whether an argument reaches a use that `accepts` it, in the callee or in one that is handed it from there."""
    parameter = find_receiver(site) if depth else None
    uses = list_uses(parameter) if parameter else []
    return any(accepts(use.node) or is_passed_to(use, accepts, depth - 1) for use in uses)


def list_new_tests(revision: Revision, node: n.Node, paths: Iterable[str]) -> list[n.Node]:
    """The tests of these access paths that the change added, and that every path to a new node passes."""
    from reviewlab.analysis.cfg.paths import list_paths

    def is_new(test: n.Node) -> bool:
        return revision.is_gained(test.parent if isinstance(test.parent, n.Unary) else test)

    flow, wanted = in_new(revision, node).flow, set(paths) - {"self"}
    tests = (test.node for test in (flow.tests_at(node) if flow else ()) if test.kind == "truth")
    return [test for test in tests if is_new(test) and not wanted.isdisjoint(list_paths(test))]
