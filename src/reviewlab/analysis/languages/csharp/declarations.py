"""The outline of a C# file, and the lowering of its types and members."""

from collections.abc import Iterator

from reviewlab.analysis.languages.csharp.calls import list_attributes
from reviewlab.analysis.languages.csharp.names import find_value, list_modifiers, read_name, read_type_name
from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import OutlineEntry
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts, text

CLASSES = tuple(f"{kind}_declaration" for kind in ("class", "struct", "interface", "record", "enum"))
NAMESPACES = ("namespace_declaration", "file_scoped_namespace_declaration")
PROPERTIES = ("property_declaration", "indexer_declaration", "event_declaration")
FUNCTIONS = (
    *(f"{kind}_declaration" for kind in ("method", "constructor", "destructor", "operator", "conversion_operator")),
    "accessor_declaration", "local_function_statement", "lambda_expression", "anonymous_method_expression",
)  # fmt: skip


def list_contents(namespace: Source) -> list[Source]:
    body = namespace.child_by_field_name("body")
    return parts(body) if body else parts(namespace)[namespace.type in NAMESPACES :]


def list_top_level(root: Source, *kinds: str) -> Iterator[Source]:
    """What is declared in a file or in any of its namespaces."""
    pending = parts(root)[::-1]
    while pending:
        if (source := pending.pop()).type in (*NAMESPACES, "global_statement"):
            pending += reversed(list_contents(source))
        elif not kinds or source.type in kinds:
            yield source


def list_members(cls: Source) -> list[Source]:
    """Its primary constructor, which is a bare list of parameters, and its members."""
    return [*parts(cls, "parameter_list"), *parts(cls.child_by_field_name("body"))]


def list_bases(cls: Source) -> list[str]:
    listed = (base for base in parts(part(cls, "base_list")) if base.type != "argument_list")
    return [text(part(base) if base.type == "primary_constructor_base_type" else base) for base in listed]


def name_member(source: Source) -> str:
    """A member's name. One that no call can spell has a name that none matches."""
    if source.type in ("parameter_list", "accessor_declaration"):
        holder = source.parent.parent if source.parent and source.parent.type == "accessor_list" else source.parent
        return name_member(holder) if holder else ""
    name = read_name(source.child_by_field_name("name"))
    if source.type == "constructor_declaration" and "static" in list_modifiers(source):
        return f"static {name}"
    if source.type.endswith("operator_declaration"):
        return f"operator {field_text(source, 'operator') or field_text(source, 'type')}"
    return {"destructor_declaration": f"~{name}", "indexer_declaration": "this[]"}.get(source.type, name)


def classify(source: Source) -> OutlineEntry:
    if source.type in CLASSES:
        return OutlineEntry("class", name_member(source), list_members(source))
    if source.type in (*NAMESPACES, "global_statement"):
        return OutlineEntry("group", members=list_contents(source))
    if source.type == "extension_declaration":
        return OutlineEntry("group", members=parts(part(source, "extension_body")))
    accessors = parts(part(source, "accessor_list"))
    if any(accessor.child_by_field_name("body") for accessor in accessors):
        return OutlineEntry("group", members=accessors)
    if source.type in (*FUNCTIONS, "parameter_list") or part(source, "arrow_expression_clause"):
        return OutlineEntry("function", name_member(source))
    if source.type in (*PROPERTIES, "enum_member_declaration", "delegate_declaration"):
        return OutlineEntry("statement", name_member(source))
    field = part(part(source, "variable_declaration"), "variable_declarator") if "field" in source.type else None
    return OutlineEntry("statement", name_member(field) if field else "")


def lower_parameters(lower: Lowering, listed: Source | None) -> list[n.Parameter]:
    if listed and listed.type == "implicit_parameter":
        return [n.Parameter(listed, read_name(listed))]
    found = []
    for source in parts(listed, "parameter"):
        value = find_value(source)
        default, attributes = lower.node(value) if value else None, list_attributes(lower, source)
        found.append(n.Parameter(source, name_member(source), field_text(source, "type"), default, "plain", attributes))
    # The grammar gives `params` no node of its own.
    if listed and (rest := listed.child_by_field_name("name")):
        found.append(n.Parameter(rest, read_name(rest), field_text(listed, "type"), None, "rest"))
    return found


def _lower_body(lower: Lowering, source: Source, *, gives_a_result: bool) -> n.Block:
    body = source.child_by_field_name("body") or part(source, "arrow_expression_clause", "block")
    first = lower.all(parts(source, "constructor_initializer"))
    if not body or body.type == "block":
        return lo.block_of(body or source, [*first, lower.node(body) if body else None])
    value = lo.inner(lower, body) if body.type == "arrow_expression_clause" else lower.node(body)
    is_returned = gives_a_result and not isinstance(value, n.Jump)
    return lo.block_of(body, [*first, n.Jump(value.source, "return", value) if is_returned else value])


def _function(lower: Lowering, source: Source) -> n.Node:
    modifiers, returns = list_modifiers(source), field_text(source, "returns") or field_text(source, "type")
    listed = source.child_by_field_name("parameters")
    if (first := part(listed, "parameter")) and "this" in list_modifiers(first):
        modifiers += (n.EXTENSION,)
    is_void = returns == "void" or ("async" in modifiers and returns in ("Task", "ValueTask"))
    body = _lower_body(
        lower, source, gives_a_result=source.type == "lambda_expression" or bool(returns and not is_void)
    )
    parameters, attributes = lower_parameters(lower, listed), list_attributes(lower, source)
    return n.Function(source, name_member(source), attributes, parameters, body, modifiers, returns)


def _accessor(lower: Lowering, source: Source) -> n.Node:
    holder = (source.parent and source.parent.parent) or source
    type_, is_getter = field_text(holder, "type"), field_text(source, "name") == "get" or "get" in lo.words(source)
    parameters = lower_parameters(lower, holder.child_by_field_name("parameters"))
    parameters += [] if is_getter else [n.Parameter(source, "value", type_)]
    body, modifiers = _lower_body(lower, source, gives_a_result=is_getter), ("get" if is_getter else "set",)
    return n.Function(source, name_member(source), [], parameters, body, modifiers, type_ if is_getter else "")


def _property(lower: Lowering, source: Source) -> n.Node:
    if part(source, "arrow_expression_clause"):
        return _function(lower, source)
    name, value = n.Name(source.child_by_field_name("name") or source, name_member(source)), find_value(source)
    type_ = field_text(source, "type") or "const"
    return n.Assign(source, name, lower.node(value) if value else None, "=", type_, list_modifiers(source))


def _primary_constructor(lower: Lowering, source: Source) -> n.Node:
    return n.Function(source, name_member(source), [], lower_parameters(lower, source), n.Block(source, []))


def _class(lower: Lowering, source: Source) -> n.Node:
    bases = tuple(map(read_type_name, list_bases(source)))
    return n.Class(source, name_member(source), list_attributes(lower, source), bases, [])


BUILDERS: dict[str, lo.Builder] = {
    **dict.fromkeys(CLASSES, _class),
    **dict.fromkeys(FUNCTIONS, _function),
    **dict.fromkeys((*PROPERTIES, "enum_member_declaration"), _property),
    "accessor_declaration": _accessor,
    "parameter_list": _primary_constructor,
}
