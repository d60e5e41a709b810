"""What a file declares outside its functions: imports, classes, helpers, fields and constants."""

import re
from collections import defaultdict
from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition, Document


class Helper(NamedTuple):
    function: n.Function
    owner: str


class FileScope:
    def __init__(self, document: Document) -> None:
        self.semantics = document.language.semantics
        self._definitions: dict[str, list[Definition]] = defaultdict(list)
        for definition in document.outline:
            self._definitions[definition.name].append(definition)
        self.imported = {
            imported.alias: ".".join(filter(None, (imported.module, imported.name)))
            for imported in document.imports
            if imported.alias
        }
        self._packages = {imported.module.partition(".")[0] for imported in document.imports}

    def imports(self, *packages: str) -> bool:
        return not self._packages.isdisjoint(packages)

    def type_name(self, written: str) -> str:
        """The full name of a declared type, without its arguments."""
        first, dot, rest = re.split(r"[^\w.]", written.strip("\"'"), maxsplit=1)[0].partition(".")
        return self.imported.get(first, first) + dot + rest

    def class_named(self, names: tuple[str, ...]) -> str:
        """The qualified name of the class in this file that a value belongs to."""
        found = (definition for name in names for definition in self._definitions.get(name.rpartition(".")[2], ()))
        return next((definition.qualified_name for definition in found if definition.kind == "class"), "")

    def variables(self, name: str, owner: str) -> list[Definition]:
        """The assignments to a name in the nearest class, from `owner` outwards, that has any."""
        return self._nearest(name, "statement", owner)

    def helper(self, name: str, owner: str, argument_count: int) -> Helper | None:
        found = [
            Helper(definition.node, definition.owner)
            for definition in self._nearest(name, "function", owner)
            if isinstance(definition.node, n.Function)
        ]
        if self.semantics.overloads:
            found = [
                helper
                for helper in found
                if helper.function.body.statements and _takes(helper.function, argument_count)
            ]
        return found[0] if len(found) == 1 else None

    def _nearest(self, name: str, kind: str, owner: str) -> list[Definition]:
        named = [definition for definition in self._definitions.get(name, ()) if definition.kind == kind]
        searches_outwards = named and self.semantics.implicit_this
        while (
            not (found := [definition for definition in named if definition.owner == owner])
            and owner
            and searches_outwards
        ):
            owner = owner.rpartition(".")[0]
        return found


def _takes(function: n.Function, count: int) -> bool:
    if function.parameters and function.parameters[-1].kind == "rest":
        return count >= len(function.parameters) - 1
    return count == len(function.parameters)
