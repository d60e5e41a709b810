"""Finds the names, members and imports that do not exist."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from reviewlab.analysis.languages.unbound import load_unbound
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.module import ModuleSymbol
from reviewlab.analysis.symbols.symbol import UNKNOWN, Missing, Symbol
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Import


class Reference(NamedTuple):
    """A use of a `name`, `member` or `module` that does not exist. `node` is None for an import."""

    kind: str
    name: str
    line: int
    owner: Symbol = UNKNOWN
    node: n.Node | None = None


def find_broken_imports(file: FileSymbols, imports: Iterable[Import]) -> Iterator[Reference]:
    for imported in imports:
        found = file.resolve_import(imported)
        if isinstance(found, Missing) and found.owner:
            yield Reference("member", found.name, imported.line, found.owner)
        elif isinstance(found, Missing) or (not found and load_unbound(file).is_absent(imported, file)):
            name = f"{imported.module}.{imported.name}" if file.semantics.imports_members else imported.module
            yield Reference("module", name, imported.line)


def find_broken_references(file: FileSymbols, root: n.Node, is_chosen: Callable[[n.Node], bool]) -> Iterator[Reference]:
    """The broken references below `root`, among the nodes that `is_chosen` accepts."""
    unbound = load_unbound(file)
    for node in root.walk():
        if not isinstance(node, n.Name | n.Attribute | n.Keyword) or not is_chosen(node):
            continue
        if isinstance(node, n.Name):
            # Syntax with no node of its own, such as a record pattern, may be lowered to a name that is not written.
            if not file.resolve(node) and node.id in node.text and unbound.is_undefined(node, file):
                yield Reference("name", node.id, node.line, node=node)
        elif isinstance(found := _resolve_member(node, file), Missing) and found.owner:
            line = node.line if isinstance(node, n.Keyword) else find_member_line(node)
            yield Reference("member", node.name, line, found.owner, node)


def _resolve_member(node: n.Attribute | n.Keyword, file: FileSymbols) -> Symbol:
    if isinstance(node, n.Attribute):
        is_hidden = file.semantics.methods_outside_classes and node.name[:1].islower()
        package = file.resolve(node.owner) if is_hidden else None
        return Missing(node.name, package) if isinstance(package, ModuleSymbol) else file.resolve(node)
    # The keywords of a literal are its type's fields.
    is_literal = isinstance(node.parent, n.Call) and node.parent.is_new and file.semantics.methods_outside_classes
    cls = file.type_of(node.parent).symbol if node.parent and is_literal else UNKNOWN
    return cls.member(node.name) if isinstance(cls, ClassSymbol) and cls.shape.kind == "struct" else UNKNOWN


def find_member_line(node: n.Attribute) -> int:
    """The line with the member's name. In Java, a method's node covers its whole call."""
    name = node.source.child_by_field_name("name")
    return name.start_point[0] + 1 if name else node.end_line
