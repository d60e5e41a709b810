"""Losses that leave the test standing: a value of a membership test, a case of a switch, an `else`, a default."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import Check, find_exit, find_variables, is_logging
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.guards.edit import Edit
from reviewlab.analysis.guards.failures import find_failure, was_unchecked
from reviewlab.analysis.guards.formulas import all_of, list_cases, negate
from reviewlab.analysis.guards.losses import Loss
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by


def find_lost_values(revision: Revision) -> Iterator[Loss]:
    """A value taken out of `x in (a, b)`, `isinstance(x, (A, B))` or `in(x, "a", "b", "c")`."""
    gained = group_by(revision.gained_checks, lambda check: _split_membership(check.node)[0])
    for old in revision.lost_checks:
        subject, before = _split_membership(old.node)
        for new in gained.get(subject, ()) if subject else ():
            after = {value.key for value in _split_membership(new.node)[1]}
            gone = [value for value in before if value.key not in after]
            if gone and after and len(after) + len(gone) == len(before) and revision.is_lost(gone[0]):
                edit = revision.shared(Edit)
                when = edit.old.read(old.node)
                if isinstance(old.node, n.Operation):
                    when = edit.old.read_comparison("==", old.node.operands[0], gone[0])
                yield Loss(edit, old, "value", new.node, when, gone[0])
                break


def _split_membership(test: n.Node) -> tuple[str, list[n.Node]]:
    """The key of the value that a test looks for among others, and those others."""
    if isinstance(test, n.Call) and len(test.args) > 3:
        return test.args[0].key, [argument for argument in test.args if isinstance(argument, n.Literal)]
    is_typed = isinstance(test, n.Call) and test.name in ("isinstance", "startswith", "endswith") and test.args
    if not (is_typed or (isinstance(test, n.Operation) and test.op in ("in", "not in", "==", "!="))):
        return "", []
    return test.children[-2].key, last.items if isinstance(last := test.children[-1], n.Collection) else [last]


def find_lost_switch_cases(revision: Revision) -> Iterator[Loss]:
    remaining = {switch.subject.key: switch for switch in revision.has(n.Switch) if switch.subject}
    for switch in revision.lost(n.Switch):
        if not switch.subject or not (new := remaining.get(switch.subject.key)):
            continue
        lost = ((case, value) for case in switch.cases for value in case.values if revision.is_lost(value))
        for case, value in lost:
            # A case that only led into the default, or did what the default does, changes nothing.
            bodies = (other.body for other in switch.cases[switch.cases.index(case) :])
            body = next((body for body in bodies if body.statements or not case.falls_through), case.body)
            if not any(other.body.key == body.key for other in switch.cases if not other.values):
                edit = revision.shared(Edit)
                when = edit.old.read_comparison("==", switch.subject, value)
                yield Loss(edit, Check(switch.subject, switch.subject, case), "case", new, when, value)
                break


def find_lost_else_branches(revision: Revision) -> Iterator[Loss]:
    """`exposed` is the branch's first statement if that now always runs, and otherwise the `if` that is left."""
    for old in revision.lost(n.If):
        if not old.otherwise or not old.otherwise.statements or find_exit(old.then):
            continue
        first = old.otherwise.statements[0]
        alike = revision.gained_ifs.get(old.condition.key, ())
        new = next((new for new in alike if new.then.key == old.then.key and not new.otherwise), None)
        if not new or isinstance(first, n.If) or all(map(is_logging, old.otherwise.statements)):
            continue
        edit = revision.shared(Edit)
        check, holds = Check(old.condition, old.condition, old), edit.old.read(old.condition)
        if revision.is_lost(first):
            yield Loss(edit, check, "else", new, negate(holds), first)
        elif (moved := revision.counterpart(first)).offset > new.offset:
            yield Loss(edit, check, "else", moved, holds, first)


def find_lost_validations(revision: Revision, calls: list[n.Call]) -> Iterator[Loss]:
    """Those of these removed calls, which raise for a bad argument, whose arguments are still used."""
    for call in calls:
        names = {name for argument in call.args for name in find_variables(argument)}
        if call.receiver and call.args and isinstance(call.args[0], n.Collection):  # the rules to validate it by
            names |= find_variables(call.receiver)
        if user := revision.find_surviving_after(call, names):
            edit = revision.shared(Edit)
            is_of_null = edit.old.flow.control.null_assertions.fullmatch(n.dotted(call.callee))
            when = edit.old.read_null(call.args[0]) if is_of_null else negate(edit.old.read(call))
            yield Loss(edit, Check(call, call, call), "validation", user, when)


def find_outrun_checks(revision: Revision, checks: list[Check]) -> Iterator[Loss]:
    """Those of these null checks, which are still there, that no longer stand before a use which they protected."""
    edit = revision.shared(Edit)
    for check in checks:
        when = edit.old.read_null(check.tested)
        failure = find_failure(edit, check, list_cases(when))
        if failure and not (
            revision.is_gained(failure.use) or was_unchecked(edit, check, list_cases(when), failure.use)
        ):
            yield Loss(edit, check, "outrun", failure.use, when)


def make_lost_default(revision: Revision, old: n.Node, new: n.Node) -> Loss:
    """A lookup that gave a default, or null, for a miss, and is now the `new` one that does not."""
    edit = revision.shared(Edit)
    if isinstance(old, n.Attribute):
        return Loss(edit, Check(old.owner, old.owner, old), "default", new, edit.old.read_null(old.owner), old)
    when = edit.old.read_null(old)
    if isinstance(old, n.Call) and old.receiver:
        when = all_of(when, negate(edit.old.read_comparison("in", old.args[0], old.receiver)))
    return Loss(edit, Check(old, old, old), "default", new, when)
