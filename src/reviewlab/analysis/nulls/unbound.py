"""Finds the reads of a local variable that some path reaches before any assignment."""

import operator
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from reviewlab.analysis.cfg.flow import Flow
from reviewlab.analysis.cfg.graph import Step, find_reachable
from reviewlab.analysis.cfg.solver import solve
from reviewlab.analysis.nulls.uses import Use, list_approach
from reviewlab.analysis.symbols.declarations import Variable
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.queries import is_callee, is_generator

_MAX_READS = 60  # each costs a few passes over the graph
_BROAD = {"Exception", "BaseException"}


class UnboundRead(NamedTuple):
    """A read that fails after the `cause`, a test's outcome or a call that raises. With none, it always fails.

    `path` has the steps that run only on the way from the cause to the read.
    """

    use: Use
    binding: Step
    cause: Step | None = None
    path: tuple[Step, ...] = ()


def find_unbound_reads(flow: Flow) -> Iterator[UnboundRead]:
    """The first such read of each variable. A path that merely exists is mostly ruled out by some other condition."""
    bindings = group_by((step for step in flow.graph.steps if step.path in flow.private), lambda step: step.path)
    bits = {name: 1 << at for at, name in enumerate(bindings) if not all(map(_is_of_comprehension, bindings[name]))}
    if bits.keys() <= set(flow.function.parameter_names):
        return
    bound = solve(flow.graph, 0, lambda step, held: held | bits.get(step.path, 0), operator.and_)
    reads = (
        step for step in flow.graph.steps if _is_read(step) and bits.get(n.dotted(step.node), 0) & ~bound.get(step, -1)
    )
    done = set()
    for step in islice(reads, _MAX_READS):
        use = Use(flow, step.node, step.node)
        if use.path not in done and use.steps and (found := _explain(use, bindings[use.path])):
            done.add(use.path)
            yield found


def find_early_reads(flow: Flow, file: FileSymbols) -> Iterator[UnboundRead]:
    """The reads of an attribute that a constructor makes, itself or in a method, before it first assigns it."""
    bindings = group_by((step for step in flow.graph.steps if step.path.startswith("self.")), lambda step: step.path)
    members = (step.node for step in flow.graph.steps if _is_read(step) and isinstance(step.node, n.Attribute))
    own = (member for member in members if n.dotted(member.owner) == "self")
    for member in islice(own if bindings else (), _MAX_READS):
        call = member.enclosing(n.Call) if is_callee(member) else None
        later = {path for path, steps in bindings.items() if steps[0].node.offset > member.offset}
        for path in sorted(later & {n.dotted(member), *(_list_needed(call, file) if call and later else ())}):
            is_early = find_reachable(bindings[path]).isdisjoint(flow.steps_of(member))
            if is_early and _is_set_only_in(flow.function, (first := bindings.pop(path)[0]).node, file):
                yield UnboundRead(Use(flow, member, member), first)


def _list_needed(call: n.Call, file: FileSymbols) -> set[str]:
    """The attributes that a method reads outside any branch, loop or `try`."""
    target = file.target(call)
    if not target or not target.function or target.is_wrapped or target.is_async or is_generator(target.function):
        return set()
    if target.function.name == file.semantics.constructor:  # whose `self` is another object
        return set()
    plain = takewhile(lambda node: not isinstance(node, n.If), target.function.body.statements)
    simple = (node for node in plain if isinstance(node, n.Assign | n.Call | n.Jump) and not any(node.find(n.Function)))
    return {n.dotted(member) for statement in simple for member in statement.find(n.Attribute)}


def _is_set_only_in(function: n.Function, target: n.Node, file: FileSymbols) -> bool:
    member = file.resolve(target)
    if not isinstance(member, Variable) or not member.owner or not member.owner.is_complete:
        return False
    # With no base, a class that calls `super()` is a mixin, and the class beside it may set anything.
    if not member.owner.inherited_member(function.name) and any(one.name == "super" for one in function.find(n.Call)):
        return False
    is_inside = all(function.offset <= one.source.start_byte < function.end_offset for one in member.bindings)
    return is_inside and member.file is file and not member.owner.inherited_member(member.name)


def _is_read(step: Step) -> bool:
    if step.kind != "evaluate" or not isinstance(step.node, n.Name | n.Attribute):
        return False
    return not any(after.kind == "bind" and after.node is step.node for after in step.successors)


def _is_of_comprehension(binding: Step) -> bool:
    loop = binding.node.enclosing(n.Loop)
    return bool(loop and not loop.grammar_type.endswith("statement"))


def _explain(use: Use, bindings: list[Step]) -> UnboundRead | None:
    if find_reachable(bindings).isdisjoint(use.steps):
        return UnboundRead(use, bindings[0])
    # The grammar reads `x := a if b else c` as if only `a` were assigned.
    if any(step.node.enclosing(n.Conditional) for step in bindings):
        return None
    if len(bindings) == 1 and (copied := _explain_copy(use, bindings[0])):
        return copied
    # What an earlier turn of a loop assigned does not help the first.
    assigned = _follow_forwards(bindings)
    if assigned.isdisjoint(use.steps):
        return None
    approach = list_approach(use)
    for step in approach:
        if step.test and step.test.kind != "iteration" and step not in assigned:
            branch = step.node.enclosing(n.If) or step.node.enclosing(n.Switch)
            binding = next((one for one in bindings if branch and branch in one.node.ancestors()), None)
            if binding and branch and branch.end_offset <= use.node.offset and _decides(step.node, branch):
                return UnboundRead(use, binding, step, _list_path(step, approach, assigned))
    for binding in bindings:
        calls = use.flow.steps_of(binding.value) if binding.value and any(binding.value.find(n.Call)) else []
        for call in calls:
            handlers = [step for step in _list_handlers(call, binding) if step in approach]
            if handlers and call not in assigned:
                normal = find_reachable([binding], exceptional=False)
                return UnboundRead(use, binding, call, _list_path(handlers[0], approach, normal))
    return None


def _explain_copy(use: Use, binding: Step) -> UnboundRead | None:
    """A read in a copy of the sibling branch that assigns. Any other may well want the value of an earlier turn."""
    branch = binding.node.enclosing(n.If)
    if not branch or not branch.otherwise or branch.otherwise not in (around := list(use.node.ancestors())):
        return None
    copies = {node.key for node in around if isinstance(node, n.If | n.Loop)}
    if branch.then is not binding.node.enclosing(n.Block) or not any(one.key in copies for one in branch.then.walk()):
        return None
    tests = (step for step in use.flow.graph.steps if step.test and _decides(step.node, branch))
    cause = next((step for step in tests if branch.otherwise in (after.node for after in step.successors)), None)
    return UnboundRead(use, binding, cause) if cause else None


def _follow_forwards(starts: list[Step]) -> set[Step]:
    """The steps that can follow `starts` in the same turn of each loop, or after a loop that holds one of them."""
    seen, pending = set(starts), list(starts)
    while pending:
        step = pending.pop()
        for target in step.targets:
            if target.index < step.index and isinstance(loop := target.node, n.Loop):
                after = find_reachable([target], lambda inner: inner.node is loop.body, exceptional=False)
                pending += (found := {one for one in after if one.node.offset >= loop.body.end_offset} - seen)
                seen |= found
            elif target not in seen:
                seen.add(target)
                pending.append(target)
    return seen


def _decides(test: n.Node, branch: n.Node) -> bool:
    return test.parent is branch or (isinstance(branch, n.If) and branch.condition in test.ancestors())


def _list_handlers(call: Step, binding: Step) -> list[Step]:
    """Where a call's error goes. A handler that names an error may be meant for a later call in its `try`."""
    attempt = binding.node.enclosing(n.Try)
    if not attempt or not call.on_error or attempt.body not in binding.node.ancestors():
        return []
    if not attempt.handlers:
        return [call.on_error]
    is_last = not any(other.offset >= call.node.end_offset for other in attempt.body.find(n.Call))
    return [
        step
        for step in call.on_error.successors
        if isinstance(step.node, n.Handler) and (is_last or set(step.node.types) <= _BROAD)
    ]


def _list_path(start: Step, approach: list[Step], shared: set[Step]) -> tuple[Step, ...]:
    own = set(approach) - shared
    return tuple(find_reachable([start], lambda step: step not in own, exceptional=False) & own)
