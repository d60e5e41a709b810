"""Steps that a value used to go through and no longer does: `f(x)` or `x.f()` became `x`, or `x = f(x)` went."""

from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.compare.checks import find_variables
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n


class SkippedStep(NamedTuple):
    """A call that a value no longer goes through.

    `call` and `value` are in the old function; `user` is the code of the new one that takes the bare value.
    """

    revision: Revision
    call: n.Call
    value: n.Node
    user: n.Node


def find_skipped_steps(comparison: FileComparison) -> list[SkippedStep]:
    return comparison.shared(_skipped_steps)


def _skipped_steps(comparison: FileComparison) -> list[SkippedStep]:
    found = []
    for revision in list_revisions(comparison):
        for call in revision.lost(n.Call):
            if revision.has_fewer_calls_of(call.name) and not _is_done_elsewhere(revision, call):
                found += [*_unwrapped(revision, call), *_no_longer_reassigned(revision, call)][:1]
    return found


def _is_done_elsewhere(revision: Revision, call: n.Call) -> bool:
    helpers_do_it = any(inner.name == call.name for helper in revision.new_helpers for inner in helper.find(n.Call))
    return helpers_do_it or revision.calls_new_code_elsewhere or revision.is_called_more_elsewhere(call.name)


def _inputs(call: n.Call) -> Iterator[n.Node]:
    """What the call works on, and what that in turn was made from."""
    for value in (*call.args[:1], call.receiver):
        if value and not isinstance(value, n.Literal):
            yield value
            if isinstance(value, n.Call):
                yield from _inputs(value)


def _unwrapped(revision: Revision, call: n.Call) -> Iterator[SkippedStep]:
    parent = call.parent
    if parent is None or isinstance(parent, n.Block):
        return
    for value in _inputs(call):
        bare = parent.key.replace(call.key, value.key)
        if revision.new_keys[bare] > revision.old_keys[bare] and not _is_prepared_anew(revision, value):
            user = revision.new_by_key[bare][0]
            # `f(x).y` to `x.y` is an unwrapping, but not if the result is then wrapped in something else.
            outer_calls = (node for node in user.ancestors() if isinstance(node, n.Call) and node.args)
            if not any(outer in revision.new_calls for outer in outer_calls):
                yield SkippedStep(revision, call, value, user)


def _is_prepared_anew(revision: Revision, value: n.Node) -> bool:
    """Whether the value is now checked or made in another way, which may make the step needless."""
    names = find_variables(value)
    if any(
        not names.isdisjoint(check.subjects) and check.node.key != value.key and check.kind != "other"
        for check in revision.gained_checks
    ):
        return True
    return any(
        n.dotted(assign.target) in names and assign.value and assign.value.key != value.key
        for assign in revision.gained(n.Assign)
    )


def _passed_to_new_calls(revision: Revision) -> set[str]:
    return {name for call in revision.new_calls for name in find_variables(call)}


def _no_longer_reassigned(revision: Revision, call: n.Call) -> Iterator[SkippedStep]:
    assign = call.parent
    if not (isinstance(assign, n.Assign) and assign.op == "=" and isinstance(assign.parent, n.Block)):
        return
    names = find_variables(assign.target)
    is_set_anew = assign.target.key in revision.gained_targets
    is_passed_anew = not names.isdisjoint(revision.shared(_passed_to_new_calls))
    is_reassigned = any(value.key == assign.target.key for value in _inputs(call))
    if is_reassigned and not (is_set_anew or is_passed_anew) and (user := revision.find_surviving_after(assign, names)):
        yield SkippedStep(revision, call, assign.target, user)
