"""One function before and after: what it lost, what it gained, and whether a loss was only a move."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from reviewlab.analysis.compare.checks import Check, find_checks, find_variables
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.memo import Memo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by, index_by
from reviewlab.analysis.syntax.queries import list_positions_after

_N = TypeVar("_N", bound=n.Node)


class Revision(Memo):
    """A changed function, before and after. Rules query it once for each lost check, so every walk is cached."""

    def __init__(self, comparison: FileComparison, before: n.Function, after: n.Function) -> None:
        super().__init__()
        self.comparison = comparison
        self.before = before
        self.after = after
        self.old_nodes, self.new_nodes = list(before.walk()), list(after.walk())
        self.old_keys = Counter([node.key for node in self.old_nodes])
        self.new_keys = Counter([node.key for node in self.new_nodes])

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
        return self.before.select(kind)

    def has(self, kind: type[_N]) -> Sequence[_N]:
        return self.after.select(kind)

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
    def gained_ifs(self) -> dict[str, list[n.If]]:
        """The added `if` statements, by the key of their condition."""
        return group_by(self.gained(n.If), lambda node: node.condition.key)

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

    def is_reduced(self, whole: n.Node, part: n.Node) -> bool:
        """Whether the new function has `part` alone where the old one had `whole`."""
        if isinstance(whole.parent, n.Block):
            return any(isinstance(node.parent, n.Block) for node in self.new_by_key.get(part.key, ()))
        bare = whole.parent.key.replace(whole.key, part.key) if whole.parent else ""
        return self.new_keys[bare] > self.old_keys[bare] and self.new_keys[part.key] > 0

    def has_fewer_calls_of(self, name: str) -> bool:
        return name in self.shared(_calls_lost)

    def has_moved(self, node: n.Node) -> bool:
        """Whether the change adds the same code to another function of this file, or the same lines to another file."""
        shared = self.comparison.shared
        return shared(_gains)[node.key] > 0 or shared(_are_added_elsewhere, node.line, node.end_line)


def _are_added_elsewhere(comparison: FileComparison, first: int, last: int) -> bool:
    text = "\n".join(comparison.old.lines[first - 1 : last])
    return comparison.change_index.added.has_lines(text, besides=comparison.path)


def list_revisions(comparison: FileComparison) -> list[Revision]:
    return comparison.shared(_revisions)


def _revisions(comparison: FileComparison) -> list[Revision]:
    pairs = [(pair.before, pair.after) for pair in comparison.pairs if pair.before and pair.after]
    return [Revision(comparison, before, after) for before, after in pairs if before.key != after.key]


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


def _count_calls(function: n.Function | None) -> Counter[str]:
    return Counter(call.name for call in function.find(n.Call)) if function else Counter()


def _calls_lost(revision: Revision) -> Counter[str]:
    return _count_calls(revision.before) - _count_calls(revision.after)


def _gains(comparison: FileComparison) -> Counter[str]:
    """How many more of each node the file's functions have, counting only those that gained."""
    gains = Counter(node.key for function in comparison.added_functions for node in function.walk())
    for revision in list_revisions(comparison):
        gains.update(revision.new_keys - revision.old_keys)
    return gains
