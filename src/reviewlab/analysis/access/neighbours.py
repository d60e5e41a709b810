"""The endpoints of a file, and which of them are siblings: those that should be protected alike."""

import posixpath
from bisect import bisect_left
from functools import cached_property

from reviewlab.analysis.access.endpoints import Endpoint
from reviewlab.analysis.access.requirements import RequirementReader
from reviewlab.analysis.access.routes import EXPORTS, Route, list_routes
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax.indexes import index_by
from reviewlab.core.patterns import Pattern

MIN_SIBLINGS = 2
_MAX_SIBLINGS = 8  # on each side
_MAX_FILES = 4
_GENERIC_SEGMENT = Pattern(r"api|v\d+|ajax|")


class FileEndpoints:
    """The endpoints of one file, in order."""

    def __init__(self, file: FileSymbols) -> None:
        self._file = file
        self._reader = RequirementReader()
        self.all = [Endpoint(route, file, self._reader) for route in list_routes(file)]
        self._by_key = index_by(self.all, lambda endpoint: set(_list_keys(endpoint.route)))

    def choose_siblings(self, endpoint: Endpoint) -> list[Endpoint]:
        """The nearest for the same resource or router. Reading is often public where writing is not."""
        line = endpoint.route.node.line
        for key in _list_keys(endpoint.route)[: None if endpoint.writes else 2]:
            group = self._by_key[key] if key != "" else []
            at = bisect_left(group, line, key=lambda one: one.route.node.line)
            near = group[max(at - _MAX_SIBLINGS, 0) : at + _MAX_SIBLINGS + 1]
            near += self._neighbours if key == EXPORTS and len(near) <= MIN_SIBLINGS else []
            others = [one for one in near if one is not endpoint and not one.is_public]
            writers = [one for one in others if one.writes and endpoint.writes]
            if len(others) >= MIN_SIBLINGS:
                return writers if len(writers) >= MIN_SIBLINGS else others
        return []

    @cached_property
    def _neighbours(self) -> list[Endpoint]:
        """Where files are routes, those of the folder above and of the folders beside this one."""
        project = self._file.project
        folder, name = posixpath.split(self._file.path)
        above = posixpath.dirname(folder)
        folders = (
            one for one in sorted(project.layout.folders) if above in (one, posixpath.dirname(one)) and one != folder
        )
        paths = [path for one in folders if (path := f"{one}/{name}") in project.layout]
        files = filter(None, map(project.file, paths[:_MAX_FILES]))
        return [Endpoint(route, file, self._reader) for file in files for route in list_routes(file)]


def _list_keys(route: Route) -> list[object]:
    """What it may share with its siblings: its path's first telling segment, its router, or being routed at all."""
    has_prefix = isinstance(route.group, tuple) and route.group[0]  # that of its class
    segment = next((one for one in route.path.split("/") if not _GENERIC_SEGMENT.fullmatch(one)), "")
    resource = f"/{segment}" if segment[:1].isalpha() and not has_prefix and route.group != EXPORTS else ""
    return [resource, route.group, type(route.node) if route.is_routed and not has_prefix else ""]
