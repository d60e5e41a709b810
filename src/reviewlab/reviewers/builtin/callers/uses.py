"""The places in one file that certainly mean a given definition."""

import re
from collections.abc import Container, Iterator

from reviewlab.evidence.modules import leads_above, leads_to, module_of, share_a_package
from reviewlab.reviewers.builtin.callers.symbols import Symbol
from reviewlab.syntax import nodes as n
from reviewlab.syntax.document import Definition, Document
from reviewlab.syntax.language import Import


class Uses:
    """A name counts only when an import, a shared package or a declared type ties it to the symbol."""

    def __init__(self, symbol: Symbol, path: str, document: Document, paths: Container[str]) -> None:
        self.symbol = symbol
        self.path = path
        self.document = document
        self.top = symbol.top
        self.imports = [each for each in document.imports if self._leads_here(each, paths)]
        self.spellings = set(self._spellings())

    def _leads_here(self, imported: Import, paths: Container[str]) -> bool:
        if leads_to(imported, self.path, self.symbol.path, paths):
            return True
        # A package may pass on what still exists. For what is gone, the package's own import is the stale one.
        still_exists = bool(self.symbol.new or self.symbol.owner)
        return still_exists and imported.name == self.top and leads_above(imported, self.path, self.symbol.path, paths)

    def _spellings(self) -> Iterator[str]:
        """How this file may write the top-level name that is the symbol or holds it."""
        is_own = any(each.name == self.top and not each.owner for each in self.document.outline)
        is_other = any(each.alias == self.top and each not in self.imports for each in self.document.imports)
        if self.path == self.symbol.path or (share_a_package(self.path, self.symbol.path) and not (is_own or is_other)):
            yield self.top
        stem = module_of(self.symbol.path).rpartition("/")[2]
        for each in self.imports:
            if each.name == self.top and not self._is_the_module(each):
                yield each.alias
            elif each.name == "*" and not (is_own or is_other):
                yield self.top
            elif each.name in ("", stem):
                yield f"{each.alias}.{self.top}"

    def _is_the_module(self, imported: Import) -> bool:
        """In Python, `from shop import cart` may name the file cart.py and not its function `cart`."""
        stem = module_of(self.symbol.path).rpartition("/")[2]
        return self.path.endswith(".py") and imported.name == stem and imported.module.rpartition(".")[2] != stem

    def stale_imports(self) -> list[int]:
        if self.symbol.new or (self.symbol.owner and not self.path.endswith(".java")):
            return []
        named = (each for each in self.imports if each.name == self.symbol.name and not self._is_the_module(each))
        return [each.line for each in named if not self._is_attempted(each.line)]

    def _is_attempted(self, line: int) -> bool:
        definition = self.document.definition_at(line)
        return definition is not None and any(
            x.body.line <= line <= x.body.end_line for x in definition.node.find(n.Try)
        )

    def references(self) -> Iterator[n.Node]:
        if not self.spellings:
            return
        words = {
            self.symbol.word,
            *(each for each in self.spellings if not self.symbol.owner or self.symbol.is_constructor),
        }
        for definition in self.document.outline:
            is_header = definition.source.type.startswith(("import", "package"))
            if definition.kind != "class" and not is_header and any(word in definition.text for word in words):
                yield from (node for node in definition.node.walk() if self._means_it(node, definition))

    def _means_it(self, node: n.Node, definition: Definition) -> bool:
        symbol = self.symbol
        if not isinstance(node, n.Name | n.Attribute):
            return False
        if not symbol.owner or symbol.is_constructor:
            inner = symbol.owner.removeprefix(self.top)
            return n.dotted(node) in {each + inner for each in self.spellings} and not _is_shadowed(node, definition)
        if n.last_name(node) != symbol.name or (isinstance(node.parent, n.Assign) and node.parent.target is node):
            return False
        is_inside = self.path == symbol.path and definition.owner == symbol.owner
        if isinstance(node, n.Name):
            is_imported = any(each.name == symbol.name for each in self.imports)
            is_call = isinstance(node.parent, n.Call) and node.parent.callee is node and not node.parent.constructs
            return self.path.endswith(".java") and (is_inside or is_imported) and is_call
        return self._is_of_the_class(node.owner, definition, is_inside=is_inside)

    def _is_of_the_class(self, receiver: n.Node, definition: Definition, *, is_inside: bool) -> bool:
        classes = {each + self.symbol.owner.removeprefix(self.top) for each in self.spellings}
        if isinstance(receiver, n.Call):
            return n.dotted(receiver.callee) in classes
        name, function = n.dotted(receiver), definition.node
        if name in classes:
            # In Python, a method called through its class takes the receiver as an argument.
            return not (self.symbol.new and self.path.endswith(".py"))
        if name in ("self", "cls") or (isinstance(function, n.Function) and name and name == function.receiver):
            return (is_inside or (self.path.endswith(".go") and definition.owner in classes)) and not _in_a_class(
                receiver
            )
        types = set(_declared_types(name, function)) or set(self._field_types(name, definition))
        return bool(types) and types <= classes

    def _field_types(self, name: str, definition: Definition) -> Iterator[str]:
        for each in self.document.outline:
            if each.owner == definition.owner and each.name == name.removeprefix("self.") and each.kind == "statement":
                yield from _declared_types(each.name, each.node)
            elif (
                each.owner == definition.owner and each.name in ("__init__", "constructor") and name.startswith("self.")
            ):
                yield from _declared_types(name, each.node)


def _declared_types(name: str, scope: n.Node) -> Iterator[str]:
    """Each type that a variable is declared with or made by; an empty one where that is not known."""
    for node in scope.walk() if name else ():
        if isinstance(node, n.Parameter) and node.name == name:
            yield _bare(node.type)
        elif isinstance(node, n.Assign) and n.dotted(node.target) == name:
            value = node.value.operand if isinstance(node.value, n.Unary) and node.value.op == "&" else node.value
            made_by = n.dotted(value.callee) if isinstance(value, n.Call) else ""
            yield made_by if node.type in ("", "var", "let", "const") else _bare(node.type)


def _bare(type_: str) -> str:
    return re.sub(r"<.*>$", "", type_).strip("*\"'")


def _in_a_class(node: n.Node) -> bool:
    return any(isinstance(each, n.Class) or (isinstance(each, n.Call) and each.members) for each in node.ancestors())


def _is_shadowed(node: n.Node, definition: Definition) -> bool:
    name = n.dotted(node).partition(".")[0]
    for each in definition.node.walk():
        bound = each.target if isinstance(each, n.Assign | n.Loop) else None
        names = [bound] if not isinstance(bound, n.Collection) else bound.items
        if name in map(n.dotted, names) or (isinstance(each, n.Parameter) and name in re.findall(r"\w+", each.name)):
            return True
        if isinstance(each, n.Function | n.Class) and each.name == name and each is not definition.node:
            return True
    return False
