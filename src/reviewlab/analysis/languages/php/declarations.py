"""Lowers PHP's functions and classes, and lists a file's definitions and imports."""

import re
from collections.abc import Iterator

from reviewlab.analysis.languages.php.expressions import NAMES, last_part, lower_arguments
from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Import, OutlineEntry
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts, text

CLASSES = tuple(f"{kind}_declaration" for kind in ("class", "interface", "trait", "enum"))
FUNCTIONS = ("function_definition", "method_declaration")
CLOSURES = ("anonymous_function", "arrow_function", "property_hook")

_TYPE_PLACES = ("named_type", "base_clause", "class_interface_clause", "use_declaration")
_DECLARES_ONCE = rb"\(\s*!\s*\\?(function|class|interface|trait)_exists\b[^&|]*"


def _attributes(lower: Lowering, source: Source) -> list[n.Node]:
    groups = parts(source.child_by_field_name("attributes"))
    result: list[n.Node] = []
    for attribute in (one for group in groups for one in parts(group, "attribute")):
        name, given = lower.node(parts(attribute)[0]), lower_arguments(lower, attribute)
        result.append(lo.make_call(attribute, name, given) if given else name)
    return result


def _modifiers(source: Source) -> tuple[str, ...]:
    return tuple(text(one).lower() for one in parts(source) if one.type.endswith("_modifier"))


def name_parameter(source: Source) -> str:
    return field_text(source, "name").lstrip("&$ ")


def _parameter(lower: Lowering, source: Source) -> n.Parameter:
    kind = "rest" if source.type == "variadic_parameter" else "plain"
    type_, default = field_text(source, "type"), lower.maybe(source, "default_value")
    return n.Parameter(source, name_parameter(source), type_, default, kind, _attributes(lower, source))


def _function(lower: Lowering, source: Source) -> n.Node:
    listed = parts(source.child_by_field_name("parameters"))
    parameters, body = [_parameter(lower, one) for one in listed], lower.body(source)
    if source.type in CLOSURES and body.source.type != "compound_statement":
        values = [one if isinstance(one, n.Jump) else n.Jump(body.source, "return", one) for one in body.statements]
        body = n.Block(body.source, list(values))
    name, returns = field_text(source, "name"), field_text(source, "return_type")
    return n.Function(source, name, _attributes(lower, source), parameters, body, _modifiers(source), returns)


def list_members(cls: Source) -> list[Source]:
    return parts(cls.child_by_field_name("body"))


def list_bases(cls: Source) -> list[str]:
    """Its traits, its parent and its interfaces, in the order in which a member is looked for in them."""
    traits = parts(cls.child_by_field_name("body"), "use_declaration")
    clauses = [*traits, *parts(cls, "base_clause", "class_interface_clause")]
    return [text(base) for clause in clauses for base in parts(clause, *NAMES)]


def _class(lower: Lowering, source: Source) -> n.Node:
    members = lower.all(list_members(source)) if lower.depth > 1 else []
    bases = tuple(map(last_part, list_bases(source)))
    return n.Class(source, field_text(source, "name"), _attributes(lower, source), bases, members)


def list_fields(source: Source) -> Iterator[tuple[Source, Source | None]]:
    """The name and value of each property, constant or case that a declaration has."""
    for element in [source] if source.type == "enum_case" else parts(source, "property_element", "const_element"):
        name, *value = (one for one in parts(element) if one.type != "attribute_list")
        yield name, value[0] if value else None


def _fields(lower: Lowering, source: Source) -> n.Node:
    type_, modifiers = field_text(source, "type"), _modifiers(source)
    declared: list[n.Node] = [
        n.Assign(source, lower.node(name), lower.node(value) if value else None, "=", type_, modifiers)
        for name, value in list_fields(source)
    ]
    declared += lower.all(parts(part(source, "property_hook_list")))
    return declared[0] if len(declared) == 1 else n.Block(source, declared)


def _list_enclosed(source: Source) -> list[Source]:
    """The declarations in `namespace A { ... }`, or under `if (!function_exists('f'))`."""
    if source.type == "if_statement" and not source.child_by_field_name("alternative"):
        condition, inner = source.child_by_field_name("condition"), list_members(source)
        only_declares = all(one.type in (*CLASSES, *FUNCTIONS) for one in inner)
        return inner if only_declares and condition and re.fullmatch(_DECLARES_ONCE, condition.text or b"") else []
    return list_members(source) if source.type == "namespace_definition" else []


def list_top_level(root: Source) -> Iterator[Source]:
    pending = parts(root)[::-1]
    while pending:
        yield (source := pending.pop())
        pending += reversed(_list_enclosed(source))


def classify(source: Source) -> OutlineEntry:
    if source.type in CLASSES:
        return OutlineEntry("class", field_text(source, "name"), list_members(source))
    if source.type in FUNCTIONS:
        return OutlineEntry("function", field_text(source, "name"))
    if enclosed := _list_enclosed(source):
        return OutlineEntry("group", members=enclosed)
    return OutlineEntry("statement", next((text(name).lstrip("$") for name, _ in list_fields(source)), ""))


def list_uses(declaration: Source) -> Iterator[tuple[Import, Source]]:
    """What a `use` imports. Each name counts as a module of its own, since a namespace has no file."""
    prefix = text(part(declaration, "namespace_name"))
    for clause in parts(declaration.child_by_field_name("body") or declaration, "namespace_use_clause"):
        qualified = f"{prefix}\\{text(part(clause))}".strip("\\")
        name = last_part(qualified)
        yield Import(qualified, name, field_text(clause, "alias") or name, lo.line(clause)), clause


def read_namespace(root: Source) -> str:
    return field_text(found, "name") if (found := part(root, "namespace_definition")) else ""


def list_imports(root: Source) -> Iterator[Import]:
    """What `use` imports, and the other classes that are named as types or bases, which an autoloader imports."""
    yield from (used := list(_list_used(root)))
    known, namespace = {one.alias for one in used}, read_namespace(root)
    pending = [root]
    while pending:
        pending += reversed((source := pending.pop()).named_children)
        for written in map(text, parts(source, *NAMES)) if source.type in _TYPE_PLACES else ():
            if (name := last_part(written)) not in known and (written == name or written.startswith("\\")):
                known.add(name)
                qualified = f"{namespace}\\{name}" if written == name else written
                yield Import(qualified.lstrip("\\"), name, name, lo.line(source))


def _list_used(root: Source) -> Iterator[Import]:
    """The imports that the code uses. Any other is only an abbreviation, and loads nothing."""
    code = root.text or b""
    for declaration in (one for one in list_top_level(root) if one.type == "namespace_use_declaration"):
        for imported, _ in list_uses(declaration):
            word = re.compile(rb"(?<![\w$\\>])(?<!::)%b\b" % re.escape(imported.alias.encode()))
            places = (
                root.start_byte + one.start() for one in word.finditer(code, declaration.end_byte - root.start_byte)
            )
            if any(
                (found := root.named_descendant_for_byte_range(at, at + 1)) and found.type == "name" for at in places
            ):
                yield imported


BUILDERS: dict[str, lo.Builder] = {
    **dict.fromkeys(CLASSES, _class),
    **dict.fromkeys((*FUNCTIONS, *CLOSURES), _function),
    **dict.fromkeys(("property_declaration", "const_declaration", "enum_case"), _fields),
}
