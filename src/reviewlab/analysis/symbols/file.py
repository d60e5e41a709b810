"""The questions that can be asked about one file. This is where a rule starts: `context.new.symbols`."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from reviewlab.analysis.symbols.calls import Signature
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import FunctionSymbol, Variable
from reviewlab.analysis.symbols.inference import Types
from reviewlab.analysis.symbols.lookup import find_attribute, find_name
from reviewlab.analysis.symbols.module import ModuleSymbol, search_wildcards
from reviewlab.analysis.symbols.scopes import Scope
from reviewlab.analysis.symbols.scoping import Binding, load_scoping, walk
from reviewlab.analysis.symbols.symbol import UNKNOWN, Missing, Symbol, Type, Usage
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition, Document
from reviewlab.analysis.syntax.language import Import
from reviewlab.analysis.syntax.lowering import Lowering, Source, Unparsable
from reviewlab.analysis.syntax.queries import is_callee

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.project import ProjectSymbols


class FileSymbols:
    """One file of one revision. It takes any node of its document, however that was built and whatever its parent."""

    def __init__(self, project: "ProjectSymbols", path: str, document: Document, *, is_whole: bool = True) -> None:
        self.project = project
        self.path = path
        self.document = document
        self.is_whole = is_whole
        self.semantics = document.language.semantics
        self.scoping = load_scoping(document.language.family)
        self.scope = Scope(self, document.root, None)
        self.types = Types(self)
        self._scopes: dict[int, Scope] = {}
        self._nodes: dict[int, n.Node | None] = {}

    def resolve(self, node: n.Node) -> Symbol:
        """What a `Name` or `Attribute` means, or what a `Function`, `Class` or `Parameter` declares."""
        if isinstance(node, n.Name | n.Attribute):
            return self.project.answer((self, "resolve", node), lambda: self._resolve(node), UNKNOWN)
        if isinstance(node, n.Parameter):
            owners = (scope for scope in self._list_scopes(node.source) if scope.kind == "function")
            return (owner.find(node.name, "value") or UNKNOWN) if (owner := next(owners, None)) else UNKNOWN
        declared = (scope.find_declared(node.source) for scope in self.scope_at(node.source).chain())
        return next(filter(None, declared), UNKNOWN) if isinstance(node, n.Function | n.Class) else UNKNOWN

    def resolve_name(self, dotted: str, at: n.Node | None = None) -> Symbol:
        """What a dotted name would mean where `at` is, or at the top of the file."""
        scope = self.scope_at(at.source if at else None)
        return self.lookup_dotted(dotted, scope, "value") or self.lookup_dotted(dotted, scope, "call")

    def resolve_decorator(self, decorator: n.Node) -> Symbol:
        """What a decorator or annotation is, with or without arguments."""
        while isinstance(decorator, n.Call):
            decorator = decorator.callee
        return self.resolve(decorator).follow()

    def callee(self, call: n.Call) -> Symbol:
        """What a call invokes, through any aliases. For a constructor, that is the class."""
        if isinstance(call.callee, n.Name) and call.callee.id in ("super", "this") and not self.semantics.explicit_self:
            cls = self.enclosing_class(call)
            return (cls if call.callee.id == "this" else next(iter(cls.bases), UNKNOWN)) if cls else UNKNOWN
        if call.is_new and isinstance(call.callee, n.Name) and self.scoping.is_receiver(call.callee):
            return (self.enclosing_class(call) or UNKNOWN) if call.callee.text == "self" else UNKNOWN
        return self.resolve(call.callee).follow()

    def signatures(self, call: n.Call) -> list[Signature]:
        """Every overload of the project's function or constructor that a call invokes. Empty if they are not known."""
        callee = self.callee(call)
        if isinstance(callee, ClassSymbol):
            return callee.constructors
        if not isinstance(callee, FunctionSymbol) or callee.is_property:
            return []
        if self.semantics.overloads:
            searched = self._find_searched_class(call)
            cls = searched if searched and callee.owner in searched.hierarchy else callee.owner
            found = cls.list_overloads(callee.name) if cls else callee.signatures
            if call.receiver and not self._is_class(call.receiver):
                return found
            return [one.unbind() if one.is_extension else one for one in found]
        if not (self.semantics.explicit_self or self.semantics.methods_outside_classes):
            return callee.signatures
        if (written := self.resolve(call.callee)) is not callee and (callee.owner or getattr(written, "owner", None)):
            return []  # an alias of a method, or one in a class, may be bound or not
        is_unbound = callee.owner and (not call.receiver or self._is_class(call.receiver))
        return [signature.unbind() for signature in callee.signatures] if is_unbound else callee.signatures

    def target(self, call: n.Call) -> Signature | None:
        """The signature that a call invokes: the only one, or the only one that fits. A subclass may override it."""
        signatures = self.signatures(call)
        if len(signatures) > 1 and all(one.is_overload for one in signatures[:-1]):
            return signatures[-1]
        # Where there are overloads, one that does not fit may stand beside one that a library's base class has.
        is_only = len(signatures) == 1 and not self.semantics.overloads
        fitting = signatures if is_only else [one for one in signatures if one.bind(call).fits]
        return fitting[0] if len(fitting) == 1 else None

    def type_of(self, node: n.Node) -> Type:
        """An expression's type."""
        return self.types.infer(node)

    def find_declared_type(self, variable: n.Node) -> str:
        """The type that a variable or field is declared with, as it is written. Empty if it is not known."""
        return self.type_of(variable).text if isinstance(variable, n.Name | n.Attribute) else ""

    def parse_type(self, written: str, at: n.Node | None = None) -> Type:
        """The type that a text such as `Parameter.type` names, where `at` is."""
        return self.types.parse(written, at.source if at else None)

    def enclosing_class(self, at: n.Node | Source) -> ClassSymbol | None:
        """The innermost class around a node, or the type of the Go method around it."""
        source = at.source if isinstance(at, n.Node) else at
        if self.semantics.methods_outside_classes:
            top = self.document.root.child_with_descendant(source) or source
            return self.find_class(self.document.language.classify(top).owner)
        return next((scope.cls for scope in self._list_scopes(source) if scope.cls), None)

    def resolve_module(self, module: str) -> Symbol:
        """The module that this file would load by that name: a `ModuleSymbol`, with its `paths`, if the project's."""
        location = self.project.layout.shared(self.scoping.locate, module, self.path)
        return self.project.load(location, self.scoping)

    def resolve_import(self, imported: Import) -> Symbol:
        """What one of `document.imports` gives: the name, or for a wildcard or a whole module, the module."""
        return self._import(imported.module, "" if imported.name == "*" else imported.name, "value")

    def find_included(self, call: n.Call) -> "FileSymbols | None":
        """The file of the project that a call runs in its own place, as PHP's `require` does."""
        path = self.scoping.locate_included(call, self.path, self.project.layout)
        return self.project.file(path) if path else None

    @cached_property
    def module(self) -> Symbol:
        """The module that this file is, or its package in Go and Java."""
        return self.package or self.project.load(self.scoping.locate_file(self.path), self.scoping)

    def list_classes(self) -> list[ClassSymbol]:
        """Every class in the file, at any depth."""
        sources = (source for source in walk(self.document.root) if self.scoping.scopes.get(source.type) == "class")
        return [cls for source in sources if (cls := self.open_scope(source, self.scope_at(source)).cls)]

    # The rest serves the other modules of this package.

    @cached_property
    def package(self) -> Symbol:
        location = self.scoping.locate_package(self.path, self.document.root, self.project.layout)
        return self.project.load(location, self.scoping) if location else UNKNOWN

    @cached_property
    def exports(self) -> Scope:
        bindings = self.scoping.list_exports(self.document.root)
        return self.scope if bindings is None else Scope(self, self.document.root, None, bindings)

    @property
    def wildcards(self) -> list[Symbol]:
        """The modules and classes whose names it imports all at once."""
        return [self.resolve_module(binding.module) for binding in self.scope.bindings.get("*", ())]

    @property
    def passed_on(self) -> list[Symbol]:
        """The modules whose names it exports all at once."""
        return [self.resolve_module(binding.module) for binding in self.exports.bindings.get("*", ())]

    @cached_property
    def is_open(self) -> bool:
        """Whether it may have top-level names that we cannot see."""
        return not self.is_whole or self.document.error_line is not None or self.scoping.is_open(self.document.root)

    def may_gain(self, name: str) -> bool:
        """Whether it may export a name that it does not bind: by making it, or through a wildcard."""
        return self.is_open or search_wildcards(iter(self.passed_on), name, "value") is not None

    def list_siblings(self, word: str) -> list["FileSymbols"]:
        """This file, and the others of its package that hold a word."""
        paths = self.package.paths if isinstance(self.package, ModuleSymbol) else ()
        others = (path for path in paths if path != self.path and word in (self.project.layout.read(path) or ""))
        return [self, *filter(None, map(self.project.file, others))]

    def find_class(self, name: str) -> ClassSymbol | None:
        found = find_name(self.scope, name, "type") if name else None
        return found if isinstance(found, ClassSymbol) else None

    def find_receiver(self, source: Source) -> ClassSymbol | None:
        """The class of `this` at a place."""
        for scope in self._list_scopes(source):
            if scope.cls or self.scoping.rebinds_this(scope.source):
                return scope.cls
        return None

    def lookup_dotted(self, dotted: str, scope: Scope, usage: Usage) -> Symbol:
        first, *rest = dotted.split(".")
        symbol = find_name(scope, first, usage if usage == "type" or not rest else "value")
        if not symbol and rest and self.semantics.imports_members:
            return self.resolve_module(dotted) if self.scoping.is_qualified(dotted) else UNKNOWN
        for at, name in enumerate(rest, 1):
            symbol = symbol.member(name, usage if at == len(rest) or usage == "type" else "value")
        return symbol

    def resolve_binding(self, binding: Binding, usage: Usage) -> Symbol:
        """What an import binds. One with no module exports a name of this file."""
        module, name = binding.module, binding.imported

        def resolve() -> Symbol:
            if module:
                return self._import(module, name, usage)
            return next(filter(None, (self.scope.find(name, way) for way in (usage, "value", "call"))), UNKNOWN)

        found: Symbol = self.project.answer((self, module, name, usage), resolve, UNKNOWN)
        return found or UNKNOWN  # what is missing is the import's fault, not that of each use

    def scope_at(self, source: Source | None) -> Scope:
        """The innermost scope in which a node is evaluated."""
        scope, outer = self.scope, source and self.document.root.child_with_descendant(source)
        while source and outer and outer != source:
            if outer.type in self.scoping.scopes and self.scoping.encloses(outer, source):
                scope = self.open_scope(outer, scope)
            outer = outer.child_with_descendant(source)
        return scope

    def open_scope(self, source: Source, parent: Scope) -> Scope:
        if source.id not in self._scopes:
            self._scopes[source.id] = Scope(self, source, parent)
        return self._scopes[source.id]

    def lower(self, source: Source, *, is_function: bool = False) -> n.Node | None:
        """A node in the neutral tree, which is `Definition.node` where there is one. None past the parser's limits."""
        if source.id not in self._nodes:
            lowering = Lowering(self.document.language.builders)
            try:
                definition = self._definitions.get(source.id)
                node = definition.node if definition else lowering.node(source)
                is_signature = is_function and not isinstance(node, n.Function)
                self._nodes[source.id] = self.scoping.build_function(lowering, source) if is_signature else node
            except Unparsable:
                self._nodes[source.id] = None
        return self._nodes[source.id]

    @cached_property
    def _definitions(self) -> dict[int, Definition]:
        return {definition.source.id: definition for definition in self.document.outline}

    def _list_scopes(self, source: Source) -> Iterator[Scope]:
        """The scopes whose nodes hold `source`, even if it is evaluated outside them, as a parameter is."""
        outer = source.parent
        while outer:
            # The arguments of Java's `new` are outside the anonymous class that it may declare.
            kind = self.scoping.scopes.get(outer.type)
            if kind and (kind != "class" or self.scoping.encloses(outer, source)):
                yield self.open_scope(outer, self.scope_at(outer))
            outer = outer.parent

    def _resolve(self, node: n.Name | n.Attribute) -> Symbol:
        usage: Usage = "call" if is_callee(node) else "value"
        if not self.semantics.first_class_functions and self.scoping.names_a_type(node):
            return self.lookup_dotted(self.scoping.spell(node), self.scope_at(node.source), "type")
        if isinstance(node, n.Attribute):
            return find_attribute(self, node, usage)
        if not self.scoping.is_reference(node):
            return UNKNOWN
        return find_name(self.scope_at(node.source), self.scoping.spell(node), usage, _find_offset(node))

    def _import(self, module: str, name: str, usage: Usage) -> Symbol:
        if self.semantics.imports_members and name and isinstance(whole := self.resolve_module(module), ModuleSymbol):
            return whole.member(name, "type") or self.resolve_module(f"{module}.{name}")
        symbol = self.resolve_module(module)
        if isinstance(symbol, Missing):
            return symbol
        if name == self.scoping.default_export:
            if not isinstance(symbol, ModuleSymbol):
                return symbol
            is_script = symbol.file and self.scoping.is_script(symbol.file.document.root)
            return symbol.value if is_script else symbol.member(name, usage)
        if not name:
            return symbol.value if isinstance(symbol, ModuleSymbol) else symbol
        found = symbol.member(name, usage)
        if isinstance(found, Missing) and not self.semantics.first_class_functions:
            return symbol.member(name, "value" if usage == "call" else "call")
        return found

    def _is_class(self, node: n.Node) -> bool:
        """Whether an expression is a class, as the receiver of a class method is, and not an instance."""
        found = self.resolve(node).follow()
        if isinstance(found, Variable) and found.bindings[0].kind == "receiver":
            return self.scoping.takes_class(found.scope.source)
        return isinstance(found, ClassSymbol)

    def _find_searched_class(self, call: n.Call) -> ClassSymbol | None:
        if not call.receiver or call.receiver.text == "super":
            return None
        found = self.resolve(call.receiver)
        found = self.type_of(call.receiver).symbol if isinstance(found, Variable) or not found else found
        return found if isinstance(found, ClassSymbol) else None


def _find_offset(name: n.Name) -> int:
    """The place at which a name is looked up. A target belongs to its declaration, which starts after the value."""
    target: n.Node = name
    while isinstance(target.parent, n.Collection):
        target = target.parent
    statement = target.parent
    if isinstance(statement, n.Assign | n.Loop) and statement.target is target:
        return statement.end_offset
    return name.offset
