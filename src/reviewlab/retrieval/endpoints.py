"""Finds the endpoints beside one that a change adds or edits, to show how they are protected."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from reviewlab.analysis.access.routes import list_routes
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.paths import suffix
from reviewlab.core.text import split_words
from reviewlab.retrieval.abridging import list_heading, list_lines, place_statement
from reviewlab.retrieval.candidates import REPEAT, Candidate, ChangedSymbol
from reviewlab.retrieval.corpus import Corpus

if TYPE_CHECKING:
    from reviewlab.analysis.access.endpoints import Endpoint

MAX_ENDPOINTS = 3  # of one changed file
MAX_SIBLINGS = 3  # of one endpoint
MAX_FILES = 3  # of its folder, that are parsed when its own file has no other
BODY_ONLY = 0.6  # the weight where neither the route nor a check was edited
UNCHECKED = 0.5  # the weight of a sibling in which no check was recognised
_MAX_CHECKS = 3
_MAX_LINES = 6  # of a route's call, a check, the start of a handler, or the decorators above it


def find_sibling_endpoints(corpus: Corpus, file: FileSymbols, edited: Sequence[ChangedSymbol]) -> Iterator[Candidate]:
    lines = {line for changed in edited for line in changed.lines}
    touched = [
        one for one in file.document.outline if lines.intersection(range(one.line - _MAX_LINES, one.end_line + 1))
    ]
    if not any(lines.intersection(list_lines(route.node)) for route in list_routes(file, touched)):
        return
    from reviewlab.analysis.access.neighbours import FileEndpoints  # slow to import, and most changes edit no endpoint

    endpoints = FileEndpoints(file)
    own = _list_innermost(endpoints.all)
    changed = [one for one in own if lines.intersection(list_lines(one.route.node))]
    changed.sort(key=lambda one: lines.isdisjoint(_list_declaration(one)))
    others = [one for one in own if one not in changed]
    if not others:
        neighbours = filter(None, map(corpus.symbols.file, _list_neighbours(corpus, file.path)))
        others = [one for home in neighbours for one in _list_innermost(FileEndpoints(home).all)]
    for endpoint in changed[:MAX_ENDPOINTS]:
        siblings = [one for one in endpoints.choose_siblings(endpoint) if one not in changed] or others
        weight = BODY_ONLY if lines.isdisjoint(_list_declaration(endpoint)) else 1
        for place, sibling in enumerate(_choose_nearest(endpoint, siblings)):
            strength = weight * REPEAT**place * (1 if sibling.guards else UNCHECKED)
            note = f"an endpoint beside `{endpoint.route.name}`, to compare their checks"
            yield from (Candidate("endpoint", note, path, own, strength) for path, own in _show(sibling).items())
        # What its class or router applies to it is out of the diff's sight, and may be the check that it seems to lack.
        if applied := _list_inherited(endpoint):
            yield Candidate(
                "endpoint", f"what encloses the endpoint `{endpoint.route.name}`", file.path, applied, weight
            )


def _list_innermost(endpoints: Sequence["Endpoint"]) -> list["Endpoint"]:
    """Leaves out a class whose methods are endpoints themselves."""
    starts = {one.route.node.line for one in endpoints if one.route.is_routed}
    return [
        one
        for one in endpoints
        if not (isinstance(one.route.node, n.Class) and starts.intersection(list_lines(one.route.node)))
    ]


def _choose_nearest(endpoint: "Endpoint", siblings: Sequence["Endpoint"]) -> list["Endpoint"]:
    """Of those that also read or also write, the ones that share most words with it."""
    words = set(split_words(f"{endpoint.route.name} {endpoint.route.path}"))

    def order(other: "Endpoint") -> tuple[bool, int, int]:
        shared = words.intersection(split_words(f"{other.route.name} {other.route.path}"))
        return other.writes != endpoint.writes, -len(shared), abs(other.route.node.line - endpoint.route.node.line)

    return sorted(siblings, key=order)[:MAX_SIBLINGS]


def _list_declaration(endpoint: "Endpoint") -> set[int]:
    """The lines of its route, decorators and signature."""
    node = endpoint.route.node
    return set(list_heading(node) if isinstance(node, n.Function) else list_lines(node)[:_MAX_LINES])


def _list_inherited(endpoint: "Endpoint") -> set[int]:
    """The lines of its router's middleware, less inline functions that check nothing, and of its class's heading."""
    node, document = endpoint.route.node, endpoint.file.document
    outside = (one for one in endpoint.route.applied if one.line not in list_lines(node))
    checks = {guard.use for guard in endpoint.guards}
    named = (one for one in outside if one in checks or not isinstance(one, n.Function))
    lines = {line for one in named for line in list_lines(one)[:_MAX_LINES]}
    for cls in document.list_definitions("class"):
        if cls.line < node.line <= cls.end_line and (header := cls.make_header()) and header.decorators:
            lines.update(range(cls.line, header.line + 1))
    return lines


def _show(endpoint: "Endpoint") -> dict[str, set[int]]:
    """Its declaration and its checks, by path. A check that was not recognised tends to open the handler."""
    shown = {endpoint.file.path: _list_declaration(endpoint)}
    inner = [guard.use for guard in endpoint.guards if not guard.is_attached]
    for function, file in islice(endpoint.handlers, 2):
        checks = [use for use in inner if function in use.ancestors()][:_MAX_CHECKS]
        lines = {line for use in checks for line in place_statement(use)}
        if not endpoint.guards and function.body.statements:
            lines.update(range(function.body.statements[0].line, function.end_line + 1)[:_MAX_LINES])
        if lines:
            shown.setdefault(file.path, set()).update(lines, list_heading(function))
    return shown


def _list_neighbours(corpus: Corpus, path: str) -> list[str]:
    """The files of its folder whose names are most like its own, as one controller's is like another's."""
    words = set(split_words(posixpath.basename(path)))
    beside = corpus.layout.folders[posixpath.dirname(path)]
    alike = (other for other in beside if other != path and suffix(other) == suffix(path) and not corpus.is_test(other))
    return sorted(alike, key=lambda other: -len(words.intersection(split_words(posixpath.basename(other)))))[:MAX_FILES]
