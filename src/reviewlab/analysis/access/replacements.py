"""Whether access control that a function lost is now done somewhere else, or under another name."""

import re
from collections.abc import Iterable
from functools import cached_property

from reviewlab.analysis.access import protections
from reviewlab.analysis.access.declared import find_declared, stands_for
from reviewlab.analysis.access.endpoints import Endpoint
from reviewlab.analysis.access.losses import AccessLoss, is_effect
from reviewlab.analysis.access.permissions import find_route, is_attached, is_owner_filter, names_a_refusal, to_phrase
from reviewlab.analysis.access.protections import Protection
from reviewlab.analysis.access.refusals import acts_on_result
from reviewlab.analysis.access.requirements import (
    MAX_DEPTH,
    Requirement,
    RequirementReader,
    find_name,
    list_bodies,
    make_requirement,
    spell,
)
from reviewlab.analysis.access.routes import list_routes
from reviewlab.analysis.compare.alignment import align
from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Declared
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import find_words

_MAX_NEW_STATEMENTS = 5
_LETS_READ = Pattern(r"\b(read(only)?|view|see|list|ro)\b")
_LETS_WRITE = Pattern(r"\b(write|rw|edit|update|delete|manage|admin|owner)\b")

_RENAMED_SHARE = 0.9


class Replacements:
    """What a lost check required, and what is required in its place. Each answer is worked out when first asked."""

    def __init__(self, loss: AccessLoss) -> None:
        self.loss = loss
        self._revision = loss.revision
        self._comparison = loss.revision.comparison
        self._old, self._new = self._comparison.old.symbols, self._comparison.new.symbols

    @property
    def _reader(self) -> RequirementReader:
        return self._comparison.shared(_make_reader).refuel()

    @cached_property
    def lost(self) -> list[Requirement]:
        """What it required. Empty for a test that is not about the user, and for a call that checked nothing."""
        node, reader = self.loss.node, self._reader
        if self.loss.check:
            return reader.read_test(self.loss.check, self._old)
        if is_owner_filter(node):
            return [make_requirement(node, self._old, "owner")]
        if self.loss.is_recognised:
            return reader.read_use(node, self._old) or [make_requirement(node, self._old)]
        is_applied = not isinstance(node, n.Call) or not node.enclosing(n.Block) or find_route(node)
        found = reader.read_applied(node, self._old, 2) if is_applied else reader.read_use(node, self._old, 1)
        # A helper that fetches the user's own records is a query first, and any rewrite of it loses the filter.
        return [requirement for requirement in found if not is_owner_filter(requirement.node)]

    @cached_property
    def _depth(self) -> int:
        """How many calls deep to read. A test that was only edited needs no other file."""
        own = (one for one in self._read_function(0) if isinstance(one.use, n.If) and one.requirement.is_read)
        is_edited = any(self._can_replace(one.requirement) and self._is_gained_test(one.requirement) for one in own)
        return 0 if self.loss.check and is_edited else MAX_DEPTH

    def _is_gained_test(self, requirement: Requirement) -> bool:
        return not self._revision.old_keys[requirement.node.key]

    def _read_function(self, depth: int) -> list[Protection]:
        loss, after = self.loss, self._revision.after
        return protections.find_in_function(
            self._reader, after, self._new, loss.code, on_every_path=loss.was_on_every_path, depth=depth
        )

    @cached_property
    def in_function(self) -> list[Protection]:
        """All that the function now requires before the code runs."""
        found = self._read_function(self._depth)
        if not self._revision.after.name and not self.loss.code:  # loose statements have no order to go by
            return [protection for protection in found if self._revision.is_gained(protection.use)]
        return found

    @cached_property
    def gained(self) -> list[Protection]:
        """What it requires there and did not before."""
        before, route = self._revision.before, find_route(self.loss.node)
        if not self.in_function or not (before.name or route):
            return [protection for protection in self.in_function if self._is_added(protection)]
        old = protections.find_in_function(
            self._reader, before, self._old, route, on_every_path=False, depth=self._depth
        )
        kept = {one.requirement.meaning for one in old if self.loss.node not in (one.use, one.requirement.node)}
        return [
            one
            for one in self.in_function
            if one.requirement.meaning not in kept or self._absorbs(one.use) or self._is_new_decorator(one.use)
        ]

    def _is_new_decorator(self, use: n.Node) -> bool:
        """Such a one is new even if a callee has long had its like, perhaps for another permission."""
        names = {n.last_name(one) for one in self._revision.before.decorators}
        return use in self._revision.after.decorators and n.last_name(use) not in names

    def _absorbs(self, use: n.Node) -> bool:
        """Whether another use of the same check was given more to go by, as when two become one."""
        lost = self.loss.node
        is_alike = isinstance(use, n.Call) and isinstance(lost, n.Call) and use.callee.key == lost.callee.key
        others = (one for one in self._revision.lost(n.Call) if one is not lost and one.name == n.last_name(use))
        return (
            is_alike and self._revision.is_gained(use) and any(len(one.children) < len(use.children) for one in others)
        )

    @property
    def is_still_made(self) -> bool:
        """Whether all that it required is still required before the code runs, here or in what this calls."""
        is_repeated = self._repeats(protection.requirement for protection in self.in_function)
        return (is_repeated and not self.lesser) or self._is_passed_by_name or self._is_asked_of_another

    @property
    def is_renamed(self) -> bool:
        """Whether the function now uses a definition that has the lost one's code, under another name."""
        old = self._describe(self.loss.node, self._old)
        uses = [node for node in self._revision.gained_nodes if isinstance(node, n.Name | n.Attribute)]
        is_same = bool(old) and any(self._describe(use, self._new) == old for use in uses)
        return is_same or any(map(self._is_renamed_class, uses))

    def _is_renamed_class(self, use: n.Node) -> bool:
        """Whether a deleted class lives on, edited, as a new one: with nearly all of its words."""
        sides = ((self._old, self.loss.node), (self._new, use))
        old, new = (file.lookup_dotted(n.dotted(name), file.scope, "type").follow() for file, name in sides)
        if not (isinstance(old, ClassSymbol) and isinstance(new, ClassSymbol) and old.node and new.node):
            return False
        elsewhere = ((old, self._new), (new, self._old))
        if any(cls.name in find_words(file.project.layout.read(cls.path) or "") for cls, file in elsewhere):
            return False
        before, after = (set(find_words(one.node.text)) for one in (old, new) if one.node)
        return len(before & after) >= _RENAMED_SHARE * len(before)

    @property
    def is_superseded(self) -> bool:
        """Whether the predicate is deleted, and one that is named like it is asked in its place."""
        old, new = self.loss.node, self._revision.shared(align).get(self.loss.node)
        if not (self.loss.check and isinstance(old, n.Call) and isinstance(new, n.Call) and self._deleted):
            return False
        return to_phrase(old.name).split()[:1] == to_phrase(new.name).split()[:1] == ["can"]

    @cached_property
    def successors(self) -> list[Requirement]:
        """The new requirements that can stand for the lost ones."""
        return [] if self.lesser else [one.requirement for one in self.gained if self._can_replace(one.requirement)]

    @cached_property
    def lesser(self) -> n.Node | None:
        """What replaces it, if that lets in anyone who is signed in, or is named for reading where it was not."""
        if self.loss.check and any(one.requirement.node.key == self.loss.node.key for one in self.in_function):
            return None
        old = to_phrase(n.last_name(find_name(self.loss.node)))
        for protection in self.in_function:
            node = protection.requirement.node if isinstance(protection.use, n.If) else protection.use
            new = to_phrase(n.last_name(find_name(node)))
            reads_only = _LETS_READ.search(new) and not _LETS_WRITE.search(new) and not _LETS_READ.search(old)
            is_alike = not set(old.split()).isdisjoint(new.split())
            if reads_only and is_alike and self._revision.is_gained(node) and self._still_exists():
                return node
        return None

    @property
    def login(self) -> Protection | None:
        """A new requirement of a login, which is not enough if more was lost."""
        return next((protection for protection in self.gained if protection.requirement.kind == "login"), None)

    @cached_property
    def _deleted(self) -> list[n.Node]:
        """The code of the functions that made the check, where the change deletes them."""
        symbols = (one for one in map(self._old.callee, self._list_calls()) if isinstance(one, Declared))
        gone = (one for one in symbols if one.name not in find_words(self._new.project.layout.read(one.path) or ""))
        return [body for symbol in gone for body, _ in list_bodies(symbol)]

    @property
    def is_moved(self) -> bool:
        """Whether the function that made the check is gone, and the change adds most of its lines to other code."""
        lines = [line for body in self._deleted for line in body.text.split("\n")[1:] if "(" in line]
        return 2 * sum(map(self._comparison.change_index.added.has_lines, lines)) > len(lines) > 1

    @property
    def is_called_elsewhere(self) -> bool:
        """Whether the change adds the same check to another file or method, which may be on the way here."""
        node, comparison = self.loss.node, self._comparison
        if is_attached(node):
            return False
        is_in_a_class = self._old.enclosing_class(node) is not None
        added = (comparison.change_index.added.has_word(call.name, comparison.path) for call in self._list_calls()[:1])
        return any(added) or (is_in_a_class and self._revision.has_moved(node))

    @property
    def is_reimplemented(self) -> bool:
        """Whether the route's handler now calls something that can refuse, in the place of lost middleware."""
        route = self.loss.code if find_route(self.loss.node) else None
        handlers = (pair for name in (route.walk() if route else ()) for pair in list_bodies(self._new.resolve(name)))
        calls = ((call, file) for body, file in handlers for call in body.find(n.Call) if acts_on_result(call))
        is_added = self._comparison.change_index.added.has_lines
        callees = (file.callee(call) for call, file in calls if is_added(file.document.lines[call.line - 1]))
        return any(names_a_refusal(body.text) for callee in callees for body, _ in list_bodies(callee))

    @property
    def _is_asked_of_another(self) -> bool:
        """Whether the same question stands in the same place, and only the way to the user is written otherwise."""
        old, new = self.loss.node, self._revision.shared(align).get(self.loss.node)
        if not (self.loss.check and isinstance(old, n.Call | n.Attribute) and new and type(new) is type(old)):
            return False
        is_same = n.last_name(old) == n.last_name(new) and [one.key for one in old.children[1:]] == [
            one.key for one in new.children[1:]
        ]
        return is_same and set(spell(old).split()) <= set(spell(new).split())

    @property
    def _is_passed_by_name(self) -> bool:
        """Whether the predicate is now handed to something else to call, as in `.filter(resolver::isAdmin)`."""
        names = {call.name for call in self._list_calls()[:1]} if self.loss.check else set()
        uses = (one for one in self._revision.gained_nodes if not isinstance(one, n.Call) and not is_callee(one))
        return any(isinstance(use.parent, n.Call) and re.split(r"\W", use.text)[-1] in names for use in uses)

    def _list_calls(self) -> list[n.Call]:
        """The calls that made the check: in it, or in the assignment of a variable that it tests."""
        origins = self._reader.list_origins(self.loss.node) if self.loss.check else []
        return [call for node in (self.loss.node, *origins) for call in node.find(n.Call)]

    @property
    def is_reworked(self) -> bool:
        statements = (node for node in self._revision.gained_nodes if isinstance(node.parent, n.Block))
        return sum(not is_logging(node) for node in statements) > _MAX_NEW_STATEMENTS

    @property
    def is_split_off(self) -> bool:
        """Whether a new function makes the check, and took over the name or most of the code of this one."""
        revision, key = self._revision, self.loss.node.key
        for function in self._comparison.added_functions:
            keys = {node.key for node in function.walk()}
            taken = sum(node.key in keys for node in revision.lost_nodes)
            if key in keys and (function.name == revision.before.name or 2 * taken > len(revision.old_nodes)):
                return function.name == revision.before.name or not (self.loss.code and is_effect(self.loss.code))
        return False

    @property
    def is_reworked_with_checks(self) -> bool:
        """Whether much of the function is new, and it makes a new check on some path."""
        revision = self._revision
        if not (revision.after.name and self.is_reworked):
            return False
        found = protections.find_in_function(self._reader, revision.after, self._new, None, on_every_path=False)
        return any(self._can_replace(one.requirement) and revision.is_gained(one.use) for one in found)

    @property
    def is_on_the_class(self) -> bool:
        """Whether the function's class makes the check; or, for a class, one of its methods now does."""
        after = self._revision.after
        at = after.body.statements[0] if not after.name and after.body.statements else after
        found = protections.find_on_class(self._reader, at, self._new)
        known = {one.meaning for one in protections.find_on_class(self._reader, self._revision.before, self._old)}
        if not (after.name and after.body.statements) and (cls := self._new.enclosing_class(at)):
            pairs = (pair for pair in self._comparison.pairs if pair.owner == cls.local_name and pair.after)
            methods = () if after.name and self._leaves_a_route_open(cls.local_name) else pairs
            for _, old, new in methods:
                found += self._reader.read_function(new, self._new) if new else []
                known |= {one.meaning for one in (self._reader.read_function(old, self._old) if old else ())}
        is_replaced = any(self._can_replace(one) for one in found if one.meaning not in known)
        return self._repeats(found) or is_replaced or self._is_on_each_method()

    def _is_on_each_method(self) -> bool:
        """Whether the check left a set-up method, and each public method is edited and has a decorator that checks."""
        after, cls = self._revision.after, self._new.enclosing_class(self._revision.after)
        if not cls or after.name not in ("init", "initialize", self._new.semantics.constructor or cls.name):
            return False
        changed = {pair.after for pair in self._comparison.pairs if pair.after}
        methods = (one.node for one in self._new.document.list_definitions("function") if one.owner == cls.local_name)
        public = [one for one in methods if isinstance(one, n.Function) and one is not after]
        public = [one for one in public if not {"private", "protected"} & set(one.modifiers)]
        return bool(public) and all(
            method in changed
            and any(self._can_replace(one) for _, one in self._reader.read_signature(method, self._new))
            for method in public
        )

    def _leaves_a_route_open(self, owner: str) -> bool:
        """Whether one of the routes that a class had has no check of its own, and is not meant to be public."""
        added = set(self._comparison.added_functions)
        functions = self._new.document.list_definitions("function")
        members = (one for one in functions if one.owner == owner and one.node not in added)
        endpoints = (Endpoint(route, self._new, self._reader) for route in list_routes(self._new, members))
        return any(one.route.is_routed and not (one.is_public or one.guards) for one in endpoints)

    @property
    def is_on_the_router(self) -> bool:
        code = self.loss.code
        around = [code, *code.ancestors()] if code else []
        routes = (find_route(node.args[-1]) for node in around if isinstance(node, n.Call) and node.args)
        found = list(protections.find_on_routers(self._reader, self._comparison, next(filter(None, routes), None)))
        own = [protection.requirement for protection in found if protection.file is self._new]
        added = (protection.requirement for protection in found if self._is_added(protection))
        if self._revision.after.name and not find_route(self.loss.node):
            own += protections.find_on_application(self._revision.after, self._new)
        return self._repeats(own) or any(map(self._can_replace, added)) or self._is_declared

    @property
    def _is_declared(self) -> bool:
        """Whether the framework is told to make such a check first: anew, or in some of the same words."""
        if not self._revision.after.name:
            return False
        known = {one.name for one in find_declared(self._revision.before, self._old)}
        return any(
            stands_for(one.kind, lost.kind)
            and (one.name not in known or lost.kind == "login" or lost.words & set(to_phrase(one.name).split()))
            for one in find_declared(self._revision.after, self._new)
            for lost in self.lost
            if one.kind != "unknown" or one.name not in known
        )

    @property
    def is_on_the_callers(self) -> bool:
        """Whether every call and route that leads to the function makes the check first."""
        after = self._revision.after
        if not after.name or find_route(self.loss.node):  # a route's requests do not pass through those callers
            return False
        ways = protections.find_on_callers(self._reader, self._comparison, after, self._new)
        return bool(ways) and all(
            self._repeats(one.requirement for one in way)
            or any(self._can_replace(one.requirement) and self._is_added(one) for one in way)
            for way in ways
        )

    def _repeats(self, requirements: Iterable[Requirement]) -> bool:
        """Whether these include all that was lost. Any privilege implies a login."""
        meanings = {requirement.meaning for requirement in requirements}
        has_privilege = any(kind == "privilege" for kind, _ in meanings)
        return bool(self.lost) and all(
            one.meaning in meanings or (one.kind == "login" and has_privilege) for one in self.lost
        )

    def _can_replace(self, requirement: Requirement) -> bool:
        kinds = {lost.kind for lost in self.lost}
        if requirement.kind == "csrf" or kinds == {"csrf"}:
            return requirement.kind == "csrf" and kinds == {"csrf"}
        return requirement.kind != "login" or "privilege" not in kinds

    def _is_added(self, protection: Protection) -> bool:
        """Whether the change wrote the line that applies a requirement, or the test itself."""
        places = ((protection.use, protection.file), (protection.requirement.node, protection.requirement.file))
        lines = (file.document.lines[node.line - 1] for node, file in places)
        return any(map(self._comparison.change_index.added.has_lines, lines))

    def _still_exists(self) -> bool:
        """Whether the lost check's definition is still there, and so was not renamed."""
        symbol = self._old.resolve(find_name(self.loss.node)).follow()
        file = self._new.project.file(symbol.path) if isinstance(symbol, Declared) else None
        return not isinstance(symbol, Declared) or bool(file and file.resolve_name(symbol.local_name))

    @staticmethod
    def _describe(use: n.Node, file: FileSymbols) -> list[str]:
        """What a name stands for, whatever it is called."""
        symbol = file.resolve(find_name(use)).follow()
        bodies = [(body.body if isinstance(body, n.Function) else body).key for body, _ in list_bodies(symbol)]
        return bodies or [symbol.external_name] * bool(symbol.external_name)


def _make_reader(_: FileComparison) -> RequirementReader:
    return RequirementReader()
