"""Comparisons that now admit the case in which their two sides are equal, and the uses that fail in that case."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import Check
from reviewlab.analysis.guards.edit import Edit
from reviewlab.analysis.guards.failures import Failure, index_failures, split_lookup
from reviewlab.analysis.guards.formulas import Formula, list_cases
from reviewlab.analysis.guards.values import Values
from reviewlab.analysis.syntax import nodes as n


def find_boundary_failure(edit: Edit, old: Check, new: Check) -> n.Node | None:
    """A use that the boundary value reaches now that `old` has become `new`, did not before, and cannot handle."""
    revision, sides = edit.revision, new.node.children
    boundary = edit.old.read_comparison("==", *old.node.children)
    for value, limit in (sides, sides[::-1]):
        for failure in _list_uses(edit, value):
            if _can_reach(edit.new, boundary, failure.use) and _fails_at(edit.new, failure, value, limit):
                alike = [use.use for use in _list_uses(edit, old.node.children[sides.index(value)], is_old=True)]
                before = [use for use in alike if use.key == failure.use.key]
                if (
                    before
                    and not revision.is_gained(failure.use)
                    and _is_newly_reached(edit, boundary, failure.use, before)
                ):
                    return failure.use
    return None


def _list_uses(edit: Edit, value: n.Node, *, is_old: bool = False) -> Iterator[Failure]:
    values = edit.old if is_old else edit.new
    failures = edit.shared(index_failures, values)
    about = (failure for term in values.list_subjects(value) for failure in failures.get(term, ()))
    return (failure for failure in about if not failure.is_on_null)


def _is_newly_reached(edit: Edit, boundary: Formula, use: n.Node, before: list[n.Node]) -> bool:
    new_line_at = edit.revision.comparison.file.new_line_at
    return not _can_reach(edit.old, boundary, min(before, key=lambda old: abs(new_line_at(old.line) - use.line)))


def _can_reach(values: Values, when: Formula, node: n.Node) -> bool:
    return any(values.can_reach(case, node) for case in list_cases(when))


def _fails_at(values: Values, failure: Failure, value: n.Node, limit: n.Node) -> bool:
    """Whether a use fails when `value` equals `limit`."""
    constant = limit.value if isinstance(limit, n.Literal) and isinstance(limit.value, int) else None
    if failure.kind == "division":
        return constant == 0 and values.term(failure.operand) == values.term(value)
    container, position = split_lookup(failure.use)
    if (measured := values.find_measured(values.resolve(value))) and isinstance(position, n.Literal):
        is_past_the_end = constant is not None and isinstance(position.value, int) and position.value >= constant
        return is_past_the_end and values.term(measured) == values.term(container)
    if constant is not None:
        is_before = isinstance(position, n.Operation) and position.op == "-" and constant == 0
        return is_before and values.term(position.children[0]) == values.term(value)
    # An upper limit is taken for a length, unless it is computed from one, as `len(a) - 1` is.
    is_upper = not _can_reach(values, values.read_comparison(">", value, limit), failure.use)
    is_computed = isinstance(values.resolve(limit), n.Operation)
    return values.term(position) == values.term(value) and is_upper and not is_computed
