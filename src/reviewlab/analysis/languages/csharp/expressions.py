"""Lowers C#'s expressions, other than calls and patterns."""

from reviewlab.analysis.languages.csharp.names import make_path, read_name
from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts, text


def _string(_: Lowering, source: Source) -> n.Node:
    written = text(source).removeprefix("@").removesuffix("u8")
    width = len(written) - len(written.lstrip('"')) if source.type == "raw_string_literal" else 1
    return n.Literal(source, written[width:-width])


def _template(lower: Lowering, source: Source) -> n.Node:
    pieces: list[n.Node] = []
    for piece in parts(source, "string_content", "interpolation"):
        values = [one for one in parts(piece) if not one.type.startswith("interpolation_")]
        pieces += lower.all(values) if piece.type == "interpolation" else [n.Literal(piece, text(piece))]
    return n.Template(source, pieces)


def _number(lower: Lowering, source: Source) -> n.Node:
    digits = text(source).replace("_", "").rstrip("uUlLmM")
    return n.Literal(source, int(digits)) if digits.isdecimal() and len(digits) < 100 else lo.number(lower, source)


def _find_tested(binding: Source) -> Source | None:
    """`a` for the `.b` of `a?.b.c()`, which the grammar puts at the start of all that is skipped."""
    inner = binding
    while outer := inner.parent:
        if outer.type == "conditional_access_expression" and (tested := part(outer)) != inner:
            return tested
        if outer.start_byte != binding.start_byte:
            break
        inner = outer
    return None


def _member(lower: Lowering, source: Source) -> n.Node:
    is_optional, name = source.type == "member_binding_expression", read_name(source.child_by_field_name("name"))
    written = _find_tested(source) if is_optional else source.child_by_field_name("expression")
    owner = lower.node(written) if written else n.Other(source, "", [])
    if name == "HasValue" and not is_optional:
        return n.Operation(source, "!=", [owner, n.Literal(source, None)])
    return n.Attribute(source, owner, name, is_optional)


def _element(lower: Lowering, source: Source) -> n.Node:
    listed = source.child_by_field_name("subscript") or source
    positions = lower.all(parts(listed))
    position = positions[0] if len(positions) == 1 else n.Collection(listed, positions)
    if listed is not source:
        return n.Index(source, lower.field(source, "expression"), position)
    # `a?[i]` asks for the indexer, whose name is `Item`, only if there is an `a`.
    tested = _find_tested(source)
    return n.Index(source, n.Attribute(source, lower.node(tested), "Item", True), position) if tested else position


def _conditional_access(lower: Lowering, source: Source) -> n.Node:
    if len(found := parts(source)) < 2:
        return lo.other(lower, source)
    node = lower.node(found[-1])
    node.source = source
    return node


def _unary(lower: Lowering, source: Source) -> n.Node:
    is_prefix = source.type.startswith("prefix")
    sign = source.children[0 if is_prefix else -1].type
    if sign in ("++", "--"):
        return n.Assign(source, lo.inner(lower, source), None, sign)
    # A `!` after a value only silences a warning.
    return (
        n.Unary(source, "not" if sign == "!" else sign, lo.inner(lower, source))
        if is_prefix
        else lo.inner(lower, source)
    )


def _declaration(lower: Lowering, source: Source) -> n.Node:
    """`out var a`, or the `var (a, b)` that takes a tuple apart."""
    found = parts(source)
    target = lower.node(found[-1]) if found else n.Other(source, "", [])
    return (
        target if isinstance(target, n.Collection) else n.Assign(source, target, None, "=", field_text(source, "type"))
    )


def _anonymous_object(lower: Lowering, source: Source) -> n.Node:
    items: list[n.Node] = []
    for child in parts(source):
        value, before = lower.node(child), child.prev_sibling
        items.append(n.KeyValue(child, items.pop(), value) if items and before and before.type == "=" else value)
    return n.Collection(source, items)


def _array(lower: Lowering, source: Source) -> n.Node:
    listed = part(source, "initializer_expression")
    return n.Collection(source, lower.all(parts(listed))) if listed else lo.other(lower, source)


def _where(lower: Lowering, source: Source) -> n.Node:
    return n.Other(source, n.PREDICATE, lower.all(parts(source)))


BUILDERS: dict[str, lo.Builder] = {
    **dict.fromkeys(("string_literal", "verbatim_string_literal", "raw_string_literal", "character_literal"), _string),
    **dict.fromkeys(("integer_literal", "real_literal"), _number),
    **dict.fromkeys(("member_access_expression", "member_binding_expression"), _member),
    **dict.fromkeys(("element_access_expression", "element_binding_expression"), _element),
    **dict.fromkeys(("prefix_unary_expression", "postfix_unary_expression"), _unary),
    **dict.fromkeys(("array_creation_expression", "implicit_array_creation_expression"), _array),
    **dict.fromkeys(("collection_expression", "initializer_expression", "tuple_expression"), lo.collection),
    **dict.fromkeys(("parenthesized_variable_designation", "tuple_pattern"), lo.collection),
    **dict.fromkeys(("collection_element", "expression_element", "checked_expression", "ref_expression"), lo.inner),
    **dict.fromkeys(("identifier", "generic_name"), lambda _, source: n.Name(source, read_name(source))),
    **dict.fromkeys(("qualified_name", "alias_qualified_name"), lambda _, source: make_path(source, text(source))),
    "predefined_type": lo.name,
    "this": lo.this,
    "base": lambda _, source: n.Name(source, "super"),
    "null_literal": lo.constant(None),
    "boolean_literal": lambda _, source: n.Literal(source, text(source) == "true"),
    "interpolated_string_expression": _template,
    "conditional_access_expression": _conditional_access,
    "conditional_expression": lo.ternary,
    "await_expression": lo.prefixed("await"),
    "throw_expression": lo.jump("raise"),
    "spread_element": lo.prefixed("spread"),
    "range_expression": lambda lower, source: n.Other(source, "slice", lower.all(parts(source))),
    "cast_expression": lambda lower, source: n.Cast(source, field_text(source, "type"), lower.field(source, "value")),
    "as_expression": lambda lower, source: n.Cast(source, field_text(source, "right"), lower.field(source, "left")),
    "declaration_expression": _declaration,
    "anonymous_object_creation_expression": _anonymous_object,
    "where_clause": _where,
}
