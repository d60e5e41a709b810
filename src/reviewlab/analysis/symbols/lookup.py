"""Name lookup: through the scopes around a name, then its package, wildcard imports and builtins."""

from typing import TYPE_CHECKING

from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Declared, FunctionSymbol, Variable
from reviewlab.analysis.symbols.extensions import may_be_added
from reviewlab.analysis.symbols.module import ModuleSymbol, search_wildcards
from reviewlab.analysis.symbols.scopes import Scope
from reviewlab.analysis.symbols.symbol import UNKNOWN, External, Missing, Symbol, Usage
from reviewlab.analysis.syntax import nodes as n

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols


def find_name(start: Scope, name: str, usage: Usage, offset: int | None = None) -> Symbol:
    """What a bare name means in a scope, at `offset` if the place is known."""
    file = start.file
    inherited: Symbol | None = None  # what an unread base class may give it
    for scope in start.chain():
        found: Symbol | None
        if scope.kind == "class" and file.semantics.implicit_this and scope.cls:
            found = scope.cls.member(name, usage)
            if not isinstance(found, Declared):
                if inherited is None and not isinstance(found, Missing):
                    inherited = found
                continue
        elif scope.kind == "class" and not (scope is start and file.semantics.explicit_self):
            continue
        elif redirects := {binding.kind for binding in scope.bindings.get(name, ())} & {"global", "nonlocal"}:
            if "global" in redirects:
                return find_name(file.scope, name, usage)
            continue
        else:
            found = scope.find(name, usage, None if scope.kind == "module" else offset)
        if found is not None:
            return found
    return _find_global(file, name, usage, inherited)


def _find_global(file: "FileSymbols", name: str, usage: Usage, inherited: Symbol | None) -> Symbol:
    scoping = file.scoping
    builtin = scoping.builtins.get(name)
    may_be_shared = not builtin and (usage != "call" or file.semantics.first_class_functions)
    if may_be_shared and (found := file.package.member(name, usage)):
        return found
    wildcards = file.wildcards
    if imported := search_wildcards(iter(wildcards), name, usage):
        return imported
    if builtin:
        return External(builtin)
    foreign = [module for module in wildcards if not isinstance(module, ModuleSymbol | ClassSymbol)]
    if file.semantics.implicit_this and usage == "call" and not foreign:
        return inherited or UNKNOWN
    if imported is None and scoping.knows_all_globals and not file.is_open:
        return UNKNOWN if name in scoping.module_attributes else Missing(name)
    return UNKNOWN


def find_attribute(file: "FileSymbols", node: n.Attribute, usage: Usage) -> Symbol:
    owner, name = node.owner, node.name
    if n.dotted(owner.callee if isinstance(owner, n.Call) else owner) == "super":
        cls = file.enclosing_class(node)
        found = cls.inherited_member(name, usage) if cls and not (isinstance(owner, n.Call) and owner.args) else UNKNOWN
        # In Python, the next class depends on the instance's.
        return (found or UNKNOWN) if file.semantics.explicit_self else found
    symbol = file.resolve(owner)
    if not symbol and file.semantics.imports_members and file.scoping.is_qualified(dotted := n.dotted(node)):
        return file.lookup_dotted(dotted, file.scope_at(node.source), usage)
    if not symbol or (isinstance(symbol, FunctionSymbol) and symbol.is_property):
        found = file.types.find_member(file.type_of(owner), name, usage)
    else:
        found = symbol.member(name, usage)
    if not isinstance(found, Missing) or not file.scoping.is_dynamic:
        return found
    is_stored = isinstance(node.parent, n.Assign) and node.parent.target is node and node.parent.op == "="
    if is_stored or (isinstance(symbol, Variable) and file.scoping.may_narrow(node)):
        return UNKNOWN
    return UNKNOWN if isinstance(symbol, ClassSymbol) and may_be_added(symbol, name, is_exact=True) else found
