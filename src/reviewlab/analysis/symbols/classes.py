"""Classes: their hierarchy, members, constructors and, for an enum, its members."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from reviewlab.analysis.symbols.calls import Signature
from reviewlab.analysis.symbols.declarations import Declared, FunctionSymbol, Variable
from reviewlab.analysis.symbols.module import ModuleSymbol
from reviewlab.analysis.symbols.scoping import ClassShape
from reviewlab.analysis.symbols.symbol import UNKNOWN, Missing, Symbol, Usage
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Lowering

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.scopes import Scope


class ClassSymbol(Declared):
    """A class, interface, enum, record or Go type."""

    @cached_property
    def body(self) -> "Scope":
        first = self.bindings[0]
        return self.file.open_scope(first.value or first.source, self.scope)

    @cached_property
    def shape(self) -> ClassShape:
        return self.file.scoping.describe_class(self.body.source)

    @property
    def node(self) -> n.Class | None:
        """Its header in the neutral tree, which has none for Go's types and TypeScript's interfaces and enums."""
        return node if isinstance(node := self.file.lower(self.bindings[0].source), n.Class) else None

    @property
    def decorators(self) -> list[Symbol]:
        return [self.file.resolve_decorator(decorator) for decorator in self.node.decorators] if self.node else []

    @property
    def bases(self) -> list[Symbol]:
        """What it extends, implements or embeds. A base that was not resolved is `UNKNOWN`."""

        def resolve() -> list[Symbol]:
            return [self.file.types.parse_base(base, self.scope) for base in self.shape.bases]

        return self.file.project.answer((self, "bases"), resolve, [UNKNOWN])

    @cached_property
    def parts(self) -> list[Symbol]:
        """The declarations of the same class in other files. One that cannot be read is `UNKNOWN`."""
        project = self.file.project
        if (paths := self.file.scoping.list_parts(self.body.source, self.path, project.layout)) is None:
            return [UNKNOWN]
        files = map(project.file, paths)
        classes = (one for file in files for one in (file.list_classes() if file else [UNKNOWN]))
        return [one for one in classes if not isinstance(one, ClassSymbol) or one.local_name == self.local_name]

    @property
    def hierarchy(self) -> list[Symbol]:
        """Itself, its other parts and all its ancestors, in the order in which members are looked up."""

        def linearise() -> list[Symbol]:
            bases = [base for one in (self, *self.parts) if isinstance(one, ClassSymbol) for base in one.bases]
            lines = [self.parts, *(base.hierarchy if isinstance(base, ClassSymbol) else [base] for base in bases)]
            # A shared ancestor comes after all of its heirs.
            return [self, *reversed(dict.fromkeys(reversed([one for line in lines for one in line if one != self])))]

        return self.file.project.answer((self, "hierarchy"), linearise, [self, UNKNOWN])

    def inherits(self, ancestor: Symbol | str) -> bool | None:
        """Whether it is or descends from a class, given as a symbol or a qualified name. None if that is not known."""
        if any(ancestor == (one.qualified_name if isinstance(ancestor, str) else one) for one in self.hierarchy):
            return True
        if isinstance(ancestor, ClassSymbol):  # an external class does not extend the project's
            return False if all(self.hierarchy) else None
        return False if all(isinstance(one, ClassSymbol) or self._is_plain(one) for one in self.hierarchy) else None

    @property
    def is_complete(self) -> bool:
        """Whether the whole hierarchy was read and nothing generates members, so that `members` lists them all."""
        return not any(map(self._is_opaque, self.hierarchy))

    def members(self) -> dict[str, Symbol]:
        """The members that the project declares for it, with inherited ones."""
        classes = (one for one in reversed(self.hierarchy) if isinstance(one, ClassSymbol))
        return {name: member for cls in classes for name, member in cls.own_members().items()}

    def own_members(self) -> dict[str, Symbol]:
        names = [*self.body.bindings, *self._fields.bindings]
        if self.file.semantics.methods_outside_classes:
            prefix = f"{self.name}."
            scopes = (file.scope for file in self.file.list_siblings(self.name))
            names += (name.removeprefix(prefix) for one in scopes for name in one.bindings if name.startswith(prefix))
        found = ((name, self.find_own(name, "value") or self.find_own(name, "call")) for name in names)
        return {name: member for name, member in found if member is not None}

    def member(self, name: str, usage: Usage = "value") -> Symbol:
        """A member of the class or of its instances. `Missing` says nothing of what a subclass may add."""
        return self._search(self.hierarchy, name, usage)

    def inherited_member(self, name: str, usage: Usage = "value") -> Symbol:
        """What `super.name` means, or what a method of this name overrides."""
        return self._search(self.hierarchy[1:], name, usage)

    def list_overloads(self, name: str) -> list[Signature]:
        """A method's signatures throughout the hierarchy, less overridden ones. See `is_complete` for any others."""
        found: dict[tuple[str, ...], Signature] = {}
        for cls in self.hierarchy:
            if isinstance(cls, ClassSymbol) and isinstance(method := cls.find_own(name, "call"), FunctionSymbol):
                for signature in method.signatures:
                    types = tuple(one.type.partition("<")[0] + one.kind for one in signature.parameters)
                    found.setdefault(types, signature)
        return list(found.values())

    def find_own(self, name: str, usage: Usage) -> Symbol | None:
        """A member that it does not inherit; None if it has none of that name."""
        if (found := self.body.find(name, usage)) is not None:
            is_placeholder = isinstance(found, Variable) and not found.bindings[0].type
            return self._fields.find(name, usage) or found if is_placeholder else found
        if self.file.semantics.methods_outside_classes:
            method = f"{self.name}.{name}"
            found = self.file.scope.find(method, usage) or self.file.package.member(method)
            # Where it is declared for several platforms, or in a file that cannot be read, it is unknown.
            return (
                found
                if found or (isinstance(package := self.file.package, ModuleSymbol) and package.may_declare(method))
                else None
            )
        return self._fields.find(name, usage)

    @cached_property
    def _fields(self) -> "Scope":
        """The members that its methods assign, each with any binding that the class's body has for it too."""
        fields = list(self.file.scoping.bind_fields(self.body.source))
        names = dict.fromkeys(field.name for field in fields)
        declared = [binding for name in names for binding in self.body.bindings.get(name, ())]
        scope = self.scope.nest(self.body.source, [*declared, *fields])
        scope.cls = self
        return scope

    def lacks(self, name: str) -> bool:
        return isinstance(self.member(name), Missing) and isinstance(self.member(name, "call"), Missing)

    def list_unread_bases(self, name: str) -> list[Symbol]:
        """The ancestors outside the project, or unresolved, that may have a member of this name."""
        return [cls for cls in self.hierarchy if self._may_hide(cls, name)]

    def may_generate(self, name: str) -> bool:
        """Whether it or a base in the project may have a member of this name without declaring it."""
        own = (cls for cls in self.hierarchy if isinstance(cls, ClassSymbol))
        return any(cls._makes_members or name in cls.shape.implicit for cls in own)

    def _may_hide(self, cls: Symbol, name: str) -> bool:
        return not isinstance(cls, ClassSymbol) and self.file.scoping.has_member(cls.external_name, name) is not False

    def _search(self, classes: list[Symbol], name: str, usage: Usage) -> Symbol:
        foreign: list[Symbol] = []
        for cls in classes:
            if self._may_hide(cls, name):
                foreign.append(cls)
            elif isinstance(cls, ClassSymbol) and (found := cls.find_own(name, usage)) is not None:
                # In Python, a base that we cannot read may come first and have the member too.
                return UNKNOWN if foreign and self.file.scoping.is_dynamic else found or UNKNOWN
        if any(cls.has_hidden_members for cls in classes if isinstance(cls, ClassSymbol)):
            return UNKNOWN
        if foreign:
            return foreign[0].member(name) if len(foreign) == 1 else UNKNOWN
        return UNKNOWN if self.may_generate(name) else Missing(name, self)

    def _is_plain(self, base: Symbol) -> bool:
        return base.external_name in self.file.scoping.plain_bases

    def _is_opaque(self, cls: Symbol) -> bool:
        if not isinstance(cls, ClassSymbol):
            return not self._is_plain(cls)
        return cls.has_hidden_members

    @cached_property
    def has_hidden_members(self) -> bool:
        """Whether it may have members of its own that we cannot see."""
        if self._makes_members or not self.file.is_whole:
            return True
        has_free_methods = self.file.semantics.methods_outside_classes
        return has_free_methods and not (isinstance(package := self.file.package, ModuleSymbol) and package.shows_all)

    @cached_property
    def _makes_members(self) -> bool:
        names = (decorator.external_name for decorator in self.decorators)
        return self.shape.is_open or self.body.source.has_error or not all(map(self.file.scoping.keeps_members, names))

    @property
    def is_enum(self) -> bool:
        if self.file.semantics.methods_outside_classes:
            return bool(self.enum_members)
        bases = self.file.scoping.enum_bases
        return self.shape.kind == "enum" or any(one.external_name in bases for one in self.hierarchy if bases)

    @cached_property
    def enum_members(self) -> dict[str, Variable]:
        """An enum's members in order; in Go, the package's constants of this type. Empty for any other class."""
        if self.file.semantics.methods_outside_classes:
            scopes = [file.scope for file in self.file.list_siblings(self.name)]
        else:
            scopes = [self.body] if self.is_enum else []
        is_member = self.file.scoping.is_enum_member
        named = (
            (name, scope.find(name, "value"))
            for scope in scopes
            for name, bindings in scope.bindings.items()
            if is_member(bindings[0], self.name)
        )
        return {name: member for name, member in named if isinstance(member, Variable)}

    @property
    def constructors(self) -> list[Signature]:
        """The ways to construct it. Empty if they are not known."""
        semantics = self.file.semantics
        if semantics.methods_outside_classes or self.shape.kind == "interface":
            return []
        if not semantics.constructor:
            declared = (one.body.find(self.name, "call") for one in (self, *self.parts) if isinstance(one, ClassSymbol))
            written = [signature for one in declared if isinstance(one, FunctionSymbol) for signature in one.signatures]
            if self.has_hidden_members or self.name in self.shape.implicit or not all(self.parts):
                return []
            if self.shape.kind == "struct" and all(one.parameters for one in written):
                written.append(Signature(self.file, []))
            return self._add_canonical(written) if self.shape.kind == "record" else written
        for cls in self.hierarchy:
            if not isinstance(cls, ClassSymbol):
                if self._is_plain(cls):
                    continue
                return []
            if cls.shape.builds_itself or cls._is_wrapped:
                return []
            if (found := cls.body.find(semantics.constructor, "call")) is not None:
                return found.signatures if isinstance(found, FunctionSymbol) else []
            if cls._is_record:
                return list(cls._generate_constructor())
        return [Signature(self.file, [])] if self.file.is_whole else []

    def _add_canonical(self, written: list[Signature]) -> list[Signature]:
        """A record's constructors. A compact one lists no parameters, and takes those of the header."""
        components = self.file.scoping.list_components(Lowering(self.file.document.language.builders), self.body.source)
        own = [one for one in written if one.function and one.function.source.child_by_field_name("parameters")]
        is_written = any([each.type for each in one.parameters] == [each.type for each in components] for one in own)
        return own if is_written else [*own, Signature(self.file, components)]

    @property
    def _is_wrapped(self) -> bool:
        plain = self.file.scoping.plain_decorators
        return self.file.semantics.decorators_wrap and any(one.external_name not in plain for one in self.decorators)

    @property
    def _is_record(self) -> bool:
        return any(one.external_name in self.file.scoping.record_makers for one in (*self.decorators, *self.bases))

    def _generate_constructor(self) -> Iterator[Signature]:
        parameters: dict[str, n.Parameter] = {}
        makers = self.file.scoping.record_makers
        for cls in reversed(self.hierarchy):
            if isinstance(cls, ClassSymbol) and cls._is_record and cls.node:
                bindings = [bindings[0] for bindings in cls.body.bindings.values()]
                if (own := self.file.scoping.make_parameters(cls.node, bindings)) is None:
                    return
                parameters |= {parameter.name: parameter for parameter in own}
            elif not (isinstance(cls, ClassSymbol) or self._is_plain(cls) or cls.external_name in makers):
                return
        yield Signature(self.file, list(parameters.values()))
