"""How far an index can go, measured against the length of what it indexes."""

from typing import NamedTuple

from reviewlab.analysis.cfg.flow import analyse_flow
from reviewlab.analysis.cfg.graph import Test
from reviewlab.analysis.languages.library import library_of, measured_by
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Bound(NamedTuple):
    """The code that lets an index reach the length. A loop takes it there, while a check only allows it."""

    node: n.Node
    is_reached: bool
    looks_ahead: bool = False  # the counter itself stays in range


class _Limit(NamedTuple):
    """The counter is at most the length plus `excess`."""

    excess: int
    node: n.Node
    is_reached: bool


def find_overrun(
    access: n.Node, sequence: n.Node, index: n.Node, function: n.Function, language: Language
) -> Bound | None:
    """The tightest bound on an index, if it still lets the index pass the end and nothing else may stop that."""
    counter, offset = _split_offset(index)
    if counter and not isinstance(counter, n.Name) and not measured_by(counter, library_of(language)):
        return None
    bounds = _Bounds(access, sequence, counter, function, language)
    if counter and bounds.read_excess(counter) is not None:
        return Bound(access, True) if (bounds.read_excess(index) or 0) >= 0 else None
    limit = bounds.find_limit() if counter or offset > 0 else None
    if limit is None or limit.excess + offset < 0:
        return None
    # A check that is off by more than one is about something else.
    return (
        Bound(limit.node, limit.is_reached, limit.excess < 0)
        if limit.is_reached or limit.excess + offset == 0
        else None
    )


def _split_offset(node: n.Node) -> tuple[n.Node | None, int]:
    """`i + 1` as `i` and 1. A number has no variable."""
    if isinstance(node, n.Literal) and type(node.value) is int:
        return None, node.value
    if isinstance(node, n.Unary) and node.op == "-" and (inner := _split_offset(node.operand))[0] is None:
        return None, -inner[1]
    if isinstance(node, n.Operation) and node.op in ("+", "-") and len(node.operands) == 2:
        (base, offset), (other, amount) = map(_split_offset, node.operands)
        if other is None:
            return base, offset + (amount if node.op == "+" else -amount)
    return node, 0


class _Bounds:
    """What is known, at one access, of a counter and the sequence's length. With no counter, the index is a number."""

    def __init__(
        self, access: n.Node, sequence: n.Node, counter: n.Node | None, function: n.Function, language: Language
    ) -> None:
        self.access = access
        self.sequence = sequence
        self.counter = counter
        self.library = library_of(language)
        self.flow = analyse_flow(function, language).flow_around(access)

    def read_excess(self, node: n.Node) -> int | None:
        """2 for `len(x) + 2`, also through a variable that holds the length. None for anything else."""
        base, offset = _split_offset(node)
        if isinstance(base, n.Name) and len(steps := self.flow.definitions_of(base)) == 1:
            assign = steps[0].node.parent
            if isinstance(assign, n.Assign) and assign.op == "=" and assign.value and not self._may_grow(assign):
                base, more = _split_offset(assign.value)
                offset += more
        measured = measured_by(base, self.library) if base else None
        return offset if measured and measured.key == self.sequence.key else None

    def find_limit(self) -> _Limit | None:
        tests = [test for test in self.flow.tests_at(self.access, compound=True) if _says_more(test)]
        read = {test: self._read_test(test) for test in tests}
        limits = [limit for limit in (self._read_start(), *read.values()) if limit]
        limit = min(limits, key=lambda limit: limit.excess, default=None)
        if limit is None or self._may_grow(limit.node):
            return None
        # Any other test of the counter or the sequence may be what keeps the index in range.
        others = [test for test in tests if not read[test] and not self._is_lower_bound(test)]
        keys = {self.sequence.key, self.counter.key if self.counter else ""}
        if any(node.key in keys for test in others for node in test.subject.walk()):
            return None
        if not (limit.is_reached and (loop := self._find_loop(limit))):
            return limit._replace(is_reached=False)
        # The last turn may skip the access, or the loop may end before it.
        is_conditional = any(test.node.offset > loop.offset for test in others)
        if is_conditional and limit.excess < 0:
            return None
        may_leave = any(jump.kind != "continue" for jump in loop.body.find(n.Jump))
        return limit._replace(is_reached=not (is_conditional or may_leave))

    def _find_loop(self, limit: _Limit) -> n.Loop | None:
        return limit.node.parent if isinstance(limit.node.parent, n.Loop) else self.access.enclosing(n.Loop)

    def _read_start(self) -> _Limit | None:
        """The limit that the counter has from the loop that binds it, or from the value that it counts down from."""
        targets = [step.node for step in self.flow.definitions_of(self.counter)] if self.counter else []
        if len(targets) == 2:
            first, second = sorted((target.parent or target for target in targets), key=lambda node: node.offset)
            if not (isinstance(first, n.Assign) and first.op == "=" and first.value and _read_step(second) == -1):
                return None
            excess = self.read_excess(first.value)
            # In `while (i-- > 0)`, and wherever the step comes first, the start is never used as an index.
            return None if excess is None or self.flow.dominates(second, self.access) else _Limit(excess, first, True)
        loop = targets[0].enclosing(n.Loop) if len(targets) == 1 else None
        if not (loop and loop.target and loop.iterable and targets[0] in (loop.target, *loop.target.children[:1])):
            return None
        excess = self._read_iterable(loop.iterable, targets[0] is loop.target)
        return None if excess is None else _Limit(excess, loop.iterable, True)

    def _read_iterable(self, iterable: n.Node, is_alone: bool) -> int | None:
        if self.library.iterates_indexes:
            return -1 if iterable.key == self.sequence.key else None
        if not (isinstance(iterable, n.Call) and iterable.args):
            return None
        args = [*iterable.args, *(keyword.value for keyword in iterable.keywords)]
        if iterable.name == self.library.enumerator and not is_alone and args[0].key == self.sequence.key:
            base, start = _split_offset(args[1]) if args[1:] else (None, 0)
            return None if base else start - 1
        if iterable.name != self.library.counter:
            return None
        if len(args) == 3 and _split_offset(args[2]) != (None, 1):
            return self.read_excess(args[0]) if _split_offset(args[2]) == (None, -1) else None
        excess = self.read_excess(args[:2][-1])
        return None if excess is None else excess - 1

    def _read_test(self, test: Test) -> _Limit | None:
        node = test.node
        if not (test.kind == "truth" and isinstance(node, n.Operation) and node.op in _NEGATED):
            return None
        op = node.op if test.outcome else _NEGATED[node.op]
        left, right = node.operands
        for low, high, relation in ((left, right, op), (right, left, _MIRRORED[op])):
            base, offset = _split_offset(low)
            is_counter = (base and base.key) == (self.counter and self.counter.key)
            if is_counter and relation in ("<", "<=", "==") and (excess := self.read_excess(high)) is not None:
                holder = node.parent
                is_loop = isinstance(holder, n.Loop) and test.outcome and self.counter is not None
                if is_loop and holder and not self._counts_up(holder):
                    return None
                return _Limit(excess - offset - (relation == "<"), node, is_loop)
        return None

    def _counts_up(self, loop: n.Node) -> bool:
        """Whether the loop changes the counter in one place, by adding one."""
        stores = [store for store in loop.find(n.Assign) if self.counter and store.target.key == self.counter.key]
        return [_read_step(store) for store in stores] == [1]

    def _is_lower_bound(self, test: Test) -> bool:
        """Whether it only keeps the counter above a number, as `i >= 0` does."""
        node = test.node
        if not (self.counter and isinstance(node, n.Operation) and node.op in _NEGATED):
            return False
        op, (left, right) = node.op if test.outcome else _NEGATED[node.op], node.operands
        high, low = (left, right) if op in (">", ">=") else (right, left)
        return op not in ("==", "!=") and high.key == self.counter.key and _split_offset(low)[0] is None

    def _may_grow(self, since: n.Node) -> bool:
        """Whether the sequence is assigned, or has a method called, between a node and the access."""
        holder = since.parent if isinstance(since.parent, n.Loop) else None
        start, end = since.end_offset, (holder or self.access).end_offset
        harmless = (*self.library.getters, *self.library.lengths)
        changed = [call.receiver for call in self.flow.function.find(n.Call) if call.name not in harmless]
        if isinstance(since, n.Assign):  # a stored length goes stale if a callee adds to the sequence
            changed += [
                arg for call in self.flow.function.find(n.Call) if call.name not in harmless for arg in call.args
            ]
        targets = [assign.target for assign in self.flow.function.find(n.Assign)]
        changed += targets
        if not self.library.index_error:  # an array that never fails grows when it is stored into
            changed += [target.owner for target in targets if isinstance(target, n.Index) and not holder]
        return any(node and start <= node.offset < end and node.key == self.sequence.key for node in changed)


def _says_more(test: Test) -> bool:
    """False of a loop's own turn, and of a true `and` or a false `or`, whose operands are all listed too."""
    is_split = test.is_compound and isinstance(test.node, n.Operation) and test.outcome == (test.node.op == "and")
    return test.kind != "iteration" and not is_split


def _read_step(node: n.Node) -> int | None:
    """What a statement such as `i++` or `i -= 1` adds to its variable."""
    if not isinstance(node, n.Assign) or node.op not in ("++", "--", "+=", "-="):
        return None
    base, amount = _split_offset(node.value) if node.value else (None, 1)
    return None if base else amount if node.op[0] == "+" else -amount
