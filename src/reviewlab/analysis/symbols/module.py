"""A module or package of the project, and what it exports."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.symbols.scoping import WHOLE_EXPORT, Location, Scoping
from reviewlab.analysis.symbols.symbol import UNKNOWN, Missing, Symbol, Usage
from reviewlab.analysis.syntax import nodes as n

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols
    from reviewlab.analysis.symbols.project import ProjectSymbols


class ModuleSymbol(Symbol):
    """A Python or JavaScript file, or a Go or Java package. A Python folder with no `__init__.py` has no `paths`."""

    def __init__(self, project: "ProjectSymbols", location: Location, scoping: Scoping) -> None:
        self.project = project
        self.paths = location.paths
        self.name = location.name
        self._location = location
        self._scoping = scoping

    @property
    def qualified_name(self) -> str:
        return self._scoping.name_module(self.paths[0], self.project.layout) if self.paths else self.name

    @property
    def file(self) -> "FileSymbols | None":
        """Its file, if it has exactly one."""
        return self.project.file(self.paths[0]) if len(self.paths) == 1 else None

    def member(self, name: str, usage: Usage = "value") -> Symbol:
        found: Symbol = self.project.answer((self, name, usage), lambda: self._find(name, usage), UNKNOWN)
        if self._location.is_guess:
            return found or UNKNOWN
        if found or not (inner := self._scoping.locate_submodule(self._location, name, self.project.layout)):
            return found
        return found if inner.status == "missing" else self.project.load(inner, self._scoping)

    def members(self) -> dict[str, Symbol]:
        """The names that it declares, imports or passes on, but not its submodules. This parses all of its files."""
        return {name: self.member(name) for name in self._list_names()}

    @property
    def is_complete(self) -> bool:
        """Whether it has no names but `members` and its submodules."""
        is_closed = not self._location.is_guess and isinstance(self._find("no such name", "value"), Missing)
        return is_closed and all(map(self.project.file, self.paths))

    @property
    def value(self) -> Symbol:
        """What importing it whole gives: itself, unless it sets `module.exports` to something else."""
        if self._scoping.is_dynamic and (file := self.file) and WHOLE_EXPORT in file.exports.bindings:
            return (file.exports.find(WHOLE_EXPORT, "value") or UNKNOWN).follow()
        return self

    def _list_names(self) -> list[str]:
        def collect() -> list[str]:
            files = [file for path in self.paths if (file := self.project.file(path))]
            names = [name for file in files for name in file.exports.bindings if name not in ("*", WHOLE_EXPORT)]
            for module in (module for file in files for module in file.passed_on):
                if isinstance(module, ModuleSymbol):
                    names += filter(module.shares, module._list_names())
            return names

        return self.project.answer((self, "names"), collect, [])

    @property
    def shows_all(self) -> bool:
        """Whether it has no files but its `paths`."""
        return self._scoping.is_closed(self._location, self.project.layout)

    def may_declare(self, name: str) -> bool:
        """Whether one of its files declares a name, or may although it cannot be read."""
        files = map(self.project.file, self._scoping.select_files(self._location, name, self.project.layout))
        return any(not file or name in file.exports.bindings for file in files)

    def list_extending(self, method: str) -> list[str]:
        return self._scoping.list_extending(self._location, method, self.project.layout)

    def may_supply(self, use: n.Name | n.Attribute) -> bool:
        return self._scoping.may_be_foreign(use, self._location, self.project.layout)

    def shares(self, name: str) -> bool:
        """Whether a wildcard import of this module would take `name`."""
        file = self.file if self._scoping.is_dynamic else None
        return not file or self._scoping.is_public(file.document.root, name)

    def _find(self, name: str, usage: Usage) -> Symbol:
        layout = self.project.layout
        files = [self.project.file(path) for path in self._scoping.select_files(self._location, name, layout)]
        found = [symbol for file in files if file and (symbol := file.exports.find(name, usage)) is not None]
        if found:
            # Go may declare a name once for each platform. What another module lacks is that import's fault.
            return (found[0] or UNKNOWN) if len(found) == 1 else UNKNOWN
        if (value := self.value) is not self:
            return value.member(name, usage) or UNKNOWN
        passed = search_wildcards((module for file in files if file for module in file.passed_on), name, usage)
        if passed is not None:
            return passed
        is_closed = all(file and not file.is_open for file in files) and self.shows_all
        return Missing(name, self) if is_closed and name not in self._scoping.module_attributes else UNKNOWN


def search_wildcards(modules: Iterator[Symbol], name: str, usage: Usage) -> Symbol | None:
    """What wildcard imports give for a name; None if they certainly do not give it."""
    result: Symbol | None = None
    for module in reversed(list(modules)):
        if isinstance(module, ModuleSymbol) and not module.shares(name):
            continue
        found = UNKNOWN if module.external_name else module.member(name, usage)
        if found:
            return found
        if not isinstance(found, Missing):
            result = UNKNOWN
    return result
