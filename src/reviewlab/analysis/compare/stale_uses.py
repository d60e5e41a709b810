"""The uses of a changed definition that worked in the old revision and do not in the new one."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from reviewlab.analysis.compare.definitions import ChangedDefinition
from reviewlab.analysis.languages.registry import semantics_of
from reviewlab.analysis.symbols.calls import Arguments, Signature
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Declared, FunctionSymbol, Variable
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.module import ModuleSymbol
from reviewlab.analysis.symbols.project import ProjectSymbols
from reviewlab.analysis.symbols.symbol import UNKNOWN, Missing, Symbol
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition
from reviewlab.analysis.syntax.indexes import group_by, index_by
from reviewlab.analysis.syntax.language import Import
from reviewlab.analysis.syntax.queries import is_target
from reviewlab.core.text import find_words


class StaleUse(NamedTuple):
    """An import, a reference or, with `misfit` and `signature`, a call. `holder` is the class that was searched."""

    file: FileSymbols
    line: int
    node: n.Node | None = None
    holder: ClassSymbol | None = None
    signature: Signature | None = None
    misfit: Arguments | None = None


class User:
    """A file of the new revision, indexed once however many definitions are looked for in it."""

    def __init__(self, file: FileSymbols, old: ProjectSymbols) -> None:
        self.file = file
        # Today's text among yesterday's files says what each name was written for.
        self._former = FileSymbols(old, file.path, file.document)
        self._imports = index_by(file.document.imports, lambda imported: {imported.name, imported.alias})
        self._nodes = cache(_index_nodes)

    def find_stale_uses(self, symbol: ChangedDefinition) -> Iterator[StaleUse]:
        if not symbol.is_removed:
            yield from filter(None, (self._check_call(symbol, node) for node in self._find_references(symbol)))
            return
        imports = [imported for imported in self._list_imports(symbol) if self._is_stale_import(symbol, imported)]
        yield from (StaleUse(self.file, imported.line) for imported in imports)
        # The import of a module that has moved fails, and says all there is to say about this file.
        if imports and symbol.path != symbol.reported_in:
            return
        aliases = {imported.alias for imported in imports}
        for node in self._find_references(symbol):
            if symbol.is_extension and _is_symbol(self._former.resolve(node), symbol):
                # On a library's type, the library may now have the method.
                yield from [StaleUse(self.file, node.line, node)] * isinstance(self.file.resolve(node), Missing)
            elif symbol.owner and (holder := self._find_holder(symbol, node)):
                is_foreign = isinstance(package := self.file.package, ModuleSymbol) and package.may_supply(node)
                if not (is_foreign or isinstance(self.file.resolve(node), Declared)):
                    yield StaleUse(self.file, node.line, node, holder)
            elif self._is_stale_name(symbol, node, aliases):
                yield StaleUse(self.file, node.line, node)

    def _list_imports(self, symbol: ChangedDefinition) -> list[Import]:
        """The imports that may name it."""
        return [*self._imports.get(symbol.word, ()), *self._imports.get("default", ())]

    @cached_property
    def _definitions(self) -> dict[str, list[Definition]]:
        by_word = defaultdict(list)
        for definition in self.file.document.outline:
            if definition.kind != "class" and not definition.grammar_type.startswith(("import", "package")):
                for word in find_words(definition.text):
                    by_word[word].append(definition)
        return by_word

    def _find_references(self, symbol: ChangedDefinition) -> Iterator[n.Name | n.Attribute]:
        """The names and attributes that are spelled like it or an alias of it, and are read."""
        own = ("self", symbol.name) if symbol.is_constructor else ()  # as in `new self` and `parent::__construct`
        for word in sorted({symbol.word, *own, *(imported.alias for imported in self._list_imports(symbol))}):
            for definition in self._definitions.get(word, ()):
                for node in self._nodes(definition).get(word, ()):
                    if not is_target(node):
                        yield node

    def _is_stale_import(self, symbol: ChangedDefinition, imported: Import) -> bool:
        if not _is_symbol(self._former.resolve_import(imported), symbol):
            return False
        if isinstance(now := self.file.resolve_import(imported), Missing | Declared | ModuleSymbol):
            return not now
        module = self.file.resolve_module(imported.module)
        return bool(symbol.owner) or _was_home(self._former.resolve_module(imported.module), module, symbol)

    def _is_stale_name(self, symbol: ChangedDefinition, node: n.Name | n.Attribute, aliases: set[str]) -> bool:
        if self.file.path == symbol.path:
            return isinstance(node, n.Name) and not symbol.owner and self._is_unbound(node)
        if not _is_symbol(self._former.resolve(node), symbol):
            return False
        now = self.file.resolve(node)
        if isinstance(node, n.Name):
            return node.id in aliases if node.id in self._imports else not now
        if isinstance(now, Missing | Declared | ModuleSymbol):
            return not now
        return _was_home(self._former.resolve(node.owner), self.file.resolve(node.owner), symbol)

    def _is_unbound(self, name: n.Name) -> bool:
        is_bound = any(name.id in scope.bindings for scope in self.file.scope_at(name.source).chain())
        return not is_bound and self.file.scoping.is_reference(name) and not self.file.resolve(name)

    def _find_holder(self, symbol: ChangedDefinition, node: n.Name | n.Attribute) -> ClassSymbol | None:
        """The class in which a member is looked up, if that is or inherits from the symbol's."""
        file = self.file
        if isinstance(node, n.Name):
            is_member = (
                file.semantics.implicit_this and node.id not in self._imports and file.scoping.is_reference(node)
            )
            holders = [scope.cls for scope in file.scope_at(node.source).chain() if is_member and scope.cls]
        else:
            owner = file.resolve(node.owner).follow()
            cls = owner if isinstance(owner, ClassSymbol) else file.type_of(node.owner).symbol
            holders = [cls] if isinstance(cls, ClassSymbol) else []
        return next((cls for cls in holders if any(_is_owner(one, symbol) for one in cls.hierarchy)), None)

    def _check_call(self, symbol: ChangedDefinition, node: n.Node) -> StaleUse | None:
        call = node.parent
        if not isinstance(call, n.Call) or call.callee is not node:
            return None
        signatures = self.file.signatures(call)
        own = [signature for signature in signatures if signature.symbol and _is_symbol(signature.symbol, symbol)]
        if not own or any(_misfit(signature, call) is None for signature in signatures):
            return None
        before = find_declared(self._former.project, symbol)
        old = before.signatures if isinstance(before, FunctionSymbol) else []
        if all(_misfit(signature.unbind() if own[0].is_unbound else signature, call) for signature in old):
            return None
        holder = own[0].symbol.owner if own[0].symbol else None
        return StaleUse(self.file, call.line, call, holder, own[0], _misfit(own[0], call))


def find_declared(project: ProjectSymbols, symbol: ChangedDefinition) -> Symbol:
    """The definition as a revision has it, by its place."""
    if not (file := project.file(symbol.path)):
        return UNKNOWN
    if symbol.owner and not file.semantics.methods_outside_classes:
        owner = file.lookup_dotted(symbol.owner, file.scope, "type")
        found = (
            owner.find_own(symbol.name, "call") or owner.find_own(symbol.name, "value")
            if isinstance(owner, ClassSymbol)
            else None
        )
        return found or UNKNOWN
    return file.scope.find(symbol.local_name, "call") or file.scope.find(symbol.local_name, "value") or UNKNOWN


def is_still_declared(symbol: ChangedDefinition, old: ProjectSymbols, new: ProjectSymbols) -> bool:
    """Whether its module still binds the name in some way: by an import, under a condition, or in another file."""
    former, file = old.file(symbol.path), new.file(symbol.path)
    if not former:
        return False
    if file and not symbol.owner and (symbol.name in file.scope.bindings or symbol.name in file.exports.bindings):
        return True
    # A field that becomes a primary constructor's parameter may be called, as a delegate, and not only read.
    if symbol.owner and all(isinstance(find_declared(side, symbol), Variable) for side in (old, new)):
        return True
    today = FileSymbols(new, symbol.path, former.document)
    homes = () if symbol.owner else former.scoping.list_qualified(former.document.root, symbol.name, "call")
    if any(isinstance(today.resolve_module(module), ModuleSymbol) for module, _ in homes):
        return True
    package = today.package
    is_free = not symbol.owner or former.semantics.methods_outside_classes
    return is_free and isinstance(package, ModuleSymbol) and package.may_declare(symbol.local_name)


def _misfit(signature: Signature, call: n.Call) -> Arguments | None:
    """How a call fails to fit. Where arity is not checked, it may leave out any argument that is not destructured."""
    bound = signature.bind(call)
    semantics = signature.file.semantics
    if not semantics.checks_arity:
        bound = bound._replace(missing=[parameter for parameter in bound.missing if parameter.name[:1] in "{["])
    if semantics.surplus_reader and signature.function and semantics.surplus_reader in signature.function.text:
        bound = bound._replace(surplus=[])
    if semantics.surplus_reader and any(parameter.is_variadic for parameter in signature.parameters):
        bound = bound._replace(unknown=[])
    return None if bound.fits else bound


def _is_symbol(found: Symbol, symbol: ChangedDefinition) -> bool:
    return (
        isinstance(found, Declared)
        and not found.is_local
        and (found.path, found.local_name) == (symbol.path, symbol.local_name)
    )


def _is_owner(cls: Symbol, symbol: ChangedDefinition) -> bool:
    if not isinstance(cls, ClassSymbol) or cls.local_name != symbol.owner or cls.is_local:
        return False
    is_beside = posixpath.dirname(cls.path) == posixpath.dirname(symbol.path)
    return cls.path == symbol.path or (is_beside and cls.file.semantics.methods_outside_classes)


def _was_home(before: Symbol, now: Symbol, symbol: ChangedDefinition) -> bool:
    """Whether a module was the one that defined the symbol, and no other file has taken its place."""
    if not isinstance(before, ModuleSymbol) or symbol.path not in before.paths:
        return False
    is_replaced = isinstance(now, ModuleSymbol) and now.paths and symbol.path not in now.paths
    return not is_replaced or semantics_of(symbol.path).package_of is not None


def _index_nodes(definition: Definition) -> dict[str, list[n.Name | n.Attribute]]:
    return group_by((node for node in definition.node.walk() if isinstance(node, n.Name | n.Attribute)), n.last_name)
