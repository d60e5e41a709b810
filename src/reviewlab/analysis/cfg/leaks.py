"""Finds the paths on which a function leaves without releasing a resource or a lock that it still owns.

Only a `raise` counts as an exceptional exit. Nearly any call can fail, and few authors want to hear of each.
"""

from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.cfg.flow import Flow, analyse_flow
from reviewlab.analysis.cfg.graph import Step, Test, find_reachable
from reviewlab.analysis.cfg.nullness import find_result, read_test
from reviewlab.analysis.cfg.paths import access_path, list_paths
from reviewlab.analysis.languages.resources import Resources, opens, resources_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.language import Language


class Leak(NamedTuple):
    """A resource or lock that is still held at `exit`. With no `exit`, nothing in the function releases it."""

    function: n.Function
    acquisition: n.Call
    name: str
    exit: n.Node | None
    is_lock: bool = False


def find_leaks(function: n.Function, language: Language) -> Iterator[Leak]:
    """The leaks of a function and of those nested in it, one for each acquisition."""
    resources = resources_of(language)
    for inner in function.find(n.Function):
        flow = analyse_flow(inner, language)
        mentions: dict[str, list[n.Node]] = {}
        for step in flow.graph.steps:
            call, is_lock = _read_acquisition(step, flow, resources)
            if not call or step not in flow.reachable:
                continue
            mentions = mentions or group_by(
                (node for node in inner.body.walk() if isinstance(node, n.Name | n.Attribute | n.Call)), access_path
            )
            name = access_path(call.receiver) if is_lock else step.path
            holding = _Holding(flow, resources, step, mentions.get(name, []) if name else [])
            if leak := holding.find_held_lock(call, name) if is_lock else holding.find_open_resource(call):
                yield leak


def _read_acquisition(step: Step, flow: Flow, resources: Resources) -> tuple[n.Call | None, bool]:
    """The call by which a step acquires something, and whether that is a lock."""
    node = step.node
    if step.kind == "evaluate" and isinstance(node, n.Call) and resources.locks.fullmatch(node.name):
        statement = (
            node.parent.parent if isinstance(node.parent, n.Unary) and node.parent.op == "await" else node.parent
        )
        return (node if isinstance(statement, n.Block) and not node.args and not node.keywords else None), True
    if step.kind != "bind" or step.position or not isinstance(call := find_result(step.value), n.Call):
        return None, False
    assign = node.enclosing(n.Assign)
    if not assign or not isinstance(assign.parent, n.Block) or isinstance(step.value, n.Assign):
        return None, False
    if assign.type in resources.self_closing_declarations or not opens(call, resources, assign.type):
        return None, False
    return (call if step.path in flow.private and step.path != "_" else None), False


class _Holding:
    """What becomes of the thing that the step `start` acquires. `mentions` are the expressions that name it."""

    def __init__(self, flow: Flow, resources: Resources, start: Step, mentions: list[n.Node]) -> None:
        self.flow = flow
        self.resources = resources
        self.start = start
        self.mentions = mentions
        self.conditions = {(test.node.key, test.outcome) for test in flow.tests_at(start.node)}

    def find_held_lock(self, call: n.Call, name: str) -> Leak | None:
        unlocks = self.resources.unlocks
        members = [mention.parent for mention in self.mentions if isinstance(mention.parent, n.Attribute)]
        releases: list[n.Node] = [member for member in members if unlocks.fullmatch(member.name)]
        # An earlier release is deferred, or shows that the caller holds the lock and expects to get it back.
        if not releases or any(self._is_postponed(release) and release.offset < call.offset for release in releases):
            return None
        if self._is_first_released(call, releases):
            return None
        exits = self._list_exits(releases)
        # A function may mean to return with the lock, but not from above its last release.
        early = [exit_ for exit_ in exits if exit_.offset < releases[-1].offset]
        return Leak(self.flow.function, call, name, early[0], is_lock=True) if early else None

    def _is_first_released(self, call: n.Call, releases: list[n.Node]) -> bool:
        members = [mention.parent for mention in self.mentions if isinstance(mention.parent, n.Attribute)]
        locks = [member for member in members if self.resources.locks.fullmatch(member.name)]
        return releases[0].offset < min(lock.offset for lock in locks)

    def _is_postponed(self, node: n.Node) -> bool:
        """Whether the node is in a closure or a deferred call."""
        return node not in self.flow.graph.by_node or any(
            isinstance(outer, n.Unary) and outer.op == "defer" for outer in node.ancestors()
        )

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
            is_leaked = not ends and self.flow.graph.exit in self._explore([])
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
        holder = node.parent.parent if isinstance(node.parent, n.Keyword) else node.parent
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
