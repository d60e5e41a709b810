"""Finds the paths on which a function leaves without releasing a resource or a lock that it still owns.

Only a `raise` counts as an exceptional exit. Nearly any call can fail, and few authors want to hear of each.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewlab.analysis.cfg.flow import Flow, analyse_flow
from reviewlab.analysis.cfg.graph import Step, Test, find_reachable
from reviewlab.analysis.cfg.nullness import find_result, read_test
from reviewlab.analysis.cfg.paths import access_path, list_paths
from reviewlab.analysis.languages.resources import Resources, opens, resources_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.queries import find_user, is_await, is_deferred

_MAX_ACQUISITIONS = 16  # under one name, since each looks at all its mentions


class Leak(NamedTuple):
    """A resource or lock that is still held at `exit`. With no `exit`, nothing in the function releases it."""

    function: n.Function
    acquisition: n.Call
    name: str
    exit: n.Node | None
    is_lock: bool = False


def find_leaks(function: n.Function, language: Language) -> Iterator[Leak]:
    """The leaks of a function and of those nested in it, one for each acquisition."""
    for inner in function.find(n.Function):
        yield from _find_own_leaks(analyse_flow(inner, language), resources_of(language))


def _find_own_leaks(flow: Flow, resources: Resources) -> Iterator[Leak]:
    locks = [(step, call) for step in flow.graph.steps if (call := _read_lock(step, resources))]
    opened = [
        (step, call) for step in flow.graph.steps if step.value and (call := _read_opening(step, flow, resources))
    ]
    if not locks and not opened:
        return
    expressions = (node for node in flow.function.body.walk() if isinstance(node, n.Name | n.Attribute | n.Call))
    mentions = group_by(expressions, access_path)
    for name, group in group_by(locks + opened, lambda one: one[0].path or access_path(one[1].receiver)).items():
        for step, call in group[:_MAX_ACQUISITIONS] if name else ():
            holding = _Holding(flow, resources, step, mentions.get(name, []))
            leak = holding.find_open_resource(call) if step.path else holding.find_held_lock(call, name)
            if leak and step in flow.reachable:
                yield leak


def _read_lock(step: Step, resources: Resources) -> n.Call | None:
    """The call by which a step takes a lock, if it cannot fail to."""
    call, holder = step.node, step.node.parent
    if step.kind != "evaluate" or not isinstance(call, n.Call) or not resources.locks.fullmatch(call.name):
        return None
    holder = holder.parent if is_await(holder) else holder
    return call if isinstance(holder, n.Block) and not call.args and not call.keywords else None


def _read_opening(step: Step, flow: Flow, resources: Resources) -> n.Call | None:
    """The call whose resource a step stores in a local variable, and nowhere else."""
    if step.position or isinstance(step.value, n.Assign) or not isinstance(call := find_result(step.value), n.Call):
        return None
    assign = step.node.enclosing(n.Assign)
    if not assign or not isinstance(assign.parent, n.Block) or assign.type in resources.self_closing_declarations:
        return None
    return call if opens(call, resources, assign.type) and step.path in flow.private and step.path != "_" else None


class _Holding:
    """What becomes of the thing that the step `start` acquires. `mentions` are the expressions that name it."""

    def __init__(self, flow: Flow, resources: Resources, start: Step, mentions: Sequence[n.Node]) -> None:
        self.flow = flow
        self.resources = resources
        self.start = start
        self.mentions = mentions
        self.conditions = {(test.node.key, test.outcome) for test in flow.tests_at(start.node)}

    def find_held_lock(self, call: n.Call, name: str) -> Leak | None:
        members = [mention.parent for mention in self.mentions if isinstance(mention.parent, n.Attribute)]
        releases: list[n.Node] = [member for member in members if self.resources.unlocks.fullmatch(member.name)]
        first = next((member for member in members if self.resources.locks.fullmatch(member.name)), call)
        # Releasing first shows that the caller holds the lock, and expects to get it back.
        if not releases or releases[0].offset < first.offset:
            return None
        if any(release.offset < call.offset and self._is_postponed(release) for release in releases):
            return None
        exits = self._list_exits(releases)
        # A function may mean to return with the lock, but not from above its last release.
        early = [exit_ for exit_ in exits if exit_.offset < releases[-1].offset]
        return Leak(self.flow.function, call, name, early[0], is_lock=True) if early else None

    def _is_postponed(self, node: n.Node) -> bool:
        """Whether the node is in a closure or a deferred call."""
        return node not in self.flow.graph.by_node or is_deferred(node)

    def find_open_resource(self, call: n.Call) -> Leak | None:
        if any(mention not in self.flow.graph.by_node for mention in self.mentions):
            return None  # a closure may close it at any time
        roles = group_by(self.mentions, self._classify)
        releases = roles.get("release", [])
        # A function that closes the resource later has only lent it.
        last = releases[-1].offset if releases else 0
        given = [node for node in roles.get("argument", []) if node.offset > last or not self._precedes(node, releases)]
        ends = [*releases, *given, *roles.get("escape", [])]
        if not releases:
            members = {mention.parent.name for mention in self.mentions if isinstance(mention.parent, n.Attribute)}
            is_drained = self.resources.exhausting_call in members
            is_leaked = not ends and self.flow.graph.exit in (self._explore([]) if is_drained else self.flow.reachable)
            return Leak(self.flow.function, call, self.start.path, None) if is_leaked else None
        exits = self._list_exits(ends)
        return Leak(self.flow.function, call, self.start.path, exits[0]) if exits else None

    def _precedes(self, node: n.Node, releases: list[n.Node]) -> bool:
        starts = self.flow.steps_of(node)
        reached = find_reachable(starts, lambda step: step.path == self.start.path, exceptional=False)
        return any(step in reached for release in releases for step in self.flow.steps_of(release))

    def _classify(self, mention: n.Node) -> str:
        """What a mention does with the resource: `release`, `use`, pass it as an `argument`, or let it `escape`."""
        resources, node = self.resources, mention
        if isinstance(node.parent, n.Attribute) and node.parent.name == resources.handle:
            node = node.parent
        holder = find_user(node)
        match holder:
            case n.Attribute():
                return "release" if resources.releases.fullmatch(holder.name) else "use"
            case n.Call() if resources.borrowers.fullmatch(n.dotted(holder.callee)):
                return "use"
            case n.Call() if "close" in holder.name.lower() or resources.releases.fullmatch(holder.name):
                return "release"
            case n.Call() if not holder.is_new and isinstance(holder.parent, n.Block | n.Assign):
                return "argument"
            case n.Operation(op="==" | "!=" | "is" | "is not") | n.Unary(op="not") | n.If() | n.Loop() | n.Index():
                return "use"
        is_target = any(
            step.kind == "bind" and step.node is node
            for first in self.flow.graph.steps_of(node)
            for step in first.successors
        )
        return "use" if is_target else "escape"

    def _list_exits(self, ends: list[n.Node]) -> list[n.Node]:
        """The `return`s and `raise`s by which the function can end with none of `ends` run."""
        reached, graph = self._explore(ends), self.flow.graph
        stops = self._find_stops(ends)
        leaving = {step for step in (graph.exit, graph.unwind) if step in reached}
        exits, pending = set(), list(leaving)
        while pending:
            for step in graph.predecessors[pending.pop()]:
                if step in reached and step not in leaving and not self._stops_at(step, stops):
                    leaving.add(step)
                    if isinstance(step.node, n.Jump) and step.node.kind in ("return", "raise"):
                        exits.add(step.node)
                    else:
                        pending.append(step)
        return sorted(exits, key=lambda exit_: exit_.offset)

    def _explore(self, ends: list[n.Node]) -> set[Step]:
        stops = self._find_stops(ends)
        return find_reachable(self.start.successors, lambda step: self._stops_at(step, stops), exceptional=False)

    def _find_stops(self, ends: list[n.Node]) -> set[Step]:
        stops = {step for end in ends for step in self.flow.steps_of(end)}
        for end in ends:
            # `if opened_here: close()` is taken at its word.
            branch = end.enclosing(n.If)
            if branch and not any(branch.find(n.Jump)) and branch.offset > self.start.node.offset:
                stops.update(self.flow.steps_of(branch))
        return stops

    def _stops_at(self, step: Step, stops: set[Step]) -> bool:
        if step.test:
            return self._rules_out(step.test)
        return step in stops or step.kind == "uncaught" or (step.kind == "bind" and step.path == self.start.path)

    def _rules_out(self, test: Test) -> bool:
        """Whether nothing is held once a test has come out this way."""
        if test.kind != "truth" or test.is_compound:
            return False
        if (test.node.key, not test.outcome) in self.conditions:
            return True
        known, name = read_test(test, self.flow.control), self.start.path
        if not name:
            return False
        if not test.outcome and access_path(test.node) in (name, f"{name}.{self.resources.exhausting_call}()"):
            return True
        if known and access_path(known[0]) in (name, f"{name}.{self.resources.handle}"):
            return known[1] == "null"
        # The other result of the same call is its error.
        for path in list_paths(test.node) - {name} if self.start.position is not None else ():
            if any(step.value is self.start.value for step in self.flow.definitions_of(test.node, path)):
                return known[1] == "not-null" if known else test.outcome
        return False
