"""Lowers C#'s calls, and marks those that take or release a lock or a resource."""

from reviewlab.analysis.languages.csharp import routing
from reviewlab.analysis.languages.csharp.names import make_path, read_name
from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts, text
from reviewlab.core.patterns import Pattern

_TAKES_A_PREDICATE = Pattern(
    r"(Where(If)?|(First|Single|Last)(OrDefault)?|Any|(Long)?Count|Find(All)?|Exists|RemoveAll|HasQueryFilter)(Async)?"
)
_LOCKS = Pattern(r"Enter(Read|Write|UpgradeableRead)Lock")
_WAITS = Pattern(r"Wait(Async|One)?|Enter")
_IS_A_LOCK = Pattern(r"(?i)(?<!b)lock|semaphore|mutex|gate|sync|(?<![a-z])sem\b")
_RELEASES = Pattern(r"Dispose(Async)?|Close(Async)?|Release(Mutex)?|Exit(Read|Write|UpgradeableRead)Lock")


def _argument(lower: Lowering, source: Source) -> n.Node:
    # `this` is not a named node.
    value = next((child for child in reversed(source.children) if not child.is_extra), source)
    node = lo.other(lower, source) if value is source else lower.node(value)
    name = source.child_by_field_name("name")
    return n.Keyword(source, read_name(name), node) if name else node


def list_arguments(lower: Lowering, source: Source) -> list[n.Node]:
    return lower.all(parts(part(source, "argument_list", "attribute_argument_list")))


def _as_predicate(argument: n.Node) -> n.Node:
    """The `x => test` of a query, which is a condition on its rows more than a function."""
    if not isinstance(argument, n.Function) or argument.body.grammar_type == "block":
        return argument
    tests = [jump.value for jump in argument.body.statements if isinstance(jump, n.Jump) and jump.value]
    return n.Other(argument.source, n.PREDICATE, [*argument.parameters, *tests])


def _invocation(lower: Lowering, source: Source) -> n.Node:
    callee, given = lower.field(source, "function"), list_arguments(lower, source)
    name = n.last_name(callee)
    if name == "nameof":
        return n.Literal(source, text(part(source, "argument_list")).strip("()").rpartition(".")[2])
    if _TAKES_A_PREDICATE.fullmatch(name):
        given = list(map(_as_predicate, given))
    call = lo.make_call(source, callee, given)
    if not call.receiver:
        return call
    if name == "ConfigureAwait":
        return call.receiver
    if n.dotted(callee) == "Debug.Assert" and call.args:
        return n.Assert(source, *call.args[:2])
    if name == "ThrowIfNull" and call.args and n.last_name(call.receiver) == "ArgumentNullException":
        is_null = n.Operation(source, "==", [call.args[0], n.Literal(source, None)])
        return n.If(source, is_null, n.Block(source, [n.Jump(source, "raise")]))
    if _LOCKS.fullmatch(name) or (_WAITS.fullmatch(name) and _IS_A_LOCK.search(n.last_name(call.receiver))):
        call.role = "lock"
    elif _RELEASES.fullmatch(name):
        call.role = "release"
    return routing.rewrite(call)


def _find_target_type(source: Source) -> str:
    """The type that a bare `new()` makes, where a declaration beside it says so."""
    holder = source.parent
    if holder and holder.type == "variable_declarator":
        holder = holder.parent
    is_declared = holder and holder.type in ("variable_declaration", "property_declaration")
    return field_text(holder, "type") if holder and is_declared else "new"


def _creation(lower: Lowering, source: Source) -> n.Node:
    callee = make_path(source, field_text(source, "type") or _find_target_type(source))
    call = lo.make_call(source, callee, list_arguments(lower, source))
    settings = []
    for item in parts(part(source, "initializer_expression")):
        target = item.child_by_field_name("left") if item.type == "assignment_expression" else None
        if target and target.type == "identifier":
            settings.append(n.Keyword(item, f".{read_name(target)}", lower.field(item, "right")))
        elif target:
            entry = n.KeyValue(item, lower.node(target), lower.field(item, "right"))
            settings.append(n.Keyword(item, ".", entry))
        else:
            settings.append(n.Keyword(item, ".", lower.node(item)))
    return n.Call(source, callee, call.args, [*call.keywords, *settings], True)


def _initializer(lower: Lowering, source: Source) -> n.Node:
    callee = n.Name(source, "super" if "base" in lo.words(source) else "this")
    return lo.make_call(source, callee, list_arguments(lower, source))


def list_attributes(lower: Lowering, source: Source) -> list[n.Node]:
    found: list[n.Node] = []
    for attribute in (one for listed in parts(source, "attribute_list") for one in parts(listed, "attribute")):
        written = field_text(attribute, "name").partition("<")[0].rpartition(".")[2].removesuffix("Attribute")
        name, given = n.Name(attribute, routing.rename_attribute(written)), list_arguments(lower, attribute)
        found.append(lo.make_call(attribute, name, given) if given else name)
    # The one that names a method says more than a `Route` beside it.
    return sorted(found, key=lambda one: n.last_name(one) == "Route")


BUILDERS: dict[str, lo.Builder] = {
    **dict.fromkeys(("argument", "attribute_argument"), _argument),
    **dict.fromkeys(("object_creation_expression", "implicit_object_creation_expression"), _creation),
    "invocation_expression": _invocation,
    "constructor_initializer": _initializer,
}
