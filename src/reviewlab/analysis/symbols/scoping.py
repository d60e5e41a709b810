"""What the symbol layer asks of a language. The answers are in the `scoping.py` of its folder.

They read the grammar's own tree, since the neutral one leaves out types, patterns and much of what declares a name.
"""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, Literal, NamedTuple

from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import load_table
from reviewlab.analysis.syntax.lowering import Lowering, Source, parts

WHOLE_EXPORT = "="  # the name of what a module exports in place of itself, as with `module.exports = f`

BindingKind = Literal[
    "function", "class", "variable", "parameter", "receiver", "enum member", "alias", "import", "global", "nonlocal"
]


class Binding(NamedTuple):
    """One place that declares a name, or in Python assigns it. An `alias` names a type."""

    name: str
    kind: BindingKind
    source: Source
    type: str = ""
    value: Source | None = None
    # How the name gets its value from `value`: as an `item` of it, by entering it in `with`, or by position.
    step: Literal["", "item", "enter"] | int = ""
    start: int = 0  # the offset from which it is in scope
    module: str = ""
    imported: str = ""  # the dotted name within `module`; empty for the module itself
    is_final: bool = False


class ClassShape(NamedTuple):
    """A class's header. With `is_open`, something other than its bases may give it members."""

    kind: str  # class, interface, enum, record or struct
    bases: tuple[str, ...] = ()
    is_open: bool = False
    implicit: frozenset[str] = frozenset()  # members that it has without declaring them
    is_abstract: bool = False  # it may count on members that only subclasses elsewhere have
    builds_itself: bool = False  # something other than its constructor takes a call's arguments


class Location(NamedTuple):
    """Where an import leads: to the project's `paths` or `folder`, and then to the members in `rest`."""

    status: Literal["project", "external", "missing", "unknown"]
    name: str = ""
    paths: tuple[str, ...] = ()
    folder: str | None = None  # set for a package
    rest: tuple[str, ...] = ()
    is_guess: bool = False  # by convention alone, so a name that is not there may be in the module that was meant


class TypeSyntax(NamedTuple):
    """A written type, split one level deep. A union's name is `|`, and a list of results is a `tuple`."""

    name: str
    arguments: tuple[str, ...] = ()


class Scoping:
    """A language family's rules for scopes, classes, modules and types."""

    scopes: ClassVar[Mapping[str, str]]  # `function`, `class` or `block`, by the grammar's type
    assignments: ClassVar[Mapping[str, str]] = {}  # the field that holds the target, by the grammar's type
    builtins: ClassVar[Mapping[str, str]] = {}  # qualified names, by the name that needs no import
    module_attributes: frozenset[str] = frozenset()  # that every module has
    literal_types: ClassVar[Mapping[str, str]] = {}  # by the grammar's type
    null_types: frozenset[str] = frozenset()
    top_types: frozenset[str] = frozenset()  # they say nothing of a value
    transparent_types: frozenset[str] = frozenset()  # generics that stand for their first argument
    sequence_types: frozenset[str] = frozenset()  # iterating or indexing one gives its first argument
    mapping_types: frozenset[str] = frozenset()  # indexing one gives its second argument
    future_types: tuple[str, ...] = ()  # awaiting one gives its last argument; an async function returns the first
    plain_bases: frozenset[str] = frozenset()  # external bases that add no members
    enum_bases: frozenset[str] = frozenset()
    plain_decorators: frozenset[str] = frozenset()  # they keep a function's signature and a class's members
    property_decorators: frozenset[str] = frozenset()
    record_makers: frozenset[str] = frozenset()  # decorators and bases that make a constructor from a class's fields
    reserved: frozenset[str] = frozenset()  # builtins that no other file of a package redeclares
    descriptor_method = ""
    default_export: str | None = None
    is_dynamic = False  # any code may add a member to an object
    knows_all_globals = False  # a name that nothing binds is certainly missing

    def bind(self, scope: Source) -> Iterable[Binding]:
        """The names of a file's root, or of a node in `scopes`. A class's are its members. A wildcard's is `*`."""
        raise NotImplementedError

    def encloses(self, scope: Source, inner: Source) -> bool:
        """Whether a part of a scope's node is evaluated in that scope."""
        return True

    def list_targets(self, target: Source) -> Iterable[Source]:
        """The plain names that an assignment's target writes."""
        is_group = target.type == "expression_list" or target.type in self.assignments
        return parts(target, "identifier") if is_group else [target] * (target.type == "identifier")

    def bind_fields(self, cls: Source) -> Iterable[Binding]:
        """The members that a class's methods assign to their receiver."""
        return ()

    def bind_entries(self, value: Source) -> Iterable[Binding]:
        """The members of an object literal."""
        return ()

    def has_member(self, external: str, name: str) -> bool | None:
        """Whether an external class has a member; None if that is not known."""
        return False if external in self.plain_bases else None

    def is_standard(self, external: str) -> bool:
        """Whether an external name is from the standard library."""
        return False

    def pick_wildcard(self, modules: Sequence[str], name: str, usage: str) -> str:
        """Which of the external modules that are imported whole must give a name that nothing else gives, if any."""
        return ""

    def describe_class(self, cls: Source) -> ClassShape:
        raise NotImplementedError

    def list_parts(self, cls: Source, path: str, layout: Layout) -> list[str] | None:
        """The other files that declare a part of the same class; None if they cannot be found."""
        return []

    def list_extending(self, package: Location, method: str, layout: Layout) -> list[str]:
        """The files that a package sees, and that may declare an extension method of this name."""
        return []

    def keeps_members(self, decorator: str) -> bool:
        """Whether a class's decorator, given by its external name, adds no members."""
        return decorator in self.plain_decorators

    def is_enum_member(self, binding: Binding, enum: str) -> bool:
        return binding.kind == "enum member"

    def make_parameters(self, cls: n.Class, members: Iterable[Binding]) -> list[n.Parameter] | None:
        """The parameters that one of `record_makers` gives a class's constructor; None if they are not known."""
        return None

    def list_components(self, lower: Lowering, record: Source) -> list[n.Parameter]:
        """The parameters in a record's header."""
        return []

    def rebinds_this(self, scope: Source) -> bool:
        """Whether a function has a `this` of its own, which is not an instance of the class around it."""
        return False

    def takes_class(self, method: Source) -> bool:
        """Whether a method's receiver is its class."""
        return False

    def is_reference(self, name: n.Name) -> bool:
        """Whether a `Name` is looked up in scopes, unlike `this`, a label or the key of an object."""
        return name.id != "self" or name.text == "self"

    def is_receiver(self, name: n.Name) -> bool:
        """Whether a `Name` stands for the object or class whose method it is in, and is no parameter."""
        return name.id == "self" and name.text != "self"

    def spell(self, node: n.Node) -> str:
        """The name to look up, with any qualifier that the neutral tree leaves out."""
        return n.dotted(node)

    def list_qualified(self, root: Source, written: str, usage: str) -> Iterable[tuple[str, str]]:
        """What a name that no scope binds may mean with no import, in order: each a module and its member."""
        return ()

    def name_builtin(self, name: str, usage: str) -> str:
        """The qualified name of the builtin that is written so; empty if there is none."""
        return self.builtins.get(name, "")

    def names_a_type(self, node: n.Node) -> bool:
        return False

    def may_be_foreign(self, use: n.Name | n.Attribute, package: Location, layout: Layout) -> bool:
        """Whether what is spelt like a member that a class lacks may be something else, such as a library's type."""
        return False

    def names_a_class(self, external: str) -> bool:
        """Whether calling this external thing constructs it, by the language's conventions."""
        return False

    def is_qualified(self, dotted: str) -> bool:
        """Whether this has the form of a package's name and a class in it, which needs no import."""
        return False

    def may_narrow(self, node: n.Attribute) -> bool:
        """Whether a test nearby may show that the owner has another type than its declared one."""
        return False

    def is_script(self, root: Source) -> bool:
        """Whether importing the file's default gives the module itself, as with CommonJS."""
        return False

    def list_exports(self, root: Source) -> Iterable[Binding] | None:
        """What other files may import, with `*` for a whole module; None if that is every top-level name."""
        return None

    def is_public(self, root: Source, name: str) -> bool:
        """Whether a wildcard import of the file may take this name."""
        return True

    def is_open(self, root: Source) -> bool:
        """Whether the module may have names that its text does not show."""
        return False

    def locate(self, layout: Layout, module: str, importer: str) -> Location:
        raise NotImplementedError

    def locate_file(self, path: str) -> Location:
        return Location("project", path, (path,))

    def locate_included(self, call: n.Call, path: str, layout: Layout) -> str | None:
        return None

    def locate_package(self, path: str, root: Source, layout: Layout) -> Location | None:
        """The package whose names a file sees with no import."""
        return None

    def locate_submodule(self, package: Location, name: str, layout: Layout) -> Location | None:
        return None

    def select_files(self, package: Location, name: str, layout: Layout) -> Iterable[str]:
        """The files of a module that may declare `name`."""
        return package.paths

    def is_closed(self, package: Location, layout: Layout) -> bool:
        """Whether the module has no files but those that were found."""
        return True

    def name_module(self, path: str, layout: Layout) -> str:
        """The qualified name of a file's module."""
        return path.rpartition(".")[0]

    def split_type(self, written: str) -> TypeSyntax:
        if len(options := split_list(written, "|")) > 1:
            return TypeSyntax("|", options)
        if written.endswith("[]"):
            return TypeSyntax("[]", (written[:-2],))
        found = re.fullmatch(r"([\w$.]+)\s*(?:[<\[](.*)[>\]])?", written, re.DOTALL)
        return TypeSyntax(found[1], split_list(found[2] or "", ",")) if found else TypeSyntax("")

    def build_function(self, lower: Lowering, source: Source) -> n.Node:
        """Lowers a function, which may be a bare signature that the neutral tree has no node for."""
        return lower.node(source)


def load_scoping(family: str) -> Scoping:
    scoping: Scoping = load_table(family, "scoping")
    return scoping


def split_list(written: str, separator: str) -> tuple[str, ...]:
    """Splits at the separators that are outside brackets and quotes."""
    pieces, depth, start = [], 0, 0
    for found in re.finditer(r"""=>|<-|"[^"]*"|'[^']*'|[][(){}<>,|]""", written):
        depth += (found[0] in ("(", "[", "{", "<")) - (found[0] in (")", "]", "}", ">"))
        if found[0] == separator and not depth:
            pieces.append(written[start : found.start()])
            start = found.end()
    return tuple(piece.strip() for piece in [*pieces, written[start:]] if piece.strip())


def walk(scope: Source, stops: Container[str] = ()) -> Iterator[Source]:
    """The named nodes below `scope`, in order. One whose type is in `stops` is given, but not entered."""
    pending = scope.named_children[::-1]
    while pending:
        yield (source := pending.pop())
        if source.type not in stops:
            pending += reversed(source.named_children)


def find_matches(scope: Source, pattern: bytes) -> Iterator[Source]:
    """The smallest node at each match in a node's text, which is much faster than a walk for something rare."""
    for found in re.finditer(pattern, scope.text or b""):
        start, end = (scope.start_byte + at for at in found.span())
        if source := scope.named_descendant_for_byte_range(start, end):
            yield source
