"""The check that the endpoints around a new one have in common, and that it lacks."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from reviewlab.analysis.access import protections
from reviewlab.analysis.access.endpoints import Endpoint, Guard, read_attached
from reviewlab.analysis.access.neighbours import MIN_SIBLINGS, FileEndpoints
from reviewlab.analysis.access.requirements import Requirement, RequirementReader
from reviewlab.analysis.access.routes import Route, list_routes
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.paths import is_test

_MAX_FILES = 4


class Gap(NamedTuple):
    """An endpoint that lacks a `guard` of its siblings."""

    comparison: FileComparison
    endpoint: Endpoint
    guard: Guard
    siblings: list[Endpoint]

    @property
    def serves_the_caller(self) -> bool:
        """Whether it works with the signed-in user, where what it lacks is more than a login."""
        is_signed_in = bool(self.endpoint.guards) or not self.guard.is_attached
        return is_signed_in and self.endpoint.uses_the_caller and not self.endpoint.picks_a_record

    @property
    def is_covered(self) -> bool:
        """Whether its class, its route, or something that is installed for many routes asks as much."""
        node, file, reader = self.endpoint.route.node, self.endpoint.file, RequirementReader()
        found = [*protections.find_on_class(reader, node, file), *self._list_installed(reader)]
        found += protections.find_on_application(node, file)
        if isinstance(node, n.Function):
            ways = protections.find_on_callers(reader.refuel(), self.comparison, node, file)
            found += [one.requirement for way in ways for one in way] if all(ways) else []
        elif isinstance(node, n.Class):
            wrapped = list(self._list_wrapped_routes(reader.refuel(), node.name))
            found += [guard.requirement for guards in wrapped for guard in guards] if all(wrapped) else []
        needs_more = self.guard.requirement.kind == "privilege"
        return any(one.kind == "privilege" if needs_more else one.kind != "csrf" for one in found)

    def _list_wrapped_routes(self, reader: RequirementReader, name: str) -> Iterator[list[Guard]]:
        """The checks around each use of a class of views, as in `login_required(Notes.as_view())`."""
        own = self.endpoint.file
        paths = own.project.layout.search(name, suffixes_like(own.path)) or []
        routing = [path for path in paths if not is_test(path) and ".as_view(" in (own.project.layout.read(path) or "")]
        for file in filter(None, map(own.project.file, routing[:_MAX_FILES])):
            tables = (one.node for one in file.document.outline if name in one.text)
            for call in (call for table in tables for call in table.find(n.Call)):
                if call.name == "as_view" and n.last_name(call.receiver) == name:
                    wrappers = (one.callee for one in call.ancestors() if isinstance(one, n.Call))
                    yield [guard for one in wrappers for guard in read_attached(reader, one, file)]

    def _list_installed(self, reader: RequirementReader) -> Iterator[Requirement]:
        own, route = self.endpoint.file, self.endpoint.route
        router = route.group[1] if isinstance(route.group, tuple) and route.is_routed else ""
        stem = re.sub(r"/(index|__init__)$", "", own.path.partition(".")[0]).rpartition("/")[2]
        files = [] if isinstance(route.node, n.Call) else [own]  # a call's own router has been read
        settings = ["REST_FRAMEWORK"] * isinstance(route.node, n.Class)
        settings += ["requestMatchers", "antMatchers"] * ("Mapping" in route.node.text)
        for word in (stem, *settings):
            paths = own.project.layout.search(word, suffixes_like(own.path)) or []
            files += protections.open_installers(own, [path for path in paths if path != own.path])
        for file in files:
            for installer, applied in protections.find_installed(file):
                call = installer if isinstance(installer, n.Call) else installer.parent
                if (
                    isinstance(call, n.Call)
                    and n.last_name(call.receiver).endswith("Matchers")
                    and isinstance(call.receiver, n.Call)
                ):
                    prefixes = (one.text.strip('"').partition("*")[0].rstrip("/") for one in call.receiver.args)
                    is_ours = any(f'"{prefix}' in own.document.text for prefix in prefixes if prefix[:1] in "/")
                elif file is own:
                    line = file.document.lines[(installer.enclosing(n.Assign) or installer).line - 1]
                    is_ours = not router or bool(re.match(rf"\W*({re.escape(router)}|app)\b", line))
                else:
                    is_mount = isinstance(call, n.Call) and (len(call.args) > 1 or call.name == "include_router")
                    is_ours = not (call and is_mount) or stem.rstrip("s").lower() in call.text.lower()
                # The same middleware with no argument asks for less than it does with one.
                is_bare = (
                    isinstance(applied, n.Call)
                    and not applied.args
                    and applied.name == self.guard.name
                    and applied.key != self.guard.use.key
                )
                if is_ours and not is_bare:
                    yield from (one.requirement for one in read_attached(reader, applied, file))


class Siblings:
    """Compares the new endpoints of a changed file with their siblings."""

    def __init__(self, comparison: FileComparison) -> None:
        self._comparison = comparison
        self._file = comparison.new.symbols
        self._endpoints = FileEndpoints(self._file)

    def find_gaps(self) -> Iterator[Gap]:
        for endpoint in self._list_added():
            siblings = self._endpoints.choose_siblings(endpoint)
            if len(siblings) >= MIN_SIBLINGS and (guard := _find_missing(endpoint, siblings)):
                yield Gap(self._comparison, endpoint, guard, siblings)

    def _list_added(self) -> Iterator[Endpoint]:
        """The endpoints that the change wrote. One that was edited, renamed or moved is not new."""
        comparison, file = self._comparison, self._comparison.file
        added = [one for one in self._endpoints.all if one.route.node.line in file.added]
        old = list_routes(comparison.old.symbols) if added and file.before else []
        known = {one.label for one in old}
        gone = {one.handler.key for one in old if one.node.line in file.removed}
        edited = {pair.after for pair in comparison.pairs if pair.before}
        for endpoint in added:
            route = endpoint.route
            is_old = route.label in known or route.node in edited or route.handler.key in gone
            if not (is_old or comparison.has_moved_here(range(route.node.line, route.node.end_line + 1))):
                yield from [endpoint] * (route.is_routed or not self._is_a_helper(route))

    def _is_a_helper(self, route: Route) -> bool:
        """Whether what looks like a handler is middleware, or is called or extended by other code of the file."""
        if re.search(r"\b(next|Next|ServeHTTP)\(", route.node.text):
            return True
        return route.name != route.method and self._calls[route.name] > 1

    @cached_property
    def _calls(self) -> Counter[str]:
        """How often each name is defined, called or extended."""
        text = self._file.document.text
        bases = re.findall(r"\w+", " ".join(re.findall(r"(?m)^class \w+\((.*)", text)))
        return Counter([*re.findall(r"\b(\w+)\(", text), *bases])


def _find_missing(endpoint: Endpoint, siblings: list[Endpoint]) -> Guard | None:
    route, theirs = endpoint.route, []
    # The checks inside a handler that is declared apart count at the handler, and not at its route or class.
    is_apart = isinstance(route.node, n.Call | n.Class) and not any(route.handler.find(n.Function))
    for sibling in siblings:
        theirs.append(
            [guard for guard in sibling.guards if guard.is_attached or (guard.is_deliberate and not is_apart)]
        )
        if not theirs[-1]:
            return None
    names = set.intersection(*({guard.name for guard in guards} for guards in theirs))
    shared, own = [guard for guard in theirs[0] if guard.name in names], endpoint.guards
    if not own and (attached := next((guard for guard in shared if guard.is_attached), None)):
        return attached
    # The other checks are about a privilege, or about one record. They fit only an endpoint that does the like.
    is_alike = endpoint.writes or not all(sibling.writes for sibling in siblings)
    if not is_alike or any(guard.requirement.kind != "login" and guard.name not in names for guard in own):
        return None
    for guard in shared if own or not endpoint.writes else shared or theirs[0]:
        is_lacking = not own or (guard.requirement.kind == "privilege" and guard.name not in {one.name for one in own})
        is_general = guard.is_attached or guard.requirement.kind == "login" or "admin" in guard.requirement.words
        if is_lacking and ((is_general and guard.name in names) or endpoint.picks_a_record):
            return guard
    return None
