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
        self.is_java = document.language.name == "Java"
        self._definitions: dict[str, list[Definition]] = defaultdict(list)
        for definition in document.outline:
            self._definitions[definition.name].append(definition)
        self.imported = {
            each.alias: ".".join(filter(None, (each.module, each.name))) for each in document.imports if each.alias
        }
        self._packages = {each.module.partition(".")[0] for each in document.imports}

    def imports(self, *packages: str) -> bool:
        return not self._packages.isdisjoint(packages)

    def type_name(self, written: str) -> str:
        """The full name of a declared type, without its arguments."""
        first, dot, rest = re.split(r"[^\w.]", written.strip("\"'"), maxsplit=1)[0].partition(".")
        return self.imported.get(first, first) + dot + rest

    def class_named(self, names: tuple[str, ...]) -> str:
        """The qualified name of the class in this file that a value belongs to."""
        found = (each for name in names for each in self._definitions.get(name.rpartition(".")[2], ()))
        return next((each.qualified_name for each in found if each.kind == "class"), "")

    def variables(self, name: str, owner: str) -> list[Definition]:
        """The assignments to a name in the nearest class, from `owner` outwards, that has any."""
        return self._nearest(name, "statement", owner)

    def helper(self, name: str, owner: str, argument_count: int) -> Helper | None:
        found = [
            Helper(each.node, each.owner)
            for each in self._nearest(name, "function", owner)
            if isinstance(each.node, n.Function)
        ]
        if self.is_java:
            found = [each for each in found if each.function.body.statements and _takes(each.function, argument_count)]
        return found[0] if len(found) == 1 else None

    def _nearest(self, name: str, kind: str, owner: str) -> list[Definition]:
        named = [each for each in self._definitions.get(name, ()) if each.kind == kind]
        while not (found := [each for each in named if each.owner == owner]) and named and owner and self.is_java:
            owner = owner.rpartition(".")[0]
        return found


def _takes(function: n.Function, count: int) -> bool:
    if function.parameters and function.parameters[-1].kind == "rest":
        return count >= len(function.parameters) - 1
    return count == len(function.parameters)
