"""Finds the cycles that new imports close, and the orders of loading in which they fail."""

import posixpath
from typing import NamedTuple

from reviewlab.analysis.imports.graph import Edge, ImportGraph
from reviewlab.analysis.imports.simulation import Failure, Simulation

_MAX_ENTRIES = 40


class BrokenCycle(NamedTuple):
    """A cycle that begins with a new import. It has no `failure` in a language that forbids all cycles.

    `reach` says which starts fail: `always`, that of a `program`, that of a `module` which nothing in the project
    imports, or only `hypothetical` ones, since the project's own code always enters the cycle at a safe place.
    """

    route: list[Edge]
    reach: str = "always"
    failure: Failure | None = None
    entry: str = ""


def find_broken_cycle(new: ImportGraph, old: ImportGraph, path: str) -> BrokenCycle | None:
    """A cycle through a file's new imports that fails, and did not before."""
    known = {(edge.target, edge.names) for edge in old.list_edges(path)}
    added = [edge for edge in new.list_edges(path) if (edge.target, edge.names) not in known]
    folder, is_forbidden = posixpath.dirname(path), new.loading.forbids_cycles

    def is_home(target: str) -> bool:
        return posixpath.dirname(target) == folder if is_forbidden else target == path

    routes, dead_ends = [], set[str]()
    for edge in added:
        seen = set(dead_ends)
        if route := new.find_route(edge, is_home, seen):
            routes.append(route)
        else:
            dead_ends = seen
    if not routes:
        return None
    return BrokenCycle(routes[0]) if is_forbidden else _find_failure(new, old, routes)


def _find_failure(new: ImportGraph, old: ImportGraph, routes: list[list[Edge]]) -> BrokenCycle | None:
    members = {edge.path for route in routes for edge in route}

    def start(entry: str) -> Failure | None:
        failure = Simulation(new, members).start(entry)
        is_ours = failure and not members.isdisjoint([failure.path, *(edge.path for edge in failure.chain)])
        return failure if is_ours and not Simulation(old, members).start(entry) else None

    def blame(entry: str, failure: Failure, reach: str) -> BrokenCycle:
        taken = {(edge.path, edge.line) for edge in failure.chain}
        route = next((route for route in routes if (route[0].path, route[0].line) in taken), routes[0])
        return BrokenCycle(route, reach, failure, entry)

    results = {entry: start(entry) for entry in sorted(members)[:_MAX_ENTRIES]}
    if not (failures := {entry: failure for entry, failure in results.items() if failure}):
        return None
    entry, failure = next(iter(failures.items()))
    # The failure may run through modules off the route, and a start from one of those may load them all.
    others = sorted({failure.path, *(edge.path for edge in failure.chain)} - members)[:_MAX_ENTRIES]
    if len(failures) == len(results) and all(Simulation(new, members).start(other) for other in others):
        return blame(entry, failure, "always")
    dependents = sorted(new.list_dependents(routes[0][0].path))
    programs = [one for one in dependents if new.loading.is_program(one, new.project.layout.read(one) or "")]
    roots = [one for one in dependents if one not in new.importers]
    # An undefined name that no program meets is not worth a word for the sake of a test or a script.
    for reach, entries in (("program", programs), ("module", roots if failure.raises or not programs else [])):
        for other in entries[:_MAX_ENTRIES]:
            if found := start(other):
                return blame(other, found, reach)
    return blame(entry, failure, "hypothetical" if programs or roots else "module")
