"""Lowers PHP's statements. The HTML between them is left out."""

from reviewlab.analysis.languages.php.expressions import construct, last_part
from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts, text

_STOPS = ("exit", "abort", "wp_die")
_CONDITIONAL_STOPS = ("abort_if", "abort_unless", "throw_if", "throw_unless")  # Laravel's


def _find_echo_tag(source: Source) -> Source | None:
    """The `<?=` that it follows, which may belong to the end of the statement before."""
    while not (before := source.prev_sibling) and source.parent:
        source = source.parent
    while before and before.child_count and before.type != "php_tag":
        before = before.child(before.child_count - 1)
    return before if before and before.type == "php_tag" and before.text == b"<?=" else None


def _expression(lower: Lowering, source: Source) -> n.Node:
    node = lo.inner(lower, source)
    if tag := _find_echo_tag(source):
        given = node.statements if isinstance(node, n.Block) else [node]
        return n.Call(source, n.Name(tag, "echo"), given)
    return _read_guard(source, _read_bare_exit(node))


def _read_bare_exit(node: n.Node) -> n.Node:
    is_exit = isinstance(node, n.Name) and node.text.lower() in ("exit", "die")
    return n.Call(node.source, n.Name(node.source, "exit"), []) if is_exit else node


def _read_guard(source: Source, node: n.Node) -> n.Node:
    """`$ok or die()` and `abort_unless($ok, 403)` as the `if` that they stand for."""
    match node:
        case n.Operation(op="and" | "or", operands=[*tests, last]):
            stop = _read_bare_exit(last)
            if isinstance(stop, n.Jump) or (isinstance(stop, n.Call) and stop.name in _STOPS):
                test = tests[0] if len(tests) == 1 else n.Operation(node.source, node.op, tests)
                return _make_guard(source, test, stop, is_negated=node.op == "or")
        case n.Call(callee=n.Name(id=name), args=[test, *rest]) if name in _CONDITIONAL_STOPS:
            stop = n.Call(node.source, n.Name(node.callee.source, "abort"), rest)
            if name.startswith("throw"):
                stop = n.Jump(node.source, "raise", rest[0] if rest else None)
            return _make_guard(source, test, stop, is_negated=name.endswith("unless"))
    return node


def _make_guard(source: Source, test: n.Node, stop: n.Node, *, is_negated: bool) -> n.Node:
    # A negation stands at the whole statement, since the test alone would be quoted with the opposite sense.
    condition = n.Unary(stop.source if test.offset > stop.offset else source, "not", test) if is_negated else test
    return n.If(source, condition, n.Block(stop.source, [stop]))


def _if(lower: Lowering, source: Source) -> n.Node:
    otherwise = None
    for clause in reversed(source.children_by_field_name("alternative")):
        body = lower.body(clause)
        if clause.type == "else_if_clause":
            body = n.Block(clause, [n.If(clause, lower.field(clause, "condition"), body, otherwise)])
        otherwise = body
    if len(source.children_by_field_name("alternative")) > lo.MAX_DEPTH:
        raise lo.too_deep()
    return n.If(source, lower.field(source, "condition"), lower.body(source), otherwise)


def _loop_body(lower: Lowering, source: Source) -> n.Block:
    bodies = [one for one in source.children_by_field_name("body") if one.is_named and not one.is_extra]
    return lower.statements(bodies[0] if len(bodies) == 1 else source, bodies)


def _for(lower: Lowering, source: Source) -> n.Node:
    steps = lower.statements(source, source.children_by_field_name("update"))
    loop = n.Loop(source, None, None, lower.maybe(source, "condition"), _loop_body(lower, source), steps)
    return lo.block_of(source, [lower.maybe(source, "initialize"), loop])


def _for_each(lower: Lowering, source: Source) -> n.Node:
    if len(found := parts(source)) < 2:
        return lo.other(lower, source)
    iterable, target = lower.all(found[:2])
    return n.Loop(source, target, iterable, None, _loop_body(lower, source))


def _switch(lower: Lowering, source: Source) -> n.Node:
    cases = []
    for case in parts(source.child_by_field_name("body"), "case_statement", "default_statement"):
        values = case.children_by_field_name("value")
        body = lower.statements(case, (one for one in parts(case) if one not in values))
        cases.append(n.SwitchCase(case, lower.all(values), body, falls_through=True))
    return n.Switch(source, lower.maybe(source, "condition"), cases)


def _try(lower: Lowering, source: Source) -> n.Node:
    handlers = []
    for clause in parts(source, "catch_clause"):
        types = tuple(last_part(text(one)) for one in parts(clause.child_by_field_name("type")))
        handlers.append(n.Handler(clause, types, field_text(clause, "name")[1:], lower.body(clause)))
    finalizer = lower.optional_body(part(part(source, "finally_clause"), "compound_statement"))
    return n.Try(source, lower.body(source), handlers, None, finalizer)


BUILDERS: dict[str, lo.Builder] = {
    **dict.fromkeys(("compound_statement", "colon_block", "function_static_declaration"), lo.block),
    **dict.fromkeys(("php_tag", "text", "namespace_use_declaration", "namespace_definition"), lo.nothing),
    "expression_statement": _expression,
    "echo_statement": construct("echo"),
    "exit_statement": construct("exit"),
    "unset_statement": construct("unset"),
    "declare_statement": lambda lower, source: lower.statements(source, parts(source)[1:]),
    "static_variable_declaration": lambda lower, source: n.Assign(
        source, lower.field(source, "name"), lower.maybe(source, "value"), "??="
    ),
    "if_statement": _if,
    "for_statement": _for,
    "foreach_statement": _for_each,
    "pair": lo.collection,
    "switch_statement": _switch,
    "try_statement": _try,
    "named_label_statement": lambda lower, source: n.Other(source, "labeled_statement", lower.all(parts(source))),
}
