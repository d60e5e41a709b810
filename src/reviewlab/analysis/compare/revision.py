"""One function before and after: what it lost, what it gained, and whether a loss was only a move."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from reviewlab.analysis.compare.change_index import find_identifiers
from reviewlab.analysis.compare.checks import Check, find_checks, find_variables, list_positions_after
from reviewlab.analysis.compare.comparison import FileComparison, Memo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by, index_by
from reviewlab.core.patterns import Pattern

_N = TypeVar("_N", bound=n.Node)
_MIN_SIMILARITY = 0.6
_MAX_REWRITTEN = 20
_MAX_NEW_WORDS = 4  # names and literals
_WORKAROUND = Pattern(r"(?i)workaround|python ?[<23]|\bpy[23]|deprecat|compat|TODO|FIXME|legacy|older|prior to")


class Revision(Memo):
    """A changed function, before and after. Rules query it once for each lost check, so every walk is cached."""

    def __init__(self, comparison: FileComparison, before: n.Function, after: n.Function) -> None:
        super().__init__()
        self.comparison = comparison
        self.before = before
        self.after = after
        self.old_nodes, self.new_nodes = list(before.walk()), list(after.walk())
        self.old_keys = Counter(node.key for node in self.old_nodes)
        self.new_keys = Counter(node.key for node in self.new_nodes)

    @cached_property
    def name(self) -> str:
        """The function's name. For loose statements, that of the one function lost among them; otherwise empty."""
        names = {self.after.name} if self.after.name else {lost.name for lost in self.lost(n.Function) if lost.name}
        return names.pop() if len(names) == 1 else ""

    def is_lost(self, node: n.Node) -> bool:
        """Whether the new function lacks this node. Of several alike, the diff says which ones went."""
        left = self.new_keys[node.key]
        return left < self.old_keys[node.key] and (not left or self.is_on_removed_lines(node))

    def is_on_removed_lines(self, node: n.Node) -> bool:
        return any(line in self.comparison.file.removed for line in range(node.line, node.end_line + 1))

    def is_gained(self, node: n.Node) -> bool:
        return self.new_keys[node.key] > self.old_keys[node.key]

    def had(self, kind: type[_N]) -> Sequence[_N]:
        return self.shared(_select, "old_nodes", kind)

    def has(self, kind: type[_N]) -> Sequence[_N]:
        return self.shared(_select, "new_nodes", kind)

    def lost(self, kind: type[_N]) -> Sequence[_N]:
        return self.shared(_select, "lost_nodes", kind)

    def gained(self, kind: type[_N]) -> Sequence[_N]:
        return self.shared(_select, "gained_nodes", kind)

    @cached_property
    def lost_nodes(self) -> list[n.Node]:
        return list(filter(self.is_lost, self.old_nodes))

    @cached_property
    def gained_nodes(self) -> list[n.Node]:
        return list(filter(self.is_gained, self.new_nodes))

    @cached_property
    def new_by_key(self) -> dict[str, list[n.Node]]:
        return group_by(self.new_nodes, lambda node: node.key)

    @cached_property
    def assignments(self) -> dict[str, list[n.Assign]]:
        """The new function's assignments, by the key of their target."""
        return group_by(self.has(n.Assign), lambda assign: assign.target.key)

    @cached_property
    def gained_ifs(self) -> dict[str, list[n.If]]:
        """The added `if` statements, by the key of their condition."""
        return group_by(self.gained(n.If), lambda node: node.condition.key)

    @cached_property
    def gained_targets(self) -> set[str]:
        """The keys of what is given a new value."""
        return {assign.target.key for assign in self.gained(n.Assign)}

    @cached_property
    def new_variables(self) -> set[str]:
        return find_variables(self.after)

    def find_surviving(self, statements: Iterable[n.Node]) -> n.Node | None:
        """The first of these statements, or of the calls and lookups in them, that the new function still has."""
        for statement in statements:
            for node in statement.walk():
                is_telling = isinstance(node, n.Call | n.Index | n.Assign) or (node is statement and node.children)
                if is_telling and self.new_keys[node.key] >= self.old_keys[node.key]:
                    return self.counterpart(node)
        return None

    def find_surviving_after(self, node: n.Node, reading: Iterable[str] = ("",)) -> n.Node | None:
        """The first surviving node after this old one.

        With `reading`, only statements that read those variables count.
        """
        names = list(reading)
        for block, start in list_positions_after(node):
            readers = (self.shared(_surviving_readers, block).get(name, []) for name in names)
            if later := [places[bisect_left(places, start)] for places in readers if places and places[-1] >= start]:
                return self.find_surviving([block.statements[min(later)]])
        return None

    def counterpart(self, node: n.Node) -> n.Node:
        """The node with this old one's key in the new function, nearest to where it was."""
        alike, line = self.shared(_first_on_each_line, node.key), self.comparison.file.new_line_at(node.line)
        at = bisect_left(alike, line, key=lambda other: other.line)
        return min(alike[max(at - 1, 0) : at + 1], key=lambda other: abs(other.line - line))

    @cached_property
    def old_checks(self) -> list[Check]:
        return list(find_checks(self.before))

    @cached_property
    def new_checks(self) -> list[Check]:
        return list(find_checks(self.after))

    @cached_property
    def lost_checks(self) -> list[Check]:
        left = Counter(check.form for check in self.new_checks)
        fewer = Counter(check.form for check in self.old_checks) - left
        lost = (check for check in self.old_checks if check.form in fewer)
        return [check for check in lost if not left[check.form] or self.is_on_removed_lines(check.node)]

    @cached_property
    def new_by_form(self) -> dict[str, list[Check]]:
        return group_by(self.new_checks, lambda check: check.form)

    def parts_beside(self, check: Check) -> list[Check]:
        """The other tests in an old check's condition."""
        return [other for other in self.shared(_old_by_condition).get(check.condition, ()) if other is not check]

    @cached_property
    def _lost_set(self) -> set[Check]:
        return set(self.lost_checks)

    def keeps(self, check: Check) -> bool:
        return check not in self._lost_set

    @cached_property
    def gained_checks(self) -> list[Check]:
        more = Counter(check.form for check in self.new_checks) - Counter(check.form for check in self.old_checks)
        return [check for check in self.new_checks if check.form in more]

    @cached_property
    def rewritten(self) -> dict[Check, Check]:
        """Each gained check that is a lost one in other words, with that one."""
        pairs: dict[Check, Check] = {}
        for new in self.gained_checks[:_MAX_REWRITTEN]:
            free = [old for old in self.lost_checks if old not in pairs.values()]
            best = max(free, key=new.similarity, default=None)
            if best and new.similarity(best) >= _MIN_SIMILARITY:
                pairs[new] = best
        return pairs

    @cached_property
    def fresh_checks(self) -> list[Check]:
        return [check for check in self.gained_checks if check not in self.rewritten]

    @cached_property
    def new_calls(self) -> list[n.Call]:
        """Calls of what the old function never called."""
        known = {node.name for node in self.old_nodes if isinstance(node, n.Call)}
        return [node for node in self.new_nodes if isinstance(node, n.Call) and node.name not in known]

    @cached_property
    def new_helpers(self) -> list[n.Node]:
        """This file's functions that are newly called or applied as decorators. They may do what was done here."""
        names = set(map(n.last_name, [*self.new_calls, *filter(self.is_gained, self.after.decorators)]))
        return [helper.node for name in sorted(names) for helper in self.comparison.new.named(name, "function")]

    @cached_property
    def calls_new_code_elsewhere(self) -> bool:
        """Whether it newly calls something that this change writes in another file."""
        added = self.comparison.change_index.added
        return any(added.defines(call.name, besides=self.comparison.path) for call in self.new_calls)

    @cached_property
    def is_reworked(self) -> bool:
        """Whether much was written as well as removed: what is gone has then most likely been replaced."""
        before, after = self.before, self.after
        if self.fresh_checks or len(after.decorators) > len(before.decorators) or self.new_helpers:
            return True
        has_more_loops = len(self.has(n.Loop)) > len(self.had(n.Loop))
        if has_more_loops and any(loop.grammar_type.endswith("statement") for loop in self.gained(n.Loop)):
            return True
        if not {parameter.key for parameter in after.parameters} <= {parameter.key for parameter in before.parameters}:
            return True
        leaves = {node.key for node in self.new_nodes if not node.children and not isinstance(node, n.Block)}
        gained = self.new_keys - self.old_keys
        return sum(gained[key] for key in leaves) > _MAX_NEW_WORDS or len(self.new_calls) > 1

    def is_workaround(self, node: n.Node) -> bool:
        """Whether the old code, or a comment on it, called it a temporary workaround."""
        lines = self.comparison.old.lines[max(node.line - 3, 0) : node.end_line]
        return _WORKAROUND.search("\n".join(lines)) is not None

    def is_reimplemented_elsewhere(self, node: n.Node) -> bool:
        """Whether lines that the change adds outside this function use every identifier of `node`."""
        words = find_identifiers(node.text)
        own = range(self.after.line, self.after.end_line + 1)
        added = self.comparison.shared(_added_by_word)
        rarest = min((added.get(word, []) for word in words), key=len, default=[])
        # They are in order, so those before the function and those after it are at the two ends.
        start, stop = (bisect_left(rarest, line, key=lambda row: row[0]) for line in (own.start, own.stop))
        if any(words <= others for _, others in chain(rarest[:start], rarest[stop:])):
            return True
        index = self.comparison.change_index
        return bool(words) and all(index.added.has_word(word, self.comparison.path) for word in words)

    def is_reduced(self, whole: n.Node, part: n.Node) -> bool:
        """Whether the new function has `part` alone where the old one had `whole`."""
        if isinstance(whole.parent, n.Block):
            return any(isinstance(node.parent, n.Block) for node in self.new_by_key.get(part.key, ()))
        bare = whole.parent.key.replace(whole.key, part.key) if whole.parent else ""
        return self.new_keys[bare] > self.old_keys[bare] and self.new_keys[part.key] > 0

    def has_fewer_calls_of(self, name: str) -> bool:
        return name in self.shared(_calls_lost)

    def is_called_more_elsewhere(self, name: str) -> bool:
        """Whether another function of this file gained a call of it, as when a step moves to the caller."""
        return name in self.comparison.shared(_calls_gained)

    def dropped_options(self, names: Collection[str]) -> Iterator[tuple[n.Keyword, n.Call]]:
        """Keyword arguments with these names that a surviving call has lost, with that call as it is now."""
        for keyword in self.lost(n.Keyword):
            old = keyword.parent
            if keyword.name in names and isinstance(old, n.Call):
                new = self.shared(_find_call_without, keyword.name, old.callee.key, len(old.args))
                yield from [(keyword, new)] if new else []

    def shortened_calls(self) -> Iterator[tuple[n.Call, n.Call]]:
        """Calls that lost their last arguments and nothing else, before and after."""
        gained = {(call.callee.key, *(arg.key for arg in call.args)): call for call in self.gained(n.Call)}
        for old in self.lost(n.Call):
            for kept in range(len(old.args) if gained else 0):
                new = gained.get((old.callee.key, *(arg.key for arg in old.args[:kept])))
                if new and len(new.keywords) <= len(old.keywords):
                    yield old, new

    def check_has_moved(self, check: Check) -> bool:
        """Whether the check moved elsewhere. A bare name may turn up anywhere, so it must be a check there too."""
        if isinstance(check.node, n.Name | n.Attribute):
            return check.form in self.comparison.shared(_checks_gained) or self._stands_in_another_file(check.node)
        return self.has_moved(check.node)

    def has_moved(self, node: n.Node) -> bool:
        """Whether the change adds the same code to another function of this file, or the same lines to another file."""
        return self.comparison.shared(_gains)[node.key] > 0 or self._stands_in_another_file(node)

    def _stands_in_another_file(self, node: n.Node) -> bool:
        return self.comparison.shared(_are_added_elsewhere, node.line, node.end_line)


def _are_added_elsewhere(comparison: FileComparison, first: int, last: int) -> bool:
    text = "\n".join(comparison.old.lines[first - 1 : last])
    return comparison.change_index.added.has_lines(text, besides=comparison.path)


def list_revisions(comparison: FileComparison) -> list[Revision]:
    return comparison.shared(_revisions)


def _revisions(comparison: FileComparison) -> list[Revision]:
    pairs = [(pair.before, pair.after) for pair in comparison.pairs if pair.before and pair.after]
    return [Revision(comparison, before, after) for before, after in pairs if before.key != after.key]


def _checks_gained(comparison: FileComparison) -> set[str]:
    gained = {check.form for revision in list_revisions(comparison) for check in revision.gained_checks}
    return gained | {check.form for function in comparison.added_functions for check in find_checks(function)}


def _select(revision: Revision, nodes: str, kind: type[Any]) -> list[Any]:
    return [node for node in getattr(revision, nodes) if isinstance(node, kind)]


def _first_on_each_line(revision: Revision, key: str) -> list[n.Node]:
    firsts = {node.line: node for node in reversed(revision.new_by_key[key])}
    return [firsts[line] for line in sorted(firsts)]


def _surviving_readers(revision: Revision, block: n.Block) -> dict[str, list[int]]:
    """The positions of the statements that have a survivor, by each variable in them. All are under the empty name."""
    places = (at for at, statement in enumerate(block.statements) if revision.find_surviving([statement]))
    return index_by(places, lambda at: {"", *find_variables(block.statements[at])})


def _old_by_condition(revision: Revision) -> dict[n.Node, list[Check]]:
    return group_by(revision.old_checks, lambda check: check.condition)


def _added_by_word(comparison: FileComparison) -> dict[str, list[tuple[int, set[str]]]]:
    return index_by(
        ((line, find_identifiers(text)) for line, text in comparison.file.added.items()), lambda row: row[1]
    )


def _gained_by_callee(revision: Revision) -> dict[str, list[n.Call]]:
    return group_by(revision.gained(n.Call), lambda call: call.callee.key)


def _find_call_without(revision: Revision, option: str, callee: str, most_arguments: int) -> n.Call | None:
    for call in revision.shared(_gained_by_callee).get(callee, ()):
        is_spread = any(isinstance(argument, n.Unary) and revision.is_gained(argument) for argument in call.args)
        if len(call.args) <= most_arguments and not is_spread and call.keyword(option) is None:
            return call
    return None


def _count_calls(function: n.Function | None) -> Counter[str]:
    return Counter(call.name for call in function.find(n.Call)) if function else Counter()


def _calls_lost(revision: Revision) -> Counter[str]:
    return _count_calls(revision.before) - _count_calls(revision.after)


def _calls_gained(comparison: FileComparison) -> set[str]:
    return {name for pair in comparison.pairs for name in _count_calls(pair.after) - _count_calls(pair.before)}


def _gains(comparison: FileComparison) -> Counter[str]:
    """How many more of each node the file's functions have, counting only those that gained."""
    gains = Counter(node.key for function in comparison.added_functions for node in function.walk())
    for revision in list_revisions(comparison):
        gains.update(revision.new_keys - revision.old_keys)
    return gains
