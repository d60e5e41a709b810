"""Searches the whole project for what ty cannot see from one class: its subclasses, and who else sets an attribute."""

import re
from functools import cache
from typing import NamedTuple

from reviewlab.analysis.syntax.lowering import Source, field_text, parts, text
from reviewlab.analysis.types.modules import Modules, list_imports
from reviewlab.analysis.types.places import (
    PythonFile,
    find_binder,
    find_enclosing,
    find_scope,
    get_last_name,
    is_field,
)

_MAX_RELATIVES = 300
_EMPTY_BASES = {"object", "ABC", "Generic", "Protocol"}


class ClassDefinition(NamedTuple):
    """A class, with the last name of each base, and an empty name if one is from outside the project."""

    name: str
    bases: list[str]
    path: str
    source: Source


class Binding(NamedTuple):
    """A definition of an attribute. `owner` is the class that has it, and is empty if it is set from outside."""

    owner: str
    path: str
    source: Source


class Family(NamedTuple):
    """The classes that an instance of one class may also be an instance of. If `is_open`, some are not known."""

    ancestors: list[ClassDefinition]  # with the class itself
    descendants: list[ClassDefinition]  # with their other bases
    is_open: bool
    has_foreign_base: bool


class Members:
    """Classes and attributes are matched by name alone, so an answer may hold too much but not too little."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._files: dict[str, PythonFile] = {}
        self.list_bindings = cache(self._list_bindings)
        self.find_family = cache(self._find_family)
        self._list_classes = cache(self._search_classes)

    def open(self, path: str) -> PythonFile:
        if path not in self._files:
            self._files[path] = PythonFile(self._modules.read(path) or "")
        return self._files[path]

    def find_classes(self, name: str) -> list[ClassDefinition]:
        return [found for found in self._list_classes(frozenset([name])) if found.name == name]

    def is_instantiated(self, name: str) -> bool:
        return any(re.search(rf"(?<!class )\b{name}\(", content) for content in self._modules.search([name]).values())

    def _list_bindings(self, name: str) -> list[Binding]:
        # Only a file that may bind the name is parsed.
        pattern = rf"""(?:def|class|as|for) +[\w.]*\b{name}\b|\b{name}\b[\w, .)]*(?::|=(?!=))|attr\(.*["']{name}["']"""
        paths = [path for path, content in self._modules.search([name]).items() if re.search(pattern, content)]
        uses = ((path, use) for path in paths for use in self.open(path).search(rf"\b{name}\b"))
        return [Binding(owner, path, use) for path, use in uses if (owner := _find_owner(use)) is not None]

    def _search_classes(self, names: frozenset[str]) -> list[ClassDefinition]:
        """The classes with one of these names, or a base of such a name."""
        header = rf"\bclass(?= +(?:\w+[^:\n(]*\([^:]{{0,500}}?)?\b(?:{'|'.join(names)})\b)"
        sources = ((path, found) for path in self._modules.search(names) for found in self.open(path).search(header))
        return [
            ClassDefinition(field_text(source, "name"), self._list_bases(source, path), path, source)
            for path, source in sources
            if source.type == "class_definition"
        ]

    def _list_bases(self, definition: Source, path: str) -> list[str]:
        bases = [one for one in parts(definition.child_by_field_name("superclasses")) if one.type != "keyword_argument"]
        # A library's class often has a namesake in the project, as in `class SMTP(smtplib.SMTP)`.
        roots = {re.split(r"\W", text(base))[0] for base in bases if get_last_name(base) not in _EMPTY_BASES}
        is_foreign = any(
            roots.intersection(one.names or one.module.split(".")) and self._modules.find_stem(one.module, path) is None
            for one in (list_imports(self.open(path).text) if roots else ())
        )
        return [*map(get_last_name, bases), *[""] * is_foreign]

    def _find_family(self, name: str) -> Family:
        ancestors, has_foreign_base = self._list_ancestors({name})
        descendants: list[ClassDefinition] = []
        seen = names = {name}
        while names and len(descendants) < _MAX_RELATIVES:
            descendants += (found for found in self._list_classes(frozenset(names)) if names & set(found.bases))
            names = {found.name for found in descendants} - seen
            seen = seen | names
        known = seen | {word for found in ancestors for word in (found.name, *found.bases) if word}
        partners, is_open = self._list_ancestors({base for found in descendants for base in found.bases} - known)
        return Family(ancestors, descendants + partners, is_open or bool(names), has_foreign_base)

    def _list_ancestors(self, names: set[str]) -> tuple[list[ClassDefinition], bool]:
        """These classes and those above them, and whether any is from outside the project."""
        classes: list[ClassDefinition] = []
        seen: set[str] = set()
        while names := names - seen - _EMPTY_BASES:
            named = self._list_classes(frozenset(names - {""})) if any(names) else []
            classes += (found for found in named if found.name in names)
            seen |= names
            names = {base for found in classes for base in found.bases}
        return classes, bool(seen - {found.name for found in classes})


def _find_owner(use: Source) -> str | None:
    """The class to which this use of a name gives an attribute; empty if it is another's. None if it gives none."""
    if not (outer := use.parent):
        return None
    if is_field(use, "attribute", "attribute"):
        receiver = field_text(outer, "object") if find_binder(outer) else None
    elif use.type == "string_content":
        call = find_enclosing(use, "call")
        arguments = parts(call.child_by_field_name("arguments")) if call else []
        receiver = text(arguments[0]) if arguments and get_last_name(call) in ("setattr", "__setattr__") else None
    else:
        is_defined = is_field(use, "function_definition", "name") or is_field(use, "class_definition", "name")
        scope = find_scope(outer if is_defined else use)
        is_member = scope and scope.type == "class_definition" and (is_defined or find_binder(use))
        return field_text(scope, "name") if scope and is_member else None
    holder = find_enclosing(use, "class_definition") if receiver in ("self", "cls") else None
    return None if receiver is None else field_text(holder, "name") if holder else ""
