"""The queries that a change frees of their owner's filter, or of the helper that checked the owner."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.access.operations import READS, is_work
from reviewlab.analysis.access.owner_filters import (
    CALLER,
    CHANGES,
    OWNER,
    OwnerFilter,
    find_filters,
    find_indirect_filters,
    is_an_owner,
)
from reviewlab.analysis.access.permissions import to_phrase
from reviewlab.analysis.access.protections import find_on_callers
from reviewlab.analysis.access.requirements import Requirement, RequirementReader, spell
from reviewlab.analysis.compare.alignment import align, list_new_statements
from reviewlab.analysis.compare.change_index import strip_whitespace
from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement, is_callee, list_statements_after
from reviewlab.core.patterns import Pattern

_MAX_DROPS = 20  # in one function: judging each reads all of it
_ALTERNATIVES = Pattern(r"(?i)\bor_?\b\W*[(\[]|\| Q\(")


class Drop(NamedTuple):
    """A filter, or a call of a helper that has one, that is gone; and the statement that now runs without it."""

    revision: Revision
    filter: OwnerFilter
    query: n.Node
    is_helper: bool

    @property
    def is_certain(self) -> bool:
        """Whether the owner was the signed-in user, of whom the code asks nothing now, and nothing else changed."""
        revision, value = self.revision, self.filter.value
        handler = self.query.enclosing(n.Function) or revision.after
        is_only_edit = len(list_new_statements(revision)) <= 1
        if not (value and CALLER.search(value.text) and is_only_edit) or CALLER.search(handler.body.text):
            return False
        if self._has_moved:
            return False
        return not _list_privileges(RequirementReader().read_function(handler, revision.comparison.new.symbols))

    @property
    def _has_moved(self) -> bool:
        """Whether the change writes the filter again, in another function or file."""
        comparison, node = self.revision.comparison, self.filter.node
        # A bare `owner=user` is in many queries, so it counts only with its call.
        code = strip_whitespace((node if isinstance(node, n.Call) else node.enclosing(n.Call) or node).text)
        index = comparison.change_index
        others = (text for path, text in index.added.texts.items() if path not in (comparison.path, *index.tests))
        old, new = (strip_whitespace(side.document.text).count(code) for side in (comparison.old, comparison.new))
        return new >= old or any(code in strip_whitespace(text) for text in others)

    @property
    def is_handed_on(self) -> bool:
        """Whether the owner is put to a new use other than logging, which may apply it."""
        value = self.filter.value
        owners = {"user", *re.findall(OWNER, to_phrase(f"{self.filter.description} {value.text if value else ''}"))}
        known = {_describe_use(node) for node in self.revision.old_nodes if node is not value}
        for node in (node for code in self._list_new_code() for node in code.walk()):
            if isinstance(node.parent, n.Attribute) or is_callee(node) or _describe_use(node) in known:
                continue
            is_named = is_an_owner(node) and not node.text[:1].isupper() and not owners.isdisjoint(spell(node).split())
            if (is_named or (value and node.key == value.key)) and not any(map(is_logging, node.ancestors())):
                return True
        return False

    @property
    def is_limited_elsewhere(self) -> bool:
        """Whether a function or constant that the new code uses has a filter that was not there beside the lost one."""
        comparison, lost = self.revision.comparison, self.filter.node
        beside = (node for node in find_statement(lost).walk() if node is not lost)
        new = (node for code in self._list_new_code() for node in code.walk())
        return not find_indirect_filters(new, comparison.new.symbols) <= find_indirect_filters(
            beside, comparison.old.symbols
        )

    @property
    def is_checked_instead(self) -> bool:
        """Whether the function gained a check of a privilege, or each of its callers has one that the change wrote."""
        revision, comparison = self.revision, self.revision.comparison
        old, new = comparison.old.symbols, comparison.new.symbols
        had = _list_privileges(RequirementReader().read_function(revision.before, old))
        if _list_privileges(RequirementReader().read_function(revision.after, new)) - had:
            return True
        ways = find_on_callers(RequirementReader(), comparison, revision.after, new) if revision.after.name else []
        lines = ([one.file.document.lines[one.use.line - 1] for one in way] for way in ways)
        return bool(ways) and all(any(map(comparison.change_index.added.has_lines, way)) for way in lines)

    def _list_new_code(self) -> list[n.Node]:
        conditions = (one.condition for one in self.revision.gained(n.If) if self.revision.is_gained(one.condition))
        return [self.query, *list_new_statements(self.revision), *conditions]


def _describe_use(node: n.Node) -> tuple[str, str]:
    user = next((outer for outer in node.ancestors() if isinstance(outer, n.Call | n.Block)), None)
    return node.key, n.last_name(user)


def _list_privileges(requirements: list[Requirement]) -> set[frozenset[str]]:
    return {one.words for one in requirements if one.kind in ("privilege", "other")}


def find_drops(revision: Revision) -> list[Drop]:
    olds, news = list(find_filters(revision.before)), list(find_filters(revision.after))
    lost = [(one, False) for one in olds if len(news) < len(olds) and revision.is_lost(one.node)]
    kept = {one.description for one in news}
    lost.sort(key=lambda pair: pair[0].description in kept)
    if not any(revision.is_gained(one.node) for one in news):
        lost += [(one, True) for one in _find_lost_helpers(revision)]
    drops: dict[n.Node, Drop] = {}
    for one, is_helper in lost[:_MAX_DROPS]:
        if query := _find_query(revision, one.node):
            had, has = (len(list(find_filters(code))) for code in (find_statement(one.node), query))
            written = (other.node for other in news if other.node.line in revision.comparison.file.added)
            has_moved = any(query not in node.ancestors() for node in written)
            is_one_way_less = has and _ALTERNATIVES.search(find_statement(one.node).text)
            if has < max(had, 1) and not (has_moved or is_one_way_less or _asks_another(one, query, is_helper)):
                drops.setdefault(query, Drop(revision, one, query, is_helper))
    return list(drops.values())


def _asks_another(lost: OwnerFilter, query: n.Node, is_helper: bool) -> bool:
    """Whether a method that is named for an owner went, and nothing is asked of its object in its place."""
    call = lost.node
    if is_helper or not (isinstance(call, n.Call) and lost.description == call.name and n.dotted(call.receiver)):
        return False
    return not any(n.dotted(one) == n.dotted(call.receiver) for one in query.walk())


def _find_lost_helpers(revision: Revision) -> Iterator[OwnerFilter]:
    """The calls that fetched a record only if it was the user's, where a plain look-up now stands."""
    for old, new in revision.shared(align).items():
        if not (isinstance(old, n.Call) and isinstance(new, n.Call | n.Index)) or revision.new_keys[old.key]:
            continue
        if isinstance(new, n.Call):
            is_successor = new.callee.key == old.callee.key or revision.comparison.change_index.added.defines(new.name)
            if (is_successor and len(new.args) >= len(old.args)) or not (
                READS.search(words := spell(new.callee)) or CHANGES.search(words)
            ):
                continue
        before, after = revision.comparison.old, revision.comparison.new
        if (
            old.enclosing(n.Block)
            and _checks_the_owner(old, before.symbols)
            and not _checks_the_owner(new, after.symbols)
        ):
            yield OwnerFilter(old, old.text, next(filter(is_an_owner, old.args), None))


def _checks_the_owner(call: n.Node, file: FileSymbols) -> bool:
    if not isinstance(call, n.Call) or not is_work(call):
        return False
    if find_indirect_filters([call], file):
        return True
    target = file.target(call)
    found = RequirementReader().read_function(target.function, target.file, 1) if target and target.function else []
    return bool(_list_privileges([requirement for requirement in found if requirement.is_read]))


def _find_query(revision: Revision, node: n.Node) -> n.Node | None:
    """The statement that took the place of the one with the filter; or, if that only narrowed a query, its next use."""
    old = next(outer for outer in (node, *node.ancestors()) if isinstance(outer.parent, n.Block | n.Function))
    if new := revision.shared(align).get(old):
        is_a_query = any(isinstance(one, n.Call | n.Literal | n.Collection | n.Index) for one in new.walk())
        return new if is_a_query or any(one.grammar_type == "query_expression" for one in new.walk()) else None
    narrowed = old.target if isinstance(old, n.Assign) else old.receiver if isinstance(old, n.Call) else None
    if not isinstance(narrowed, n.Name) or (isinstance(old, n.Assign) and old.type):
        return None
    readers = (one for one in list_statements_after(old) if any(part.key == narrowed.key for part in one.walk()))
    reader = next(readers, None)
    return revision.counterpart(reader) if reader and revision.new_keys[reader.key] else None
