"""Lowers PHP's expressions. Spellings that mean the same get one form, so that a change of style loses nothing."""

from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts, text

NAMES = ("name", "qualified_name", "relative_name")

_SCOPES = {"self": "self", "static": "self", "parent": "super"}
_CASTS = {"integer": "int", "double": "float", "real": "float", "boolean": "bool", "string": "str", "binary": "str"}
_ALIASES = {"die": "exit", "sizeof": "count", "intval": "int", "floatval": "float", "strval": "str", "boolval": "bool"}
_STRING_PIECES = ("string_content", "escape_sequence", "nowdoc_string")


def last_part(written: str) -> str:
    """`User` for `\\App\\User`. The symbol layer reads the rest from the source."""
    return written.rpartition("\\")[2]


def _name(_: Lowering, source: Source) -> n.Node:
    return n.Name(source, _SCOPES.get(text(source).lower()) or last_part(text(source)))


def _variable(_: Lowering, source: Source) -> n.Node:
    written = text(source)
    return n.Name(source, "self" if written == "$this" else written if written == "$self" else written[1:])


def _member(lower: Lowering, source: Source) -> n.Node:
    """`$a->b`, `$a?->b`, `A::b` or `A::$b`. A member whose name is computed is a subscript."""
    owner, *rest = parts(source)
    name = source.child_by_field_name("name") or (rest[0] if rest else source)
    if name.type == "name" or (name.type == "variable_name" and source.type == "scoped_property_access_expression"):
        value, is_optional = lower.node(owner), source.type.startswith("nullsafe")
        if isinstance(value, n.Call) and n.dotted(value.callee) == "optional" and len(value.args) == 1:  # Laravel's
            value, is_optional = value.args[0], True
        return n.Attribute(source, value, text(name).lstrip("$"), is_optional)
    return n.Index(source, lower.node(owner), lower.node(name) if name != source else n.Other(source, "", []))


def _subscript(lower: Lowering, source: Source) -> n.Node:
    owner, *given = parts(source)
    if given and given[0].type == "name" and source.parent and source.parent.type == "encapsed_string":
        return n.Index(source, lower.node(owner), n.Literal(given[0], text(given[0])))  # "$row[id]"
    return n.Index(source, lower.node(owner), lower.node(given[0]) if given else n.Other(source, "", []))


def lower_arguments(lower: Lowering, source: Source) -> list[n.Node]:
    return lower.all(parts(part(source, "arguments")))


def _argument(lower: Lowering, source: Source) -> n.Node:
    value = lower.node(parts(source)[-1])
    return n.Keyword(source, name, value) if (name := field_text(source, "name")) else value


def _is_set(source: Source, value: n.Node) -> n.Node:
    return n.Operation(source, "!=", [value, n.Literal(source, None)])


def _function_call(lower: Lowering, source: Source) -> n.Node:
    callee, given = lower.field(source, "function"), lower_arguments(lower, source)
    name = callee.id.lower() if isinstance(callee, n.Name) and callee.grammar_type in NAMES else ""
    is_plain = not any(isinstance(one, n.Keyword) or one.label == "Unary 'spread'" for one in given)
    match name if is_plain else "", given:
        case "isset", [value]:
            return _is_set(source, value)
        case "isset", [_, *_]:
            return n.Operation(source, "and", [_is_set(value.source, value) for value in given])
        case "is_null", [value]:
            return n.Operation(source, "==", [value, n.Literal(source, None)])
        case "compact", _ if all(isinstance(one, n.Literal) for one in given):
            return n.Collection(
                source, [n.KeyValue(one.source, one, n.Name(one.source, one.text[1:-1])) for one in given]
            )
        case "flock", [handle, how, *rest]:
            method = "unlock" if "LOCK_UN" in how.text else "lock"
            return lo.make_call(source, n.Attribute(callee.source, handle, method), [how, *rest])
        case "empty", [value]:
            return n.Unary(source, "not", value)
        case "array_key_exists" | "key_exists" | "in_array", [value, collection, *_]:
            return n.Operation(source, "in", [value, collection])
    return lo.make_call(source, n.Name(callee.source, _ALIASES[name]) if name in _ALIASES else callee, given)


def _method_call(lower: Lowering, source: Source) -> n.Node:
    return lo.make_call(source, _member(lower, source), lower_arguments(lower, source))


def _creation(lower: Lowering, source: Source) -> n.Node:
    if anonymous := part(source, "anonymous_class"):
        members = lower.all(parts(anonymous.child_by_field_name("body")))
        call = lo.make_call(source, n.Other(anonymous, "class", []), lower_arguments(lower, anonymous))
        return n.Call(source, call.callee, call.args, call.keywords, True, members)
    created = part(source)
    call = lo.make_call(
        source, lower.node(created) if created else n.Other(source, "", []), lower_arguments(lower, source)
    )
    return n.Call(source, call.callee, call.args, call.keywords, True)


def construct(name: str) -> lo.Builder:
    """A builder for what is written like a keyword and works like a function, such as `echo`."""

    def build(lower: Lowering, source: Source) -> n.Node:
        given = lower.all(lo.flatten(parts(source), "sequence_expression"))
        return n.Call(source, n.Name(source.children[0], name), given)

    return build


def _cast(lower: Lowering, source: Source) -> n.Node:
    """A cast converts its value, as `intval` does, and so is a call."""
    type_ = source.child_by_field_name("type") or source
    name = text(type_).lower()
    return n.Call(source, n.Name(type_, _CASTS.get(name, name)), [lower.field(source, "value")])


def _join(source: Source, pieces: list[n.Node]) -> n.Node:
    """A string, however it is put together. Texts that follow each other are one."""
    joined: list[n.Node] = []
    texts: list[n.Literal] = []
    for piece in (*(inner for one in pieces for inner in (one.parts if isinstance(one, n.Template) else [one])), None):
        if isinstance(piece, n.Literal) and isinstance(piece.value, str):
            texts.append(piece)
            continue
        if written := "".join(str(one.value) for one in texts):
            joined.append(n.Literal(texts[0].source, written))
        texts = []
        joined += [piece] if piece else []
    if all(isinstance(one, n.Literal) for one in joined) and len(joined) < 2:
        return n.Literal(source, joined[0].value if joined and isinstance(joined[0], n.Literal) else "")
    return n.Template(source, joined)


def _string(lower: Lowering, source: Source) -> n.Node:
    pieces = parts(source.child_by_field_name("value") if source.type.endswith("doc") else source)
    return _join(
        source, [n.Literal(one, text(one)) if one.type in _STRING_PIECES else lower.node(one) for one in pieces]
    )


def _binary(lower: Lowering, source: Source) -> n.Node:
    if (op := lo.operator(source).lower()) not in (".", ","):  # the comma of `<?= $a, $b ?>`
        node = lo.binary(lower, source)
        return n.Operation(source, op, node.children)  # `AND` is `and`
    left, pieces = source, []
    while left.type == source.type and lo.operator(left) == op and (inner := left.child_by_field_name("left")):
        pieces.append(lower.field(left, "right"))
        left = inner
    return _join(source, [lower.node(left), *reversed(pieces)]) if pieces else lo.other(lower, source)


def _conditional(lower: Lowering, source: Source) -> n.Node:
    condition, otherwise = lower.field(source, "condition"), lower.field(source, "alternative")
    if then := lower.maybe(source, "body"):
        return n.Conditional(source, condition, then, otherwise)
    return n.Operation(source, "or", [condition, otherwise])


def _element(lower: Lowering, source: Source) -> n.Node:
    found = parts(source)
    return n.KeyValue(source, *lower.all(found)) if len(found) == 2 else lo.inner(lower, source)


def _list(lower: Lowering, source: Source) -> n.Node:
    """The targets of `list(...)` or `[...] =`, without their keys."""
    keys = {before.id for before, sign in zip(source.children, source.children[1:], strict=False) if sign.type == "=>"}
    return n.Collection(source, lower.all(one for one in parts(source) if one.id not in keys))


def _match(lower: Lowering, source: Source) -> n.Node:
    cases = []
    for arm in parts(source.child_by_field_name("body")):
        values = lower.all(parts(arm.child_by_field_name("conditional_expressions")))
        cases.append(n.SwitchCase(arm, values, lower.body(arm, "return_expression")))
    return n.Switch(source, lower.maybe(source, "condition"), cases)


BUILDERS: dict[str, lo.Builder] = {
    **dict.fromkeys((*NAMES, "relative_scope"), _name),
    **dict.fromkeys(("integer", "float"), lo.number),
    **dict.fromkeys(("string", "encapsed_string", "heredoc", "nowdoc"), _string),
    **dict.fromkeys(("member_access_expression", "nullsafe_member_access_expression"), _member),
    **dict.fromkeys(("scoped_property_access_expression", "class_constant_access_expression"), _member),
    **dict.fromkeys(
        ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression"), _method_call
    ),
    **dict.fromkeys(("augmented_assignment_expression", "reference_assignment_expression"), lo.assignment),
    **dict.fromkeys(("by_ref", "error_suppression_expression"), lo.inner),
    **dict.fromkeys(("variadic_unpacking", "variadic_placeholder"), lo.prefixed("spread")),
    **{
        f"{name}_expression": construct(name)
        for name in ("include", "include_once", "require", "require_once", "clone")
    },
    "variable_name": _variable,
    "null": lo.constant(None),
    "boolean": lambda _, source: n.Literal(source, text(source).lower() == "true"),
    "subscript_expression": _subscript,
    "argument": _argument,
    "function_call_expression": _function_call,
    "object_creation_expression": _creation,
    "print_intrinsic": construct("echo"),
    "cast_expression": _cast,
    "binary_expression": _binary,
    "unary_op_expression": lo.unary("argument"),
    "conditional_expression": _conditional,
    "throw_expression": lo.jump("raise"),
    "array_creation_expression": lo.collection,
    "array_element_initializer": _element,
    "list_literal": _list,
    "match_expression": _match,
    "sequence_expression": lo.block,
    "update_expression": lambda lower, source: n.Assign(source, lo.inner(lower, source), None, lo.operator(source)),
}
