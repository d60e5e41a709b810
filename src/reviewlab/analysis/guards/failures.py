"""The operations that fail on an input which a lost test used to keep from them."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from reviewlab.analysis.cfg.graph import Step
from reviewlab.analysis.cfg.nullness import find_dereferenced
from reviewlab.analysis.compare.checks import Check
from reviewlab.analysis.guards.edit import Edit
from reviewlab.analysis.guards.formulas import Case, Term, evaluate
from reviewlab.analysis.guards.values import Values
from reviewlab.analysis.languages.nulls import nulls_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by, index_by


class Failure(NamedTuple):
    """A `use` that can fail because of its `operand`. `null` is a failure on null other than a dereference."""

    use: n.Node
    operand: n.Node
    kind: Literal["dereference", "null", "lookup", "division"]

    @property
    def is_on_null(self) -> bool:
        return self.kind in ("dereference", "null")


def find_failure(edit: Edit, check: Check, cases: Sequence[Case]) -> Failure | None:
    """The first use in the new function that fails on one of these inputs, of a kind that the old test protected."""
    old, new = edit.shared(index_failures, edit.old), edit.shared(index_failures, edit.new)
    found = []
    for subject in edit.old.find_subjects(check.node):
        if (term := edit.old.term(subject)) not in new:
            continue
        # After a branch that assigns to it, a variable has another term but the same key.
        uses = [failure.use for failure in (*old.get(term, ()), *old.get(hash(subject.key), ()))]
        guarded = {use.key for use in uses if _is_guarded(edit, check, cases, use)}
        # What was already used unchecked is not the change's doing.
        known = {use.key for use in uses} - guarded
        line = edit.revision.comparison.file.new_line_at(check.condition.line)
        for failure in new[term] if guarded else ():
            is_exposed = failure.use.key not in known and (failure.use.end_line >= line or _has_moved(edit, failure))
            failing = (case for case in cases if is_exposed and _fails(edit, failure, check, case))
            if any(edit.new.can_reach(case, failure.use) for case in failing):
                found.append(failure)
                break
    return min(found, key=lambda failure: (failure.kind != "dereference", failure.use.offset), default=None)


def was_unchecked(edit: Edit, check: Check, cases: Sequence[Case], use: n.Node) -> bool:
    """Whether the old function made the same use without the test, on a line that the change edits."""
    revision = edit.revision
    alike = (old for old in revision.old_nodes if old.key == use.key and revision.is_on_removed_lines(old))
    return any(not _is_guarded(edit, check, cases, old) for old in alike)


def _has_moved(edit: Edit, failure: Failure) -> bool:
    return failure.use.line in edit.revision.comparison.file.added and not edit.revision.is_gained(failure.use)


def _fails(edit: Edit, failure: Failure, check: Check, case: Case) -> bool:
    values, use = edit.new, failure.use
    sample = case.get(values.term(failure.operand), "unknown")
    if failure.is_on_null:
        return sample is None and values.flow.nullness_of(failure.operand) != "not-null"
    if failure.kind == "division":
        return sample == 0
    if isinstance(use, n.Call) and not use.args:
        return case.get(values.size_term(failure.operand)) == 0
    container, position = split_lookup(use)
    size = case.get(values.size_term(container))
    if isinstance(position, n.Literal) and isinstance(position.value, int) and isinstance(size, int):
        return size <= position.value
    subjects = edit.old.list_subjects(check.node)
    if check.kind == "presence":
        return {values.term(container), values.term(position)} <= subjects
    # An index from elsewhere, as that of a loop, may have a bound of its own.
    read = values.list_subjects(position)
    is_at_an_end = read <= {values.term(container)}
    return (size == 0 and is_at_an_end) or (check.kind == "bounds" and not subjects.isdisjoint(read))


def split_lookup(use: n.Node) -> tuple[n.Node, n.Node]:
    """The container and the position of `a[b]` or `a.get(b)`."""
    return (use.receiver or use.callee if isinstance(use, n.Call) else use.children[0]), use.children[1]


def _is_guarded(edit: Edit, check: Check, cases: Sequence[Case], use: n.Node) -> bool:
    """Whether an outcome that an input lacks dominated this old use, or the test mended or refused it first."""
    flow = edit.old.flow.flow_around(check.node)
    outcomes = edit.shared(_index_outcomes, flow.function)
    steps = (step for node in (check.node, _strip_not(check.condition)) for step in outcomes.get(node, ()))
    above = (step.test for step in steps for below in flow.steps_of(use) if flow.dominators.dominates(step, below))
    if any(evaluate(edit.old.read_outcome(test), case) is False for test in above if test for case in cases):
        return True
    assigns = (node for node in (check.holder.parent, *check.holder.walk()) if isinstance(node, n.Assign))
    mends = isinstance(check.holder, n.Call) or any(assign.target.key == check.tested.key for assign in assigns)
    return mends and use.offset >= check.holder.end_offset and flow.dominates(check.condition, use)


def _strip_not(node: n.Node) -> n.Node:
    return _strip_not(node.operand) if isinstance(node, n.Unary) and node.op == "not" else node


def _index_outcomes(edit: Edit, function: n.Function) -> dict[n.Node, list[Step]]:
    flow = edit.old.flow.flow_around(function.body)
    return group_by((step for step in flow.graph.steps if step.test), lambda step: step.node)


def index_failures(_: Edit, values: Values) -> dict[Term, list[Failure]]:
    """One version's uses that can fail, by the term and by the hashed key of each value that they depend on."""

    def list_terms(failure: Failure) -> set[Term]:
        operands = [*values.find_subjects(failure.operand)] if failure.kind == "lookup" else [failure.operand]
        return {term for operand in operands for term in (values.term(operand), hash(operand.key))}

    nodes = values.flow.function.find(n.Node)
    return index_by((failure for node in nodes for failure in _list_failures(values, node)), list_terms)


def _list_failures(values: Values, node: n.Node) -> Iterator[Failure]:
    idioms, control = values.idioms, values.flow.control
    if owner := find_dereferenced(node, control):
        yield Failure(node, owner, "dereference")
    for operand in nulls_of(values.flow.language).list_operands(node):
        is_pointer = isinstance(node, n.Unary) and node.op == "*"
        yield Failure(operand if isinstance(node, n.Loop) else node, operand, "dereference" if is_pointer else "null")
    match node:
        case n.Index() if not node.index.label.startswith("Other 'slice") and not control.is_quiet(node):
            if not idioms.lenient_subscripts or (node.parent and find_dereferenced(node.parent, control) is node):
                yield from (Failure(node, operand, "lookup") for operand in (node.owner, node.index))
        case n.Call(args=[position, *_], callee=n.Attribute(owner=container)) if node.name in idioms.strict_lookups:
            yield from (Failure(node, operand, "lookup") for operand in (container, position))
        case n.Call(args=[], keywords=[], callee=n.Attribute(owner=container)) if node.name in idioms.strict_ends:
            yield Failure(node, container, "lookup")
        case n.Operation(op="/" | "//" | "%") | n.Assign(op="/=" | "//=" | "%="):
            # `%` also formats a string.
            if not isinstance(left := node.children[0], n.Literal) or not isinstance(left.value, str):
                yield Failure(node, node.children[-1], "division")
