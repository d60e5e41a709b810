"""Lowers C#'s patterns to the comparisons that they stand for, and its switches."""

from collections.abc import Callable

from reviewlab.analysis.languages.csharp.names import make_path
from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts, text

_MAX_REPEATED = 200  # bytes, of a subject that is lowered again for each part of its pattern

Subject = Callable[[], n.Node]


def _is_present(source: Source, subject: Subject) -> n.Node:
    return n.Operation(source, "!=", [subject(), n.Literal(source, None)])


def _has_type(source: Source, subject: Subject, written: str) -> n.Node:
    if written == "var":
        return n.Other(source, "var", [subject()])
    return n.Operation(source, "instanceof", [subject(), make_path(source, written)])


def _join(source: Source, op: str, tests: list[n.Node]) -> n.Node:
    flat = [
        one for test in tests for one in (test.operands if isinstance(test, n.Operation) and test.op == op else [test])
    ]
    return n.Operation(source, op, flat) if len(flat) > 1 else flat[0]


def _test(lower: Lowering, source: Source, subject: Subject, pattern: Source, depth: int = 0) -> n.Node:
    """The test that a pattern makes of a subject, placed at `source`."""
    inner = parts(pattern)
    if depth > lo.MAX_DEPTH:
        raise lo.too_deep()
    match pattern.type if inner else "":
        case "constant_pattern":
            return n.Operation(source, "==", [subject(), lower.node(inner[0])])
        case "relational_pattern":
            return n.Operation(source, pattern.children[0].type, [subject(), lower.node(inner[0])])
        case "parenthesized_pattern":
            return _test(lower, source, subject, inner[0], depth + 1)
        case "negated_pattern":
            test = _test(lower, source, subject, inner[0], depth + 1)
            if isinstance(test, n.Operation) and test.op in ("==", "!="):
                return n.Operation(source, "==" if test.op == "!=" else "!=", test.operands)
            return n.Unary(source, "not", test)
        case "and_pattern" | "or_pattern":
            tests = [_test(lower, source, subject, one, depth + 1) for one in inner]
            return _join(source, pattern.type.removesuffix("_pattern"), tests)
        case "declaration_pattern" | "type_pattern":
            return _has_type(source, subject, text(inner[0]))
        case "recursive_pattern" if not part(pattern, "positional_pattern_clause"):
            written = field_text(pattern, "type")
            tests = [_has_type(source, subject, written) if written else _is_present(source, subject)]
            for named, *_, wanted in (
                found for one in parts(part(pattern, "property_pattern_clause")) if (found := parts(one))[1:]
            ):
                tests.append(_test(lower, source, _select(subject, named), wanted, depth + 1))
            return _join(source, "and", tests)
    return n.Operation(source, "instanceof", [subject(), lower.node(pattern)])


def _select(subject: Subject, path: Source) -> Subject:
    def build() -> n.Node:
        node = subject()
        for name in text(path).split(".")[: lo.MAX_DEPTH]:
            node = n.Attribute(path, node, name)
        return node

    return build


def _is_pattern(lower: Lowering, source: Source) -> n.Node:
    value, pattern = source.child_by_field_name("expression"), source.child_by_field_name("pattern")
    if not (value and pattern):
        return lo.other(lower, source)
    if value.end_byte - value.start_byte > _MAX_REPEATED and pattern.type not in (
        "constant_pattern",
        "negated_pattern",
    ):
        return n.Operation(source, "instanceof", lower.all((value, pattern)))
    return _test(lower, source, lambda: lower.node(value), pattern)


def _is_type(lower: Lowering, source: Source) -> n.Node:
    return _has_type(source, lambda: lower.field(source, "left"), field_text(source, "right"))


def _list_values(lower: Lowering, label: Source) -> list[n.Node]:
    """What a case is for: its constants, any other pattern as it is, or nothing for `_`."""
    if label.type == "when_clause":
        return [n.Other(label, "guard", lower.all(parts(label)))]
    values, pending = [], [label]
    while pending:
        if (pattern := pending.pop()).type in ("or_pattern", "parenthesized_pattern", "constant_pattern"):
            pending += reversed(parts(pattern))
        elif pattern.type != "discard":
            values.append(lower.node(pattern))
    return values


def _switch_statement(lower: Lowering, source: Source) -> n.Node:
    cases = []
    for section in parts(source.child_by_field_name("body"), "switch_section"):
        colon = next((child.start_byte for child in section.children if child.type == ":"), 0)
        values = [value for one in parts(section) if one.start_byte < colon for value in _list_values(lower, one)]
        body = lower.statements(section, (one for one in parts(section) if one.start_byte > colon))
        cases.append(n.SwitchCase(section, values, body, falls_through=True))
    return n.Switch(source, lower.maybe(source, "value"), cases)


def _switch_expression(lower: Lowering, source: Source) -> n.Node:
    cases = []
    for arm in (arm for arm in parts(source, "switch_expression_arm") if parts(arm)):
        *labels, result = parts(arm)
        values = [value for label in labels for value in _list_values(lower, label)]
        cases.append(n.SwitchCase(arm, values, lower.statements(result, [result])))
    return n.Switch(source, lower.node(subject) if (subject := part(source)) else None, cases)


BUILDERS: dict[str, lo.Builder] = {
    "is_pattern_expression": _is_pattern,
    "is_expression": _is_type,
    "switch_statement": _switch_statement,
    "switch_expression": _switch_expression,
}
