"""C#'s scopes, types and namespaces."""

import re
from collections.abc import Iterator
from typing import ClassVar

from reviewlab.analysis.languages.csharp import namespaces
from reviewlab.analysis.languages.csharp.declarations import (
    CLASSES,
    FUNCTIONS,
    NAMESPACES,
    PROPERTIES,
    list_bases,
    list_members,
    list_top_level,
    name_member,
)
from reviewlab.analysis.languages.csharp.names import PRIMITIVES, find_value, list_modifiers, read_name, read_type_name
from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.symbols.scoping import Binding, BindingKind, ClassShape, Location, Scoping, TypeSyntax, walk
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Source, field_text, flatten, part, parts, text, words
from reviewlab.analysis.syntax.queries import is_callee

_BLOCKS = (
    "block", "switch_body", "switch_expression_arm", "for_statement", "foreach_statement", "catch_clause",
    "using_statement", "fixed_statement", "query_expression",
)  # fmt: skip
_VARIABLES = ("local_declaration_statement", "field_declaration", "event_field_declaration")
_BINDERS = (
    "declaration_expression", "declaration_pattern", "recursive_pattern", "list_pattern", "from_clause", "join_clause",
    "let_clause", "parenthesized_variable_designation", "tuple_pattern",
)  # fmt: skip
_OBJECT = frozenset(("Equals", "GetHashCode", "GetType", "ToString", "MemberwiseClone", "ReferenceEquals"))
_IMPLICIT = {"record": {"Deconstruct", "PrintMembers"}, "enum": {"HasFlag", "CompareTo"}}
_SEQUENCES = "List IList IEnumerable ICollection IReadOnlyList IReadOnlyCollection HashSet ISet"
_MAPPINGS = "Dictionary IDictionary IReadOnlyDictionary ConcurrentDictionary"
_INTERFACES = {
    "IDisposable": "Dispose",
    "IAsyncDisposable": "DisposeAsync",
    "IEquatable": "Equals",
    "IComparable": "CompareTo",
    "ICloneable": "Clone",
    "IHostedService": "StartAsync StopAsync",
}
# The attributes for which well-known source generators add members to a partial type.
_GENERATES = (
    rb"\[(\w+\.)*(Observable|RelayCommand|Reactive|Bindable|Dependency|Auto|Generate(?!dRegex)|JsonSerializable)"
)


def _bind_variables(declaration: Source | None, *, is_local: bool) -> Iterator[Binding]:
    written = field_text(declaration, "type") if declaration else ""
    for named in parts(declaration, "variable_declarator"):
        start, type_ = named.start_byte if is_local else 0, "" if written == "var" else written
        yield Binding(name_member(named), "variable", named, type_, find_value(named), start=start)


def _bind_parameters(listed: Source | None, kind: BindingKind = "parameter") -> Iterator[Binding]:
    if listed and listed.type == "implicit_parameter":
        yield Binding(read_name(listed), kind, listed)
    for source in [*parts(listed, "parameter"), *filter(None, [listed])]:
        if name := read_name(source.child_by_field_name("name")):
            yield Binding(name, kind, source, field_text(source, "type"))


def _bind_declaration(source: Source, *, is_local: bool) -> Iterator[Binding]:
    if source.type in CLASSES:
        yield Binding(name_member(source), "class", source)
    elif source.type in (*FUNCTIONS, "parameter_list") and not part(source, "explicit_interface_specifier"):
        yield Binding(name_member(source), "function", source)
    elif source.type in PROPERTIES and not part(source, "explicit_interface_specifier"):
        yield Binding(name_member(source), "variable", source, field_text(source, "type"), find_value(source))
    elif source.type == "enum_member_declaration":
        yield Binding(name_member(source), "enum member", source)
    elif source.type == "delegate_declaration":
        yield Binding(name_member(source), "alias", source)
    elif source.type in _VARIABLES:
        yield from _bind_variables(part(source, "variable_declaration"), is_local=is_local)
    elif source.type == "using_directive" and parts(source):
        target = text(parts(source)[-1])
        if alias := field_text(source, "name"):
            yield Binding(alias, "alias", source, target)
        elif "static" in words(source):
            yield Binding("*", "import", source, module=read_type_name(target))


def _bind_inline(source: Source) -> Iterator[Binding]:
    """The variables of a pattern, an `out` argument or a query."""
    written = field_text(source, "type")
    is_clause = source.type in ("join_clause", "let_clause", "tuple_pattern")
    for name in parts(source, "identifier") if is_clause else source.children_by_field_name("name"):
        yield Binding(read_name(name), "variable", source, "" if written == "var" else written, start=source.start_byte)


class CSharp(Scoping):
    """C#. A file's package is all the namespaces that it sees, and its `folder` lists them after the file's path."""

    scopes: ClassVar = {
        **dict.fromkeys(_BLOCKS, "block"),
        **dict.fromkeys((*FUNCTIONS, "indexer_declaration", "property_declaration"), "function"),
        **dict.fromkeys(CLASSES, "class"),
    }
    assignments: ClassVar = {"assignment_expression": "left", "postfix_unary_expression": ""}
    builtins: ClassVar = {
        name: name for name in (*PRIMITIVES, *f"{_SEQUENCES} {_MAPPINGS} Task ValueTask".split(), *_INTERFACES)
    }
    reserved = PRIMITIVES
    literal_types: ClassVar = dict.fromkeys(("string_literal", "interpolated_string_expression"), "string")
    null_types = frozenset(("null",))
    top_types = frozenset(("object", "dynamic"))
    sequence_types = frozenset(("[]", *_SEQUENCES.split()))
    mapping_types = frozenset(_MAPPINGS.split())
    future_types = ("Task", "ValueTask")
    plain_bases = frozenset(("object",))

    def bind(self, scope: Source) -> Iterator[Binding]:
        kind = self.scopes.get(scope.type)
        for parameter in parts(part(scope, "type_parameter_list")):
            yield Binding(name_member(parameter), "alias", parameter)
        if kind == "class":
            members = [one for member in list_members(scope) for one in _bind_declaration(member, is_local=False)]
            names = {member.name for member in members}
            yield from members
            yield from (
                one for one in _bind_parameters(part(scope, "parameter_list"), "variable") if one.name not in names
            )
            return
        if kind == "function":
            yield from _bind_parameters(scope.child_by_field_name("parameters"))
            if scope.type == "accessor_declaration" and scope.parent and scope.parent.parent:
                yield Binding("value", "parameter", scope, field_text(scope.parent.parent, "type"))
        if scope.type == "foreach_statement" and (left := scope.child_by_field_name("left")):
            written, items = field_text(scope, "type"), scope.child_by_field_name("right")
            start = (scope.child_by_field_name("body") or scope).start_byte
            yield Binding(read_name(left), "variable", scope, "" if written == "var" else written, items, "item", start)
        for caught in parts(scope, "catch_declaration"):
            yield Binding(name_member(caught), "variable", caught, field_text(caught, "type"))
        yield from _bind_variables(part(scope, "variable_declaration"), is_local=True)
        for source in list_top_level(scope) if kind is None else flatten(parts(scope), "switch_section"):
            if kind != "function":
                yield from _bind_declaration(source, is_local=kind is not None)
        if re.search(rb"\b(is|out|case|switch|from|when)\b|var \(|=>", scope.text or b""):
            for source in walk(scope, self.scopes):
                yield from _bind_inline(source) if source.type in _BINDERS else ()

    def encloses(self, scope: Source, inner: Source) -> bool:
        if self.scopes[scope.type] != "class":
            return True
        body = part(scope, "parameter_list") or scope.child_by_field_name("body")
        return inner == scope.child_by_field_name("name") or (body is not None and inner.start_byte >= body.start_byte)

    def describe_class(self, cls: Source) -> ClassShape:
        kind = cls.type.removesuffix("_declaration")
        is_open = "partial" in list_modifiers(cls) and re.search(_GENERATES, cls.text or b"") is not None
        implicit = _OBJECT | _IMPLICIT.get(kind, set())
        # A record's constructors are all written out, as a class's are.
        kind = "struct" if "struct" in words(cls) else "class" if kind == "record" else kind
        return ClassShape(kind, () if kind == "enum" else tuple(list_bases(cls)), is_open, implicit)

    def list_parts(self, cls: Source, path: str, layout: Layout) -> list[str] | None:
        return namespaces.list_parts(layout, name_member(cls), path) if "partial" in list_modifiers(cls) else []

    def list_extending(self, package: Location, method: str, layout: Layout) -> list[str]:
        paths = layout.shared(namespaces.index_extensions).get(method, [])
        visible = (package.folder or "").split("\n")[1:]
        return [path for path in paths if namespaces.select_visible(layout, [path], visible)]

    def has_member(self, external: str, name: str) -> bool | None:
        return name in _INTERFACES[external].split() if external in _INTERFACES else super().has_member(external, name)

    def keeps_members(self, decorator: str) -> bool:
        return True

    def is_reference(self, name: n.Name) -> bool:
        return name.grammar_type not in ("this", "base", "constructor_initializer")

    def names_a_type(self, node: n.Node) -> bool:
        is_whole = not isinstance(node.parent, n.Attribute)
        return is_whole and node.grammar_type.endswith(("attribute", "creation_expression", "qualified_name"))

    def may_be_foreign(self, use: n.Name | n.Attribute, package: Location, layout: Layout) -> bool:
        if isinstance(use, n.Attribute):
            return bool(self.list_extending(package, use.name, layout))
        holder = use.parent
        if is_callee(use) and not self.names_a_type(use):
            return "using static" in (layout.read((package.folder or "").partition("\n")[0]) or "")
        is_tested_for = isinstance(holder, n.Operation) and holder.op == "instanceof" and holder.operands[-1] is use
        may_be_a_type = is_tested_for or is_callee(use) or isinstance(holder, n.Attribute | n.Other)
        return may_be_a_type and use.id[:1].isupper()

    def spell(self, node: n.Node) -> str:
        if node.grammar_type != "attribute":
            return n.dotted(node)
        return read_type_name(field_text(node.source, "name")).removesuffix("Attribute") + "Attribute"

    def is_qualified(self, dotted: str) -> bool:
        return "." in dotted and dotted[0].isupper()

    def locate(self, layout: Layout, module: str, importer: str) -> Location:
        """A type by its qualified name, which may start in any namespace around the importer's."""
        names = module.split(".")
        around = _list_enclosing(layout.shared(namespaces.list_namespaces, importer))
        for at in range(1, len(names)):
            visible = [".".join(filter(None, [outer, *names[:at]])) for outer in around]
            declaring = namespaces.list_declaring(layout, names[at], importer)
            if any(set(visible) & set(layout.shared(namespaces.list_namespaces, path)) for path in declaring):
                return Location("project", visible[-1], (), "\n".join([importer, *visible]), tuple(names[at:]))
        return Location("unknown")

    def locate_package(self, path: str, root: Source, layout: Layout) -> Location:
        own = [field_text(source, "name") for source in parts(root, *NAMESPACES)]
        usings = (one for one in list_top_level(root, "using_directive") if len(parts(one)) == 1)
        visible = [*_list_enclosing(own), *(text(part(one)) for one in usings)]
        return Location("project", next(iter(own), ""), (), "\n".join([path, *visible]))

    def select_files(self, package: Location, name: str, layout: Layout) -> list[str]:
        if not name[:1].isupper():
            return []
        user, *visible = (package.folder or "").split("\n")
        paths = namespaces.select_visible(layout, namespaces.list_declaring(layout, name, user), visible)
        return namespaces.pick_one_part(layout, name, paths, user)

    def list_exports(self, root: Source) -> Iterator[Binding]:
        names = (name_member(source) for source in list_top_level(root, *CLASSES, "delegate_declaration"))
        return (Binding(name, "import", root, imported=name) for name in dict.fromkeys(names))

    def is_closed(self, package: Location, layout: Layout) -> bool:
        return False  # any library may share a namespace

    def name_module(self, path: str, layout: Layout) -> str:
        return layout.shared(namespaces.list_namespaces, path)[0]

    def split_type(self, written: str) -> TypeSyntax:
        if written.endswith("?"):
            return TypeSyntax("|", (written[:-1], "null"))
        return super().split_type(written.removeprefix("global::"))


def _list_enclosing(own: list[str]) -> list[str]:
    """These namespaces and all around them, from the innermost."""
    found = (".".join(name.split(".")[:length]) for name in own for length in range(name.count(".") + 1, 0, -1))
    return list(dict.fromkeys([*found, ""]))


SCOPING = CSharp()
