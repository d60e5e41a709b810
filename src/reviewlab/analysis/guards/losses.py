"""The tests that a change took away, each with the inputs that now get past where it stood."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Literal

from reviewlab.analysis.compare.checks import Check, find_exit, find_variables, is_logging, list_operands
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.guards.edit import Edit, list_compared
from reviewlab.analysis.guards.failures import Failure, find_failure
from reviewlab.analysis.guards.formulas import Case, Formula, Term, all_of, any_of, differ, list_cases, negate
from reviewlab.analysis.languages.conditions import is_markup
from reviewlab.analysis.syntax import nodes as n

LossKind = Literal[
    "exit",  # it left early
    "unwrapped",  # it stood around code that now runs either way
    "assertion",
    "outrun",  # it is still there, and a use now runs without it
    "validation",  # a call that raised
    "weakened",  # it was a part of a condition whose rest is still there
    "adjustment",  # its branch set a variable that is still read
    "branch",  # only its `else` is left
    "ignored",  # its branch did something else
    "else",  # the test is still there, and its `else` is not
    "value",  # one of the values in a membership test
    "case",  # a case of a switch
    "default",  # the default of a lookup
]

_MAX_CONTEXT = 4  # enclosing conditions
_MAX_DISTANCE = 10  # lines between where a condition was and what is left of it


class Loss:
    """A test that is gone. For the inputs in `when`, the new function runs `exposed` where the old one did otherwise.

    `exposed` is the function itself if nothing that it had follows the test. `node` is the old code that is
    gone, if that is less than the whole condition.
    """

    def __init__(
        self, edit: Edit, check: Check, kind: LossKind, exposed: n.Node, when: Formula, node: n.Node | None = None
    ) -> None:
        self.node = node or check.condition
        self.edit = edit
        self.revision = edit.revision
        self.check = check
        self.kind = kind
        self.exposed = exposed
        self.when = when

    @cached_property
    def cases(self) -> list[Case]:
        """Sample inputs that the test used to tell apart, and that no test now keeps from `exposed`."""
        cases = list_cases(all_of(self.when, *islice(_read_context(self.edit, self.check.holder), _MAX_CONTEXT)))
        is_last = self.exposed is self.revision.after
        return [case for case in cases if is_last or self.edit.new.can_reach(case, self.exposed)]

    @cached_property
    def tested(self) -> list[n.Node]:
        """The values that the test was about, in the old function."""
        whole = self.check.node if self.kind in ("weakened", "value") else self.check.condition
        return list(self.edit.old.find_subjects(whole))

    @cached_property
    def subjects(self) -> set[Term]:
        return set(map(self.edit.old.term, self.tested))

    @cached_property
    def failure(self) -> Failure | None:
        """Where the new function fails on one of those inputs, if it shows that."""
        beside = self.revision.parts_beside(self.check)
        checks = [self.check, *(other for other in beside if not self.revision.keeps(other))]
        return next(filter(None, (find_failure(self.edit, check, self.cases) for check in checks)), None)

    @property
    def use(self) -> n.Node:
        return self.failure.use if self.failure else self.exposed


def find_losses(revision: Revision) -> list[Loss]:
    """The conditions, and parts of conditions, that a function has lost."""
    edit, losses = revision.shared(Edit), []
    holders: set[n.Node] = set()
    # A comparison that has only another operator is not lost.
    compared = {list_operands(check) for check in edit.gained_checks if check.kind == "bounds"}
    for check in edit.lost_checks:
        # One loss speaks for a condition, and for all that was nested in it.
        if list_operands(check) in compared or not holders.isdisjoint((check.holder, *check.holder.ancestors())):
            continue
        if (loss := _classify(edit, check)) and loss.cases and not (_guards_nothing(loss) or _is_implied(loss)):
            holders.add(check.holder)
            losses.append(loss)
    return losses


def _read_context(edit: Edit, node: n.Node) -> Iterator[Formula]:
    """The outcomes of the `if`s around an old node, innermost first."""
    for block in node.ancestors():
        if isinstance(outer := block.parent, n.If) and block is not outer.condition:
            formula = edit.old.read(outer.condition)
            yield formula if block is outer.then else negate(formula)


def _classify(edit: Edit, check: Check) -> Loss | None:
    revision, holder, holds = edit.revision, check.holder, edit.old.read(check.condition)
    # In the statement `ready && go()`, the call is what is done and no test.
    if isinstance(holder, n.Operation) and isinstance(holder.parent, n.Block) and holder.operands[-1] is check.node:
        return None
    if rest := _find_rest(revision, check):
        kept = _read_kept(edit, check.condition) if revision.parts_beside(check) else None
        return Loss(
            edit, check, "weakened", rest, differ(holds, kept) if kept else _read_absent(edit, check), check.node
        )
    if isinstance(holder, n.If):
        return _classify_if(edit, check, holder)
    if isinstance(holder, n.Conditional):
        for branch, when in ((holder.then, negate(holds)), (holder.otherwise, holds)):
            is_kept = not revision.is_lost(branch) or revision.is_reduced(holder, branch)
            if is_kept and not isinstance(branch, n.Literal):
                return Loss(edit, check, "unwrapped", revision.counterpart(branch), when)
    elif isinstance(assign := holder.parent, n.Assign) and assign.target.key == check.node.key:  # `x = x or default`
        if exposed := _find_reader(revision, assign):
            return Loss(edit, check, "adjustment", exposed, _read_absent(edit, check))
    # `assert x` and `assert isinstance(x, T)` are mostly there for a type checker.
    elif isinstance(holder, n.Assert) and check.kind in ("bounds", "presence", "other"):
        exposed = revision.find_surviving_after(holder)
        return Loss(edit, check, "assertion", exposed, negate(holds)) if exposed else None
    return None


def _classify_if(edit: Edit, check: Check, holder: n.If) -> Loss | None:
    revision, holds = edit.revision, edit.old.read(holder.condition)
    body, otherwise = holder.then.statements, holder.otherwise.statements if holder.otherwise else []
    leaves = find_exit(holder.then) is not None
    # This holds even if the same exit is now taken for another reason, or the code around the use was edited.
    if leaves and (failure := find_failure(edit, check, list_cases(holds))):
        return Loss(edit, check, "exit", failure.use, holds)
    if exposed := revision.find_surviving(statement for statement in body if not revision.is_lost(statement)):
        return Loss(edit, check, "unwrapped", exposed, negate(holds))
    if leaves and (exposed := revision.find_surviving(otherwise) or revision.find_surviving_after(holder)):
        return Loss(edit, check, "exit", exposed, holds)
    if exposed := revision.find_surviving(body):
        return Loss(edit, check, "unwrapped", exposed, negate(holds))
    if exposed := revision.find_surviving(otherwise):
        return Loss(edit, check, "branch", exposed, holds)
    if exposed := _find_reader(revision, holder):
        return Loss(edit, check, "adjustment", exposed, holds)
    for when in (holds, negate(holds)):
        if failure := find_failure(edit, check, list_cases(when)):
            return Loss(edit, check, "unwrapped", failure.use, when)
    if not _lies_in_surviving_code(revision, holder):
        return None
    return Loss(edit, check, "ignored", revision.find_surviving_after(holder) or revision.after, holds)


def _lies_in_surviving_code(revision: Revision, holder: n.Node) -> bool:
    """Whether the function, callback or loose statements around an old node are still there."""
    function = holder.enclosing(n.Function)
    if function is revision.before and function.name:
        return True
    return (
        function is not None and revision.shared(Revision.find_surviving, tuple(function.body.statements)) is not None
    )


def _find_rest(revision: Revision, check: Check) -> n.Node | None:
    """What is left of a condition that has lost one of its parts."""
    others = revision.parts_beside(check)
    line = revision.comparison.file.new_line_at(check.condition.line)
    alike = (new for old in others if revision.keeps(old) for new in revision.new_by_form.get(old.form, ()))
    if near := [new.condition for new in alike if abs(new.node.line - line) < _MAX_DISTANCE]:
        return min(near, key=lambda condition: (abs(condition.line - line), condition.offset))
    # All that is left of `a and b` as a value is `b`, which is no condition any more.
    if check.holder is check.condition:
        rest = [other.node for other in others] or [check.node]
        kept = (node for node in rest if revision.new_keys[node.key] >= revision.old_keys[node.key])
        return next(map(revision.counterpart, kept), None)
    return None


def _read_kept(edit: Edit, node: n.Node) -> Formula | None:
    """An old condition without the parts that it lost. None if that is all of them."""
    if isinstance(node, n.Unary) and node.op == "not":
        return (inner := _read_kept(edit, node.operand)) and negate(inner)
    if isinstance(node, n.Operation) and node.op in ("and", "or", "??"):
        parts = [part for operand in node.operands if (part := _read_kept(edit, operand))]
        return (all_of if node.op == "and" else any_of)(*parts) if parts else None
    # A value that is still tested is also read less often, if it was in the part that went.
    is_lost = edit.revision.is_lost(node) and any(check.node is node for check in edit.revision.lost_checks)
    return None if is_lost or isinstance(node, n.Literal | n.Collection) else edit.old.read(node)


def _read_absent(edit: Edit, check: Check) -> Formula:
    """When `a or default`, or `a ?? default`, took its default."""
    if isinstance(check.holder, n.Operation) and check.holder.op == "??":
        return edit.old.read_null(check.node)
    return negate(edit.old.read(check.node))


def _find_reader(revision: Revision, holder: n.Node) -> n.Node | None:
    """Surviving code that reads a variable which the lost branch used to set."""
    adjusted = {name for assign in holder.find(n.Assign) if not assign.type for name in find_variables(assign.target)}
    return revision.find_surviving_after(holder, adjusted)


def _is_implied(loss: Loss) -> bool:
    """Whether the new code does what the branch did with no test: it returns the tested value, or manages it."""
    edit, holder = loss.edit, loss.check.holder
    if loss.failure or not isinstance(holder, n.If) or len(holder.then.statements) != 1:
        return False
    if loss.kind == "ignored" and loss.check.kind == "null":
        items = (item for block in edit.revision.gained(n.With) for item in block.items)
        if any(isinstance(item, n.Assign) and item.target.key == loss.check.tested.key for item in items):
            return True
    if not isinstance(leaving := holder.then.statements[0], n.Jump) or not leaving.value:
        return False
    returned = [jump.value for jump in edit.revision.gained(n.Jump) if jump.kind == "return" and jump.value]
    if isinstance(leaving.value, n.Literal) and isinstance(leaving.value.value, bool):
        return any(list_compared(edit.new, value) == list_compared(edit.old, holder.condition) for value in returned)
    term = edit.old.term(leaving.value)
    return term in loss.subjects and term in map(edit.new.term, returned)


def _find_iterated(node: n.Node | None, edit: Edit) -> n.Node | None:
    """The collection that a statement does no more than go through, so that an empty one needs no test."""
    match node:
        case n.Jump(kind="return"):
            return _find_iterated(node.value, edit)
        case n.Call() if node.name in edit.new.idioms.traversals:
            inner = (_find_iterated(part, edit) for part in (node.receiver, *node.args))
            return next(filter(None, inner), None) or node.receiver or next(iter(node.args), None)
    return node.iterable if isinstance(node, n.Loop) else None


def _guards_nothing(loss: Loss) -> bool:
    """Whether the test only chose what to log or to show, or skipped a loop over nothing."""
    holder = loss.check.holder
    if loss.failure or not isinstance(holder, n.If) or holder.otherwise:
        return not loss.failure and any(map(is_markup, holder.children))
    body = holder.then.statements
    if loss.kind == "exit" and isinstance(holder.parent, n.Block):
        body = holder.parent.statements[holder.parent.positions[holder] + 1 :][:1]
    iterables = [*filter(None, (_find_iterated(node, loss.edit) for node in body))]
    if not body or len(iterables) < len(body):
        return all(map(is_logging, holder.then.statements))
    old = loss.edit.old
    return all(
        case.get(old.size_term(iterable)) == 0 or case.get(old.term(iterable), "unknown") in (None, 0)
        for iterable in iterables
        for case in loss.cases
    )
