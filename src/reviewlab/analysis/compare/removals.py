"""Steps that a value used to go through and no longer does: `f(x)` or `x.f()` became `x`, or `x = f(x)` went."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from reviewlab.analysis.compare.checks import find_variables
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.queries import find_statement, is_overwritten, is_spread


class Removal(NamedTuple):
    """Something that the old function did, and the code of the new one that it served."""

    revision: Revision
    old: n.Node
    new: n.Node


class SkippedStep(NamedTuple):
    """A call or other expression that a value no longer goes through.

    `old` is that step and `value` its operand, in the old function. `new` is where the new one reads the bare value.
    """

    revision: Revision
    old: n.Node
    value: n.Node
    new: n.Node

    @property
    def language(self) -> Language:
        return self.revision.comparison.new.document.language

    @property
    def was_a_statement(self) -> bool:
        assign = self.old.parent
        is_reassigned = isinstance(assign, n.Assign) and assign.op == "=" and assign.target.key == self.value.key
        return is_reassigned and assign is not None and isinstance(assign.parent, n.Block)


def find_skipped_step(revision: Revision, old: n.Node, operands: list[n.Node]) -> SkippedStep | None:
    """How the new function does without a lost expression, if it now uses one of these operands as it is."""
    for value in operands:
        step = SkippedStep(revision, old, value, value)
        if new := _find_later_read(step) if step.was_a_statement else _find_unwrapped(step):
            return step._replace(new=new)
    return None


def list_inputs(call: n.Call) -> Iterator[n.Node]:
    """What the call works on, and what that in turn was made from."""
    first = 1 if call.name.startswith(("mysqli_", "pg_")) and len(call.args) > 1 else 0  # after the connection
    for value in (*call.args[first : first + 1], call.receiver):
        if value and not isinstance(value, n.Literal):
            yield value
            if isinstance(value, n.Call):
                yield from list_inputs(value)


def _find_unwrapped(step: SkippedStep) -> n.Node | None:
    revision, old, parent = step.revision, step.old, step.old.parent
    if parent is None or isinstance(parent, n.Block) or not keeps_its_branch(revision, old):
        return None
    bare = parent.key.replace(old.key, step.value.key)
    if revision.new_keys[bare] <= revision.old_keys[bare]:
        return None
    line = revision.comparison.file.new_line_at(parent.line)
    user = min(revision.new_by_key[bare], key=lambda node: abs(node.line - line))
    return user.children[parent.children.index(old)]


def _find_later_read(step: SkippedStep) -> n.Node | None:
    user = step.revision.find_surviving_after(step.old, find_variables(step.value))
    statement = find_statement(user) if user else None
    reads = (node for node in statement.walk() if not is_overwritten(node)) if statement else ()
    return next((node for node in reads if node.key == step.value.key), None)


def keeps_its_branch(revision: Revision, old: n.Node) -> bool:
    """Whether the innermost `if` around an old node, if there is one, is still in the function."""
    branch = old.enclosing(n.If)
    return not branch or old in branch.condition.walk() or not revision.is_lost(branch.condition)


def list_dropped_options(revision: Revision, names: Collection[str]) -> Iterator[Removal]:
    """Keyword arguments with these names that a surviving call has lost, with that call as it is now."""
    for keyword in revision.lost(n.Keyword):
        old = keyword.parent
        if keyword.name in names and isinstance(old, n.Call):
            line = revision.comparison.file.new_line_at(old.line)
            call = min(list_new_forms(revision, old), key=lambda call: abs(call.line - line), default=None)
            if call and _count_positional(call) <= _count_positional(old) and call.keyword(keyword.name) is None:
                yield Removal(revision, keyword, call)


def _count_positional(call: n.Call) -> int:
    return sum(not is_spread(argument) for argument in call.args)


def list_shortened_calls(revision: Revision) -> Iterator[tuple[n.Call, n.Call]]:
    """Calls that lost their last arguments and nothing else, before and after."""
    gained = {(call.callee.key, *(arg.key for arg in call.args)): call for call in revision.gained(n.Call)}
    for old in revision.lost(n.Call):
        for kept in range(len(old.args) if gained else 0):
            new = gained.get((old.callee.key, *(arg.key for arg in old.args[:kept])))
            if new and len(new.keywords) <= len(old.keywords):
                yield old, new


def list_new_forms(revision: Revision, old: n.Call) -> list[n.Call]:
    """The calls of the same callee that the change wrote."""
    return revision.shared(index_new_calls).get(old.callee.key, [])


def index_new_calls(revision: Revision) -> dict[str, list[n.Call]]:
    return group_by(revision.gained(n.Call), lambda call: call.callee.key)
