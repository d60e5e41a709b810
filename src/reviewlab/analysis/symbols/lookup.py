"""Name lookup: through the scopes around a name, then its package, wildcard imports and builtins."""

import re
from typing import TYPE_CHECKING

from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Declared, FunctionSymbol
from reviewlab.analysis.symbols.extensions import may_be_set
from reviewlab.analysis.symbols.module import ModuleSymbol, search_wildcards
from reviewlab.analysis.symbols.scopes import Scope
from reviewlab.analysis.symbols.symbol import UNKNOWN, External, Missing, Symbol, Usage
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_overwritten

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
            if any(binding.kind == "alias" for binding in scope.bindings.get(name, ())):
                return UNKNOWN  # a type parameter, which its methods do see
            continue
        elif redirects := {binding.kind for binding in scope.bindings.get(name, ())} & {"global", "nonlocal"}:
            if "global" in redirects:
                return find_name(file.scope, name, usage)
            continue
        else:
            found = scope.find(name, usage, offset)
        if found is not None:
            return found
    return _find_global(file, name, usage, inherited)


def _find_global(file: "FileSymbols", name: str, usage: Usage, inherited: Symbol | None) -> Symbol:
    scoping = file.scoping
    if name in scoping.reserved:
        return External(scoping.builtins[name])
    if (usage != "call" or file.semantics.first_class_functions) and (found := file.package.member(name, usage)):
        return found
    for module, member in scoping.list_qualified(file.document.root, name, usage):
        if found := file.resolve_module(module).member(member, usage):
            return found
    wildcards = file.wildcards
    if imported := search_wildcards(iter(wildcards), name, usage):
        return imported
    if builtin := scoping.name_builtin(name, usage):
        return External(builtin)
    origin = scoping.pick_wildcard([module.external_name for module in wildcards if module.external_name], name, usage)
    if origin and file.is_whole and (inherited is None or name[:1].isupper()):
        return External(f"{origin}.{name}")
    if inherited and usage == "call" and not origin:
        return inherited
    is_certain = imported is None and scoping.knows_all_globals and name not in scoping.module_attributes
    return Missing(name) if is_certain and not file.is_open else UNKNOWN


def find_attribute(file: "FileSymbols", node: n.Attribute, usage: Usage) -> Symbol:
    """What `owner.name` means, where the owner is a module, a class or a value."""
    owner, name = node.owner, node.name
    if n.dotted(owner.callee if isinstance(owner, n.Call) else owner) == "super":
        cls = file.enclosing_class(node)
        names_another = cls and isinstance(owner, n.Call) and owner.args and owner.args[0].text != cls.name
        found = cls.inherited_member(name, usage) if cls and not names_another else UNKNOWN
        # In Python, the next class depends on the instance's.
        return (found or UNKNOWN) if file.semantics.explicit_self else found
    symbol = file.resolve(owner)
    if not symbol and file.semantics.imports_members and file.scoping.is_qualified(dotted := n.dotted(node)):
        return file.lookup_dotted(dotted, file.scope_at(node.source), usage)
    # In its class's body a property is still itself, as in `@size.setter`.
    if not symbol or (isinstance(symbol, FunctionSymbol) and symbol.is_property and isinstance(owner, n.Attribute)):
        found = file.types.find_member(file.type_of(owner), name, usage)
    else:
        found = symbol.member(name, usage)
    if usage == "call" and not isinstance(found, Declared) and (extension := _find_extension(file, node)):
        return extension
    if not isinstance(found, Missing) or not file.scoping.is_dynamic:
        return found
    if is_overwritten(node) or file.scoping.may_narrow(node):
        return UNKNOWN
    holders = found.owner.hierarchy if isinstance(found.owner, ClassSymbol) else [found.owner]
    names = (re.split(r"[./]", holder.name)[-1] for holder in holders if not holder.external_name)
    return UNKNOWN if any(may_be_set(file, holder, name) for holder in names) else found


def _find_extension(file: "FileSymbols", node: n.Attribute) -> Symbol | None:
    """The only extension method of this name that the file sees, if it takes the owner's type."""
    package = file.package
    paths = package.list_extending(node.name) if isinstance(package, ModuleSymbol) else []
    classes = (cls for home in map(file.project.file, paths) if home for cls in home.list_classes())
    methods = [one for cls in classes if isinstance(one := cls.find_own(node.name, "call"), FunctionSymbol)]
    if not methods:
        return None
    receiver, split = file.type_of(node.owner), file.scoping.split_type
    own = receiver.symbol.hierarchy if isinstance(receiver.symbol, ClassSymbol) else [receiver.symbol]
    names = {one.name for one in own} | {split(receiver.text.removesuffix("?")).name}
    taken = [
        method
        for method in methods
        for function in method.nodes
        if n.EXTENSION in function.modifiers
        and split(function.parameters[0].type.removesuffix("?")).name in names - {""}
    ]
    return taken[0] if len(methods) == 1 and taken else None
