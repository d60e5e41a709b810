"""The places in one file that certainly mean a given definition."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache, cached_property

from reviewlab.analysis.languages.registry import CONSTRUCTOR_NAMES
from reviewlab.analysis.symbols.modules import leads_above, leads_to, module_of, share_a_package
from reviewlab.analysis.symbols.signatures import ChangedDefinition
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition, Document
from reviewlab.analysis.syntax.indexes import group_by, index_by
from reviewlab.analysis.syntax.language import Import
from reviewlab.core.text import find_words


class NameIndex:
    """Where each name stands in one file. It is built once, however many symbols are looked up in it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.imports = index_by(document.imports, lambda imported: {imported.name, imported.alias})
        self.bound_names = cache(_bound_names)
        self._nodes = cache(_nodes_by_name)

    @cached_property
    def top_level(self) -> set[str]:
        return {definition.name for definition in self.document.outline if not definition.owner}

    @cached_property
    def definitions(self) -> dict[str, list[Definition]]:
        by_word = defaultdict(list)
        for definition in self.document.outline:
            if definition.kind != "class" and not definition.grammar_type.startswith(("import", "package")):
                for word in find_words(definition.text):
                    by_word[word].append(definition)
        return by_word

    def find(self, name: str) -> Iterator[tuple[n.Name | n.Attribute, Definition]]:
        """The names and attributes that end in `name`."""
        for definition in self.definitions.get(name, ()):
            yield from ((node, definition) for node in self._nodes(definition).get(name, ()))


class Uses:
    """One file's uses of a changed definition. A name counts only if an import, a package or a type ties it to that."""

    def __init__(self, symbol: ChangedDefinition, path: str, names: NameIndex, paths: Container[str]) -> None:
        self.symbol = symbol
        self.path = path
        self.names = names
        self.document = names.document
        self.semantics = names.document.language.semantics
        self.top = symbol.top
        keys = (self.top, symbol.name, module_of(symbol.path).rpartition("/")[2], "*", "")
        relevant = dict.fromkeys(imported for key in keys for imported in names.imports.get(key, ()))
        self.imports = [imported for imported in relevant if self._leads_here(imported, paths)]
        self.spellings = set(self._spellings())

    def _leads_here(self, imported: Import, paths: Container[str]) -> bool:
        if leads_to(imported, self.path, self.symbol.path, paths):
            return True
        # A package may pass on what still exists. For what is gone, the package's own import is the stale one.
        still_exists = bool(self.symbol.new or self.symbol.owner)
        return still_exists and imported.name == self.top and leads_above(imported, self.path, self.symbol.path, paths)

    def _spellings(self) -> Iterator[str]:
        """How this file may write the top-level name that is the symbol or holds it."""
        if not (self.imports or self.path == self.symbol.path or share_a_package(self.path, self.symbol.path)):
            return
        is_own = self.top in self.names.top_level
        is_other = any(
            imported.alias == self.top and imported not in self.imports
            for imported in self.names.imports.get(self.top, ())
        )
        if self.path == self.symbol.path or (share_a_package(self.path, self.symbol.path) and not (is_own or is_other)):
            yield self.top
        stem = module_of(self.symbol.path).rpartition("/")[2]
        for imported in self.imports:
            if imported.name == self.top and not self._is_the_module(imported):
                yield imported.alias
            elif imported.name == "*" and not (is_own or is_other):
                yield self.top
            elif imported.name in ("", stem):
                yield f"{imported.alias}.{self.top}"

    def _is_the_module(self, imported: Import) -> bool:
        """Whether the import names the file: `from shop import cart` may mean cart.py, not its function `cart`."""
        stem = module_of(self.symbol.path).rpartition("/")[2]
        is_named_for_it = imported.name == stem and imported.module.rpartition(".")[2] != stem
        return self.semantics.imports_submodules and is_named_for_it

    def find_stale_imports(self) -> list[int]:
        if self.symbol.new or (self.symbol.owner and not self.semantics.imports_members):
            return []
        named = (
            imported
            for imported in self.imports
            if imported.name == self.symbol.name and not self._is_the_module(imported)
        )
        return [imported.line for imported in named if not self._is_in_try(imported.line)]

    def _is_in_try(self, line: int) -> bool:
        attempts = definition.node.find(n.Try) if (definition := self.document.definition_at(line)) else ()
        return any(attempt.body.line <= line <= attempt.body.end_line for attempt in attempts)

    def references(self) -> Iterator[n.Node]:
        if not self.spellings:
            return
        words = {self.symbol.word}
        if not self.symbol.owner or self.symbol.is_constructor:
            words |= {spelling.rpartition(".")[2] for spelling in self.spellings}
        for word in sorted(words):
            yield from (node for node, definition in self.names.find(word) if self._refers_to_symbol(node, definition))

    def _refers_to_symbol(self, node: n.Name | n.Attribute, definition: Definition) -> bool:
        symbol = self.symbol
        if not symbol.owner or symbol.is_constructor:
            inner = symbol.owner.removeprefix(self.top)
            name = n.dotted(node)
            is_spelled = name in {spelling + inner for spelling in self.spellings}
            return is_spelled and name.partition(".")[0] not in self.names.bound_names(definition)
        if n.last_name(node) != symbol.name or (isinstance(node.parent, n.Assign) and node.parent.target is node):
            return False
        is_inside = self.path == symbol.path and definition.owner == symbol.owner
        if isinstance(node, n.Name):
            is_imported = any(imported.name == symbol.name for imported in self.imports)
            is_call = isinstance(node.parent, n.Call) and node.parent.callee is node and not node.parent.is_new
            return self.semantics.implicit_this and (is_inside or is_imported) and is_call
        return self._is_of_the_class(node.owner, definition, is_inside=is_inside)

    def _is_of_the_class(self, receiver: n.Node, definition: Definition, *, is_inside: bool) -> bool:
        classes = {spelling + self.symbol.owner.removeprefix(self.top) for spelling in self.spellings}
        if isinstance(receiver, n.Call):
            return n.dotted(receiver.callee) in classes
        name, function = n.dotted(receiver), definition.node
        if name in classes:
            # In Python, a method called through its class takes the receiver as an argument.
            return not (self.symbol.new and self.semantics.explicit_self)
        if name in ("self", "cls") or (isinstance(function, n.Function) and name and name == function.receiver):
            is_method = is_inside or (self.semantics.methods_outside_classes and definition.owner in classes)
            return is_method and not _is_in_inner_class(receiver)
        types = set(_declared_types(name, function)) or set(self._field_types(name, definition))
        return bool(types) and types <= classes

    def _field_types(self, name: str, definition: Definition) -> Iterator[str]:
        for member in (other for other in self.document.outline if other.owner == definition.owner):
            if member.name == name.removeprefix("self.") and member.kind == "statement":
                yield from _declared_types(member.name, member.node)
            elif member.name in CONSTRUCTOR_NAMES and name.startswith("self."):
                yield from _declared_types(name, member.node)


def _declared_types(name: str, scope: n.Node) -> Iterator[str]:
    """Each type that a variable is declared with or made by; an empty one where that is not known."""
    for node in scope.walk() if name else ():
        if isinstance(node, n.Parameter) and node.name == name:
            yield _strip_type(node.type)
        elif isinstance(node, n.Assign) and n.dotted(node.target) == name:
            value = node.value.operand if isinstance(node.value, n.Unary) and node.value.op == "&" else node.value
            made_by = n.dotted(value.callee) if isinstance(value, n.Call) else ""
            yield made_by if node.type in ("", "var", "let", "const") else _strip_type(node.type)


def _strip_type(type_: str) -> str:
    return re.sub(r"<.*>$", "", type_).strip("*\"'")


def _is_in_inner_class(node: n.Node) -> bool:
    outer = node.ancestors()
    return any(isinstance(parent, n.Class) or (isinstance(parent, n.Call) and parent.members) for parent in outer)


def _nodes_by_name(definition: Definition) -> dict[str, list[n.Name | n.Attribute]]:
    return group_by((node for node in definition.node.walk() if isinstance(node, n.Name | n.Attribute)), n.last_name)


def _bound_names(definition: Definition) -> set[str]:
    """The names that a definition binds for itself, which shadow any imported ones."""
    names: set[str] = set()
    for node in definition.node.walk():
        if isinstance(node, n.Assign | n.Loop):
            names.update(map(n.dotted, node.target.items if isinstance(node.target, n.Collection) else [node.target]))
        elif isinstance(node, n.Parameter):
            names.update(re.findall(r"\w+", node.name))
        elif isinstance(node, n.Function | n.Class) and node is not definition.node:
            names.add(node.name)
    return names
