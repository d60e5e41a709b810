"""The functions, variables and type aliases that a project declares."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from reviewlab.analysis.symbols.calls import Signature
from reviewlab.analysis.symbols.scoping import Binding
from reviewlab.analysis.symbols.symbol import NO_TYPE, UNKNOWN, Symbol, Type, Usage
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import line

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.classes import ClassSymbol
    from reviewlab.analysis.symbols.scopes import Scope


class Declared(Symbol):
    """Something that the project declares. Ask its `file` about any node inside it."""

    def __init__(self, scope: "Scope", bindings: Sequence[Binding]) -> None:
        self.scope = scope
        self.bindings = bindings
        self.file = scope.file
        self.path = scope.file.path
        self.name = bindings[0].name
        self.line = line(bindings[0].source)

    @cached_property
    def owner(self) -> "ClassSymbol | None":
        """The class of which it is a member."""
        return self.scope.cls

    @property
    def is_local(self) -> bool:
        return self.scope.kind in ("function", "block")

    @property
    def local_name(self) -> str:
        """Its name within its module, such as `Cart.add`."""
        return f"{self.owner.local_name}.{self.name}" if self.owner else self.name

    @property
    def qualified_name(self) -> str:
        module = "" if self.is_local else self.file.scoping.name_module(self.path, self.file.project.layout)
        return f"{module}.{self.local_name}" if module else self.local_name


class FunctionSymbol(Declared):
    """A function or method, with a signature for each overload or alternative definition."""

    def __init__(self, scope: "Scope", bindings: Sequence[Binding]) -> None:
        super().__init__(scope, bindings)
        self._receiver, _, self.name = self.name.rpartition(".")  # a Go method is bound as `Type.name`

    @cached_property
    def owner(self) -> "ClassSymbol | None":
        return self.file.find_class(self._receiver) if self._receiver else self.scope.cls

    @cached_property
    def nodes(self) -> list[n.Function]:
        """Each definition. One that is nested past the parser's limit is left out."""
        lowered = (self.file.lower(binding.source, is_function=True) for binding in self.bindings)
        return [node for node in lowered if isinstance(node, n.Function)]

    @property
    def node(self) -> n.Function | None:
        """The last definition, which in Python and TypeScript is the one that implements the overloads."""
        return self.nodes[-1] if self.nodes else None

    @cached_property
    def signatures(self) -> list[Signature]:
        """Its signatures, as a call on an instance sees them: without `self`."""
        return [Signature.of(self, node) for node in self.nodes]

    @property
    def decorators(self) -> list[Symbol]:
        return [self.file.resolve_decorator(decorator) for node in self.nodes for decorator in node.decorators]

    @cached_property
    def is_property(self) -> bool:
        """Whether reading it calls it."""
        names = {decorator.external_name for decorator in self.decorators}
        has_getter = any("get" in node.modifiers or "set" in node.modifiers for node in self.nodes)
        return has_getter or not names.isdisjoint(self.file.scoping.property_decorators)


class Variable(Declared):
    """A variable, parameter, field or enum member; or a name that is bound in several different ways."""

    @property
    def is_enum_member(self) -> bool:
        return self.bindings[0].kind == "enum member" or bool(self.owner and self.name in self.owner.enum_members)

    @property
    def is_reassigned(self) -> bool:
        """Whether it may be given a value in more than one place."""
        if len(self.bindings) > 1:
            return True
        return not self.bindings[0].is_final and self.name in self.scope.writes

    @cached_property
    def value(self) -> n.Node | None:
        """The expression that it is set to, if it is set only once."""
        first = self.bindings[0]
        return self.file.lower(first.value) if first.value and first.step == "" and not self.is_reassigned else None

    @property
    def type(self) -> Type:
        """Its declared type, or else the one type of all that is assigned to it."""
        return self.file.project.answer((self, "type"), lambda: self.file.types.infer_variable(self), NO_TYPE)

    def follow(self) -> Symbol:
        def find() -> Symbol:
            is_alias = isinstance(self.value, n.Name | n.Attribute) and not (
                self.bindings[0].type or self.is_enum_member
            )
            return (self.file.resolve(self.value).follow() or self) if self.value and is_alias else self

        return self.file.project.answer((self, "follow"), find, UNKNOWN) or self

    def member(self, name: str, usage: Usage = "value") -> Symbol:
        if (target := self.follow()) is not self and not isinstance(target, Variable):
            found = target.member(name, usage)
            return (found or UNKNOWN) if self.owner else found  # a subclass may point it elsewhere
        if isinstance(target, Variable) and target.entries and (entry := target.entries.find(name, usage)):
            return entry
        found = self.file.types.find_member(self.type, name, usage)
        is_rebound = not self.file.semantics.static_types and self.is_local and self.is_reassigned
        return (found or UNKNOWN) if is_rebound else found

    @cached_property
    def entries(self) -> "Scope | None":
        """The members of the object literal that it holds."""
        value = self.bindings[0].value
        entries = list(self.file.scoping.bind_entries(value)) if value and self.bindings[0].step == "" else []
        return self.scope.nest(value, entries) if value and entries and not self.is_reassigned else None


class TypeAlias(Declared):
    """Another name for a type."""

    @property
    def type(self) -> Type:
        first = self.bindings[0]
        return self.file.project.answer(
            (self, "type"), lambda: self.file.types.parse(first.type, first.source), NO_TYPE
        )

    def follow(self) -> Symbol:
        return self.type.symbol or self

    def member(self, name: str, usage: Usage = "value") -> Symbol:
        return self.type.symbol.member(name, usage) or UNKNOWN
