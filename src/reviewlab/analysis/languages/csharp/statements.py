"""Lowers C#'s statements."""

from reviewlab.analysis.languages.csharp.names import find_value, list_modifiers
from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts


def _declare(lower: Lowering, source: Source, declaration: Source | None) -> list[n.Node]:
    type_, modifiers = field_text(declaration or source, "type"), list_modifiers(source)
    declared: list[n.Node] = []
    for declarator in parts(declaration, "variable_declarator"):
        target, value = lower.node(part(declarator) or declarator), find_value(declarator)
        declared.append(n.Assign(source, target, lower.node(value) if value else None, "=", type_, modifiers))
    return declared


def _variables(lower: Lowering, source: Source) -> n.Node:
    declared = _declare(lower, source, part(source, "variable_declaration") or source)
    if "using" in lo.words(source):
        return n.With(source, declared, n.Block(source, []))
    return declared[0] if len(declared) == 1 else n.Block(source, declared)


def _using_or_lock(lower: Lowering, source: Source) -> n.Node:
    found = source.children
    end = next((at for at, child in enumerate(found) if child.type == ")"), 0)
    if not end or not (body := found[-1]).is_named:
        return lo.other(lower, source)
    held = found[end - 1]
    items = _declare(lower, held, held) if held.type == "variable_declaration" else [lower.node(held)]
    return n.With(source, items, lower.statements(body, [body]), locks=source.type == "lock_statement")


def _for_each(lower: Lowering, source: Source) -> n.Node:
    target = lower.field(source, "left")
    declared = n.Assign(source, target, None, "=", field_text(source, "type") or "var")
    return n.Loop(source, declared, lower.field(source, "right"), None, lower.body(source))


def _handler(lower: Lowering, clause: Source) -> n.Handler:
    caught, body = part(clause, "catch_declaration"), lower.body(clause)
    if condition := part(clause, "catch_filter_clause"):
        body = lo.block_of(body.source, [n.Other(condition, "guard", lower.all(parts(condition))), body])
    types = (field_text(caught, "type"),) if caught else ()
    return n.Handler(clause, types, field_text(caught, "name") if caught else "", body)


def _try(lower: Lowering, source: Source) -> n.Node:
    handlers = [_handler(lower, clause) for clause in parts(source, "catch_clause")]
    finalizer = lower.optional_body(part(part(source, "finally_clause"), "block"))
    return n.Try(source, lower.body(source), handlers, None, finalizer)


def _yield(lower: Lowering, source: Source) -> n.Node:
    return (
        n.Jump(source, "return") if "break" in lo.words(source) else n.Other(source, "yield", lower.all(parts(source)))
    )


BUILDERS: dict[str, lo.Builder] = {
    **dict.fromkeys(("local_declaration_statement", "variable_declaration"), _variables),
    **dict.fromkeys(("field_declaration", "event_field_declaration"), _variables),
    **dict.fromkeys(("using_statement", "lock_statement"), _using_or_lock),
    **dict.fromkeys(("checked_statement", "unsafe_statement", "fixed_statement", "global_statement"), lo.block),
    "for_statement": lo.counting_loop("initializer", "update"),
    "foreach_statement": _for_each,
    "try_statement": _try,
    "yield_statement": _yield,
    "using_directive": lo.nothing,
}
