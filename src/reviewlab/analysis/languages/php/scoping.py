"""PHP's scopes, classes and namespaces."""

import re
from collections.abc import Iterable, Iterator
from typing import ClassVar

from reviewlab.analysis.languages.php import names
from reviewlab.analysis.languages.php.declarations import (
    CLASSES,
    CLOSURES,
    FUNCTIONS,
    list_bases,
    list_fields,
    list_members,
    list_top_level,
    list_uses,
    name_parameter,
    read_namespace,
)
from reviewlab.analysis.languages.php.expressions import NAMES, last_part
from reviewlab.analysis.languages.php.functions import is_builtin
from reviewlab.analysis.symbols.layout import Layout, join, list_ancestors
from reviewlab.analysis.symbols.scoping import Binding, ClassShape, Location, Scoping, TypeSyntax, find_matches, walk
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Source, field_text, part, parts, text
from reviewlab.analysis.syntax.queries import is_callee

_SCOPES = {
    **dict.fromkeys((*FUNCTIONS, *CLOSURES), "function"),
    **dict.fromkeys((*CLASSES, "anonymous_class"), "class"),
}
_TYPES = "int float string bool array iterable callable object mixed void never false true"
_INTERFACES = "Countable Stringable JsonSerializable ArrayAccess Iterator IteratorAggregate Traversable Throwable"
_CLASSES = """
    stdClass Closure Generator DateTime DateTimeImmutable DateTimeInterface DateTimeZone DateInterval PDO PDOStatement
    Exception RuntimeException LogicException InvalidArgumentException Error TypeError ValueError PDOException
"""
_MAGIC = ("__call", "__callstatic", "__get")


def _list_variables(target: Source) -> list[Source]:
    if target.type in ("list_literal", "pair", "by_ref"):
        return [name for inner in parts(target) for name in _list_variables(inner)]
    return parts(target, "name") if target.type == "variable_name" else []


def _bind_declaration(source: Source) -> Iterator[Binding]:
    if source.type in (*CLASSES, *FUNCTIONS):
        yield Binding(field_text(source, "name"), "class" if source.type in CLASSES else "function", source)
    elif source.type == "namespace_use_declaration":
        for imported, clause in list_uses(source):
            yield Binding(imported.alias, "import", clause, module=imported.module, imported=imported.name)
    for name, value in list_fields(source):
        is_constant = source.type != "property_declaration"
        binding = Binding(text(name).lstrip("$"), "variable", source, field_text(source, "type"), is_final=is_constant)
        # A property's default says little of what it will hold.
        yield (
            binding._replace(kind="enum member")
            if source.type == "enum_case"
            else binding._replace(value=value if is_constant else None)
        )


def _bind_parameters(function: Source) -> Iterator[Binding]:
    for source in parts(function.child_by_field_name("parameters")):
        written = "" if source.type == "variadic_parameter" else field_text(source, "type")
        yield Binding(name_parameter(source), "parameter", source, written)


def _bind_variables(scope: Source) -> Iterator[Binding]:
    for source in walk(scope, _SCOPES):
        targets, value = [], None
        if source.type.endswith("assignment_expression") and (left := source.child_by_field_name("left")):
            is_plain = source.type == "assignment_expression" and left.type == "variable_name"
            targets, value = [left], source.child_by_field_name("right") if is_plain else None
        elif source.type == "foreach_statement":
            targets = parts(source)[1:2]
        elif source.type in ("catch_clause", "global_declaration", "static_variable_declaration", "update_expression"):
            targets = parts(source, "variable_name")
        for name in (name for target in targets for name in _list_variables(target)):
            yield Binding(text(name), "variable", source, value=value)


def _find_parameter_type(value: Source | None) -> str:
    """The declared type of a value that is a constructor's parameter."""
    method = value
    while method and method.type not in _SCOPES:
        method = method.parent
    parameters = _bind_parameters(method) if method and field_text(method, "name") == "__construct" else ()
    return next((one.type for one in parameters if f"${one.name}" == text(value)), "")


class Php(Scoping):
    """PHP. A variable is bound without its `$`, and a qualified name is looked up as it is written."""

    scopes: ClassVar = _SCOPES
    builtins: ClassVar = {name: name for name in f"{_TYPES} {_INTERFACES} {_CLASSES}".split()}
    literal_types: ClassVar = {"string": "string", "encapsed_string": "string", "boolean": "bool", "integer": "int"}
    null_types = frozenset(("null",))
    top_types = frozenset(("mixed", "object"))
    plain_bases = frozenset(("stdClass", *_INTERFACES.split()))

    def bind(self, scope: Source) -> Iterator[Binding]:
        kind = self.scopes.get(scope.type)
        if kind == "function":
            yield from _bind_parameters(scope)
        else:
            sources = list_members(scope) if kind else list_top_level(scope)
            yield from (binding for source in sources for binding in _bind_declaration(source))
        if kind != "class":
            yield from _bind_variables(scope)

    def bind_fields(self, cls: Source) -> Iterator[Binding]:
        """Promoted parameters, and properties that are only assigned."""
        for method in list_members(cls):
            for parameter in _bind_parameters(method):
                if parameter.source.type == "property_promotion_parameter":
                    yield parameter._replace(kind="variable")
        for source in find_matches(cls, rb"\$this->\w+\s*(\[\]\s*)?=(?![=>])"):
            if name := re.match(r"\$this->(\w+)", text(source)):
                value = source.child_by_field_name("right") if field_text(source, "left") == name[0] else None
                yield Binding(name[1], "variable", source, _find_parameter_type(value), value)

    def encloses(self, scope: Source, inner: Source) -> bool:
        body = scope.child_by_field_name("body")
        return self.scopes[scope.type] != "class" or (body is not None and inner.start_byte >= body.start_byte)

    def describe_class(self, cls: Source) -> ClassShape:
        members, kind = list_members(cls), cls.type.removesuffix("_declaration")
        is_open = any(field_text(one, "name").lower() in _MAGIC or part(one, "use_list") for one in members)
        implicit = ("class", "cases", "from", "tryFrom", "name", "value") if kind == "enum" else ("class",)
        return ClassShape(
            kind if kind in ("interface", "enum") else "class", tuple(list_bases(cls)), is_open, frozenset(implicit)
        )

    def has_member(self, external: str, name: str) -> bool | None:
        is_an_interface = external.endswith("Interface") or ".Contracts." in external
        return False if is_an_interface and not name.isupper() else super().has_member(external, name)

    def keeps_members(self, decorator: str) -> bool:
        return True

    def is_reference(self, name: n.Name) -> bool:
        return name.id not in ("self", "super") and not (name.grammar_type == "variable_name" and is_callee(name))

    def is_receiver(self, name: n.Name) -> bool:
        return name.id == "self"

    def names_a_type(self, node: n.Node) -> bool:
        parent = node.parent
        if node.grammar_type not in NAMES or n.last_name(node) in ("self", "super"):
            return False
        if isinstance(parent, n.Call):
            return parent.callee is node and (parent.is_new or parent.grammar_type == "attribute")
        if isinstance(parent, n.Operation):
            return parent.op == "instanceof"
        return isinstance(parent, n.Attribute) or (node.source.parent or node.source).type == "attribute"

    def spell(self, node: n.Node) -> str:
        return node.text if node.grammar_type in NAMES and "\\" in node.text else n.dotted(node)

    def list_qualified(self, root: Source, written: str, usage: str) -> Iterable[tuple[str, str]]:
        name, namespace = last_part(written), read_namespace(root)
        if (
            name in self.builtins
            and written.lstrip("\\") == name
            and (written != name or name.islower() or not namespace)
        ):
            return ()
        if usage == "call" and is_builtin(written.lstrip("\\")):  # one that shadows it is nearly always a test's
            return ()
        if usage == "value" and not re.fullmatch(r"[A-Z][A-Z\d_]+", name):  # a variable
            return ()
        first, _, rest = written.partition("\\")
        uses = (use for one in parts(root, "namespace_use_declaration") for use, _ in list_uses(one)) if rest else ()
        prefix = next((use.module for use in uses if use.alias == first), f"{namespace}\\{first}")
        found = {"": rest, "namespace": f"{namespace}\\{rest}"}.get(first, f"{prefix}\\{rest}").strip("\\")
        # An unqualified function or constant falls back to the global one.
        return [(one, name) for one in dict.fromkeys((found, name) if usage != "type" and not rest else (found,))]

    def name_builtin(self, name: str, usage: str) -> str:
        name = name.lstrip("\\")
        return name if usage == "call" and is_builtin(name) else self.builtins.get(name, "") * (usage == "type")

    def locate(self, layout: Layout, module: str, importer: str) -> Location:
        return names.locate(layout, module, importer)

    def locate_included(self, call: n.Call, path: str, layout: Layout) -> str | None:
        if not (call.args and re.fullmatch(r"(include|require)(_once)?_expression", call.grammar_type)):
            return None
        last = call.args[0].parts[-1] if isinstance(call.args[0], n.Template) else call.args[0]
        written = last.value.lstrip("/") if isinstance(last, n.Literal) and isinstance(last.value, str) else ""
        # What comes before the text is the file's folder, or a constant for one around it.
        return next((one for folder in list_ancestors(path) if (one := join(folder, written)) in layout), None)

    def list_exports(self, root: Source) -> Iterator[Binding]:
        declared = (binding for source in list_top_level(root) for binding in _bind_declaration(source))
        return (Binding(one.name, "import", root, imported=one.name) for one in declared if one.kind != "import")

    def is_closed(self, package: Location, layout: Layout) -> bool:
        return False  # a library or an extension may declare the name

    def name_module(self, path: str, layout: Layout) -> str:
        return names.read_namespace(layout, path).replace("\\", ".")

    def split_type(self, written: str) -> TypeSyntax:
        if written.startswith("?"):
            return TypeSyntax("|", (written[1:], "null"))
        if "|" in written:
            return super().split_type(written)
        return TypeSyntax(
            "Self" if written in ("self", "static") else written if re.fullmatch(r"[\w\\]+", written) else ""
        )


SCOPING = Php()
