"""The checks that routes, controllers and hooks declare: those that a change takes away, and what still stands."""

from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter

from reviewlab.analysis.access.lowerings import ranks_lower
from reviewlab.analysis.access.permissions import to_phrase
from reviewlab.analysis.access.requirements import RequirementReader
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.languages.declared_access import DeclaredCheck, Guarded, declared_access_of
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import FunctionSymbol
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.paths import is_test
from reviewlab.core.text import find_words

_MAX_FILES = 12  # that name a handler's class and declare checks


def list_guarded(file: FileSymbols) -> list[Guarded]:
    table = declared_access_of(file.document.language)
    return file.project.answer((file, "guarded"), lambda: list(table.list_guarded(file)), [])


def find_declared(function: n.Function, file: FileSymbols) -> list[DeclaredCheck]:
    """The checks before a method: its class's, those of its parameters' classes, and those of every route to it."""
    if not (file.document.language.load("declared_access") and (cls := file.enclosing_class(function))):
        return []
    found = [check for one in list_guarded(file) if one.handler == (cls.name, function.name) for check in one.checks]
    found += _read_parameters(function, file).checks
    layout, signs = file.project.layout, declared_access_of(file.document.language).signs
    naming = (one for one in layout.search(cls.name, suffixes_like(file.path)) or () if one != file.path)
    paths = [one for one in naming if not is_test(one) and signs.search(layout.read(one) or "")][:_MAX_FILES]
    routes = (one for other in filter(None, map(file.project.file, paths)) for one in list_guarded(other))
    ways = [one.checks for one in routes if one.handler in ((cls.name, function.name), (cls.name, ""))]
    kinds = set.intersection(*({check.kind for check in way} for way in ways)) if ways else set()
    return found + [check for way in ways for check in way if check.kind in kinds]


def _read_parameters(function: n.Function, file: FileSymbols) -> Guarded:
    """A method with the checks that its parameters' classes make when they are injected, as a form request does."""
    checks = []
    for parameter in function.parameters:
        if isinstance(cls := file.parse_type(parameter.type, function).symbol, ClassSymbol):
            own = (one for one in list_guarded(cls.file) if one.handler == (cls.name, ""))
            checks += [check._replace(node=parameter) for one in own for check in one.checks]
    return Guarded(function.name, function, checks, inline=function)


def stands_for(kind: str, lost: str) -> bool:
    """Whether a check of one kind may do the work of a lost one. Any privilege implies a login."""
    if "csrf" in (kind, lost):
        return lost == "csrf" and kind in ("csrf", "unknown")
    return kind != "login" or lost == "login"


class DeclaredLoss:
    """A check that a route, action or hook had, and no longer has."""

    def __init__(self, comparison: FileComparison, check: DeclaredCheck, before: Guarded, after: Guarded) -> None:
        self.comparison = comparison
        self.check = check
        self.before = before
        self.after = after

    @cached_property
    def _successors(self) -> list[DeclaredCheck]:
        known = {one.name for one in self.before.checks}
        return [one for one in self.after.checks if one.name not in known and stands_for(one.kind, self.check.kind)]

    @property
    def lesser(self) -> DeclaredCheck | None:
        """What replaces it, if all of that asks for less by its words."""
        is_lower = all(ranks_lower(to_phrase(self.check.name), to_phrase(one.name)) for one in self._successors)
        return self._successors[0] if self._successors and is_lower else None

    @property
    def is_replaced(self) -> bool:
        is_implied = self.check.kind == "login" and any(
            one.kind in ("login", "privilege") and one.name not in ("signed", "verified") for one in self.after.checks
        )
        phrase = to_phrase(self.check.name)
        is_implied |= any(ranks_lower(to_phrase(one.name), phrase) for one in self.after.checks)
        return is_implied or (bool(self._successors) and not self.lesser)

    @property
    def is_made_for_the_handler(self) -> bool:
        """Whether the code behind it makes such a check itself, or has one declared in another place."""
        handlers, own = list(self._list_handlers()), {one.name for one in self.after.checks}
        return bool(handlers) and all(
            any(stands_for(kind, self.check.kind) for kind in self._list_kinds(function, file, own))
            for function, file in handlers
        )

    def _list_kinds(self, function: n.Function, file: FileSymbols, own: set[str]) -> Iterator[str]:
        reader, is_added = RequirementReader(), self.comparison.change_index.added.has_lines
        cls = file.enclosing_class(function)
        for one in (*reader.read_function(function, file, 2), *(reader.read_symbol(cls) if cls else ())):
            yield one.kind
        for check in find_declared(function, file):
            if check.name not in own and (check.kind != "unknown" or is_added(check.node.text)):
                yield check.kind

    def _list_handlers(self) -> Iterator[tuple[n.Function, FileSymbols]]:
        file, inline, method = self.comparison.new.symbols, self.after.inline, self.after.handler[1]
        if isinstance(inline, n.Function):
            yield inline, file
        elif inline:
            named = next((one for one in map(file.resolve, inline.walk()) if isinstance(one, ClassSymbol)), None)
            member = named.member(method or "__invoke", "call") if named else None
            yield from ((one, member.file) for one in member.nodes) if isinstance(member, FunctionSymbol) else ()

    @property
    def is_declared_elsewhere(self) -> bool:
        """Whether the change declares such a check in a place whose reach is not known, such as for a whole file."""
        comparison, index = self.comparison, self.comparison.change_index
        signs, words = declared_access_of(comparison.new.document.language).signs, find_words(self.check.name)
        project = comparison.new.symbols.project
        for path, added in index.added.texts.items():
            if path == comparison.path or path in index.tests or not (file := project.file(path)):
                continue
            if signs.search(file.document.text) and (self.check.name in added or words <= find_words(added)):
                # Routes and actions of its own account for it, unless the check came with their file's group.
                declared = [one for one in list_guarded(file) if any(one.handler) or "::" in one.name]
                if not any(check.name == self.check.name for one in declared for check in one.checks):
                    return True
        return False


def find_declared_losses(comparison: FileComparison) -> Iterator[DeclaredLoss]:
    for revision in (one for one in list_revisions(comparison) if any(each.type for each in one.lost(n.Parameter))):
        was = _read_parameters(revision.before, comparison.old.symbols)
        now = _read_parameters(revision.after, comparison.new.symbols)
        kept = {check.name for check in now.checks}
        lost = (check for check in was.checks if check.name not in kept and revision.is_lost(check.node))
        yield from (DeclaredLoss(comparison, check, was, now) for check in lost if check.kind != "unknown")
    old, new = (group_by(list_guarded(side.symbols), attrgetter("name")) for side in (comparison.old, comparison.new))
    for name, before in old.items():
        if len(after := new.get(name, [])) != len(before):
            continue
        for was, now in zip(before, after, strict=True):
            kept = {check.name for one in after for check in one.checks}
            lost = (check for check in was.checks if check.name not in kept and check.kind != "unknown")
            yield from (DeclaredLoss(comparison, check, was, now) for check in lost)
