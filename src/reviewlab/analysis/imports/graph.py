"""The imports between a project's files that run when they load."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from reviewlab.analysis.languages.loading import Loading
from reviewlab.analysis.languages.registry import entry_of
from reviewlab.analysis.symbols.layout import list_ancestors
from reviewlab.analysis.symbols.project import ProjectSymbols
from reviewlab.analysis.symbols.scoping import Location, load_scoping
from reviewlab.analysis.syntax.language import load_table

MAX_FILES = 1500  # that are read; the others seem to import nothing


class Edge(NamedTuple):
    """An import in `path` that loads the file `target`, and takes `names` from it at once."""

    path: str
    line: int
    target: str
    names: tuple[str, ...] = ()
    is_hoisted: bool = False


class ImportGraph:
    """One language family's import graph in one revision. It reads a file when it is first asked about."""

    def __init__(self, project: ProjectSymbols, family: str) -> None:
        self.project = project
        self.loading: Loading = load_table(family, "loading")
        self._family = family
        self._scoping = load_scoping(family)
        self._edges: dict[str, list[Edge]] = {}
        self._locations: dict[tuple[str, str], Location] = {}

    def list_edges(self, path: str) -> list[Edge]:
        """A file's imports of the project's files, in the order in which they run."""
        if path not in self._edges:
            edges = self._read_edges(path) if len(self._edges) < MAX_FILES else ()
            self._edges[path] = sorted(edges, key=lambda edge: not edge.is_hoisted)
        return self._edges[path]

    def list_packages(self, path: str) -> list[str]:
        """The files that run before this one because they stand for the folders around it, outermost first."""
        files = (
            posixpath.join(folder, self.loading.package_file) for folder in reversed(list_ancestors(path)) if folder
        )
        return [file for file in files if file != path and file in self.project.layout]

    def find_route(self, start: Edge, is_goal: Callable[[str], bool], seen: set[str]) -> list[Edge]:
        """The shortest chain of imports that begins with `start` and ends at a goal. It avoids and adds to `seen`."""
        routes = [[start]]
        for route in routes:
            if is_goal(target := route[-1].target):
                return route
            if target not in seen:
                seen.add(target)
                routes += ([*route, edge] for edge in self.list_edges(target) if edge.target not in seen)
        return []

    def list_dependents(self, path: str) -> set[str]:
        """A file, and all that load it, directly or not. This reads the whole project."""
        found, pending = {path}, [path]
        while pending:
            importers = self.importers.get(pending.pop(), set()) - found
            found |= importers
            pending += importers
        return found

    @cached_property
    def importers(self) -> dict[str, set[str]]:
        importers: dict[str, set[str]] = {}
        for path in (path for paths in self.project.layout.folders.values() for path in paths):
            if (entry := entry_of(path)) and entry.family == self._family:
                for edge in self.list_edges(path):
                    importers.setdefault(edge.target, set()).add(path)
        return importers

    def _read_edges(self, path: str) -> Iterator[Edge]:
        layout = self.project.layout
        code = "" if path.endswith((".pyi", ".d.ts")) else layout.read(path) or ""
        line, offset = 1, 0
        for statement in self.loading.list_statements(path, code):
            line, offset = line + code.count("\n", offset, statement.offset), statement.offset
            if (key := (statement.module, posixpath.dirname(path))) not in self._locations:
                self._locations[key] = self._scoping.locate(layout, statement.module, path)
            if (location := self._locations[key]).status != "project":
                continue
            inner = {name: self._find_submodule(location, name) for name in statement.names}
            names = tuple(name for name in statement.names if not inner[name])
            loaded = [*self._enter(location.paths, path), *location.paths]
            for target in (target for target in loaded if target != path and entry_of(target)):
                yield Edge(path, line, target, names if target in location.paths else (), statement.is_hoisted)
            yield from (Edge(path, line, target) for paths in inner.values() for target in paths if target != path)

    def _find_submodule(self, package: Location, name: str) -> tuple[str, ...]:
        found = self._scoping.locate_submodule(package, name, self.project.layout)
        return found.paths if found else ()

    def _enter(self, targets: Iterable[str], importer: str) -> list[str]:
        """The packages around the targets, less those around the importer, which have begun to load already."""
        if not self.loading.package_file:
            return []
        own = self.list_packages(importer)
        return [package for target in targets for package in self.list_packages(target) if package not in own]
