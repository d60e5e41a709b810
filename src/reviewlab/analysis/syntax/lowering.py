"""Turns a grammar's tree into the neutral one, with the builders that several languages share."""

import re
from collections.abc import Callable, Iterable, Mapping

from tree_sitter import Node as Source

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.errors import ReviewlabError

__all__ = ["Source"]  # a node of tree-sitter's concrete syntax tree

MAX_DEPTH = 400

Builder = Callable[["Lowering", Source], n.Node]

_OPERATORS = {"&&": "and", "||": "or", "!": "not", "===": "==", "!==": "!=", "<>": "!="}
_CHAINED = ("and", "or", "+")


class Unparsable(ReviewlabError):
    """The file is past a limit of the parser."""


def too_deep() -> Unparsable:
    return Unparsable(f"nested more than {MAX_DEPTH} levels deep; flatten it, or list it under `exclude`")


class Lowering:
    """Builds the neutral tree with one language's builders, down to `MAX_DEPTH`."""

    def __init__(self, builders: Mapping[str, Builder]) -> None:
        self.builders = builders
        self.depth = 0

    def node(self, source: Source) -> n.Node:
        if self.depth >= MAX_DEPTH:
            raise too_deep()
        self.depth += 1
        try:
            return self.builders.get(source.type, other)(self, source)
        finally:
            self.depth -= 1

    def all(self, sources: Iterable[Source]) -> list[n.Node]:
        return [self.node(source) for source in sources]

    def maybe(self, source: Source, field: str) -> n.Node | None:
        return self.node(child) if (child := source.child_by_field_name(field)) else None

    def field(self, source: Source, field: str) -> n.Node:
        """The node for a named part. Broken code may lack any part, so a missing one is an empty `Other`."""
        return self.node(child) if (child := source.child_by_field_name(field)) else n.Other(source, "", [])

    def statements(self, source: Source, sources: Iterable[Source]) -> n.Block:
        return block_of(source, self.all(sources))

    def body(self, source: Source, field: str = "body") -> n.Block:
        child = source.child_by_field_name(field)
        return self.statements(child or source, [child] if child else [])

    def optional_body(self, child: Source | None) -> n.Block | None:
        return self.statements(child, [child]) if child else None


def block_of(source: Source, statements: Iterable[n.Node | None]) -> n.Block:
    flat: list[n.Node] = []
    for statement in statements:
        if statement:
            flat += statement.statements if isinstance(statement, n.Block) else [statement]
    return n.Block(source, flat)


def parts(source: Source | None, *kinds: str) -> list[Source]:
    """The named children, of these kinds if any are given, without comments."""
    children = source.named_children if source else []
    if kinds:
        return [child for child in children if child.type in kinds]
    return [child for child in children if not child.is_extra or child.is_error]


def part(source: Source | None, *kinds: str) -> Source | None:
    return found[0] if (found := parts(source, *kinds)) else None


def flatten(sources: Iterable[Source], group: str) -> list[Source]:
    """The nodes, with each of the type `group` replaced by its parts."""
    return [inner for source in sources for inner in (parts(source) if source.type == group else [source])]


def text(source: Source | None) -> str:
    return (source.text or b"").decode(errors="replace") if source else ""


def field_text(source: Source, field: str) -> str:
    return text(source.child_by_field_name(field))


def words(source: Source | None) -> tuple[str, ...]:
    """The keywords directly under a node, such as `async` and `static`."""
    return tuple(
        child.type for child in (source.children if source else []) if not child.is_named and child.type.isalpha()
    )


def line(source: Source) -> int:
    return source.start_point[0] + 1


def other(lower: Lowering, source: Source) -> n.Node:
    children = lower.all(parts(source))
    return n.Other(source, source.type if children else text(source), children)


def inner(lower: Lowering, source: Source) -> n.Node:
    """The only child of a wrapper that adds nothing, such as parentheses."""
    children = parts(source)
    return lower.node(children[0]) if len(children) == 1 else other(lower, source)


def block(lower: Lowering, source: Source) -> n.Node:
    return lower.statements(source, parts(source))


def nothing(_: Lowering, source: Source) -> n.Node:
    return n.Block(source, [])


def name(_: Lowering, source: Source) -> n.Node:
    return n.Name(source, text(source))


def this(_: Lowering, source: Source) -> n.Node:
    return n.Name(source, "self")


def constant(value: bool | None) -> Builder:
    return lambda _, source: n.Literal(source, value)


def number(lower: Lowering, source: Source) -> n.Node:
    digits = text(source).replace("_", "").rstrip("lLn")
    try:
        if len(digits) < 100:
            whole = re.fullmatch(r"0[xXoObB]\w+|[1-9]\d*|0", digits)
            return n.Literal(source, int(digits, 0) if whole else float(digits.rstrip("fFdD")))
    except ValueError:
        return other(lower, source)
    return other(lower, source)


def quoted(_: Lowering, source: Source) -> n.Node:
    written = text(source)
    width = 3 if written.startswith('"""') else 1
    return n.Literal(source, written[width:-width])


def collection(lower: Lowering, source: Source) -> n.Node:
    return n.Collection(source, lower.all(parts(source)))


def pair(lower: Lowering, source: Source) -> n.Node:
    return n.KeyValue(source, lower.field(source, "key"), lower.field(source, "value"))


def attribute(owner: str, member: str) -> Builder:
    def build(lower: Lowering, source: Source) -> n.Node:
        optional = source.child_by_field_name("optional_chain") is not None
        return n.Attribute(source, lower.field(source, owner), field_text(source, member), optional)

    return build


def index(owner: str, position: str) -> Builder:
    return lambda lower, source: n.Index(source, lower.field(source, owner), lower.field(source, position))


def operator(source: Source) -> str:
    written = field_text(source, "operator")
    return _OPERATORS.get(written, written)


def binary(lower: Lowering, source: Source) -> n.Node:
    """A binary operation. A chain such as `a + b + c` is read in a loop, since real code has chains of thousands."""
    op, left = operator(source), source
    operands = [lower.field(source, "right")]
    while (
        op in _CHAINED
        and (next_ := left.child_by_field_name("left"))
        and next_.type == source.type
        and operator(next_) == op
    ):
        left = next_
        operands.append(lower.field(left, "right"))
    operands.append(lower.field(left, "left"))
    return n.Operation(source, op, operands[::-1])


def unary(operand: str) -> Builder:
    return lambda lower, source: n.Unary(source, operator(source), lower.field(source, operand))


def prefixed(op: str) -> Builder:
    return lambda lower, source: n.Unary(source, op, inner(lower, source))


def ternary(lower: Lowering, source: Source) -> n.Node:
    return n.Conditional(source, *(lower.field(source, field) for field in ("condition", "consequence", "alternative")))


def make_call(source: Source, callee: n.Node, given: list[n.Node]) -> n.Call:
    """A call whose arguments are split into positional and named ones."""
    keywords = [arg for arg in given if isinstance(arg, n.Keyword)]
    return n.Call(source, callee, [arg for arg in given if not isinstance(arg, n.Keyword)], keywords)


def assignment(lower: Lowering, source: Source) -> n.Node:
    return n.Assign(source, lower.field(source, "left"), lower.field(source, "right"), operator(source) or "=")


def increment(lower: Lowering, source: Source) -> n.Node:
    return n.Assign(source, inner(lower, source), None, "++" if "++" in text(source) else "--")


def if_statement(lower: Lowering, source: Source) -> n.Node:
    otherwise = lower.optional_body(source.child_by_field_name("alternative"))
    return n.If(source, lower.field(source, "condition"), lower.body(source, "consequence"), otherwise)


def while_loop(lower: Lowering, source: Source) -> n.Node:
    return n.Loop(source, None, None, lower.maybe(source, "condition"), lower.body(source))


def counting_loop(start: str, advance: str) -> Builder:
    def build(lower: Lowering, source: Source) -> n.Node:
        steps = lower.statements(source, source.children_by_field_name(advance))
        loop = n.Loop(source, None, None, lower.maybe(source, "condition"), lower.body(source), steps)
        return block_of(
            source, [*lower.all(filter(lambda child: child.is_named, source.children_by_field_name(start))), loop]
        )

    return build


def jump(kind: str) -> Builder:
    def build(lower: Lowering, source: Source) -> n.Node:
        value = part(source) if kind in ("return", "raise") else None
        return n.Jump(source, kind, lower.node(value) if value else None)

    return build


def assertion(lower: Lowering, source: Source) -> n.Node:
    children = lower.all(parts(source))
    return n.Assert(source, *children[:2]) if children else other(lower, source)


COMMON: dict[str, Builder] = {
    "ERROR": block,
    "block": block,
    "identifier": name,
    "true": constant(True),
    "false": constant(False),
    "parenthesized_expression": inner,
    "expression_statement": inner,
    "binary_expression": binary,
    "ternary_expression": ternary,
    "assignment_expression": assignment,
    "update_expression": increment,
    "if_statement": if_statement,
    "while_statement": while_loop,
    "do_statement": while_loop,
    "return_statement": jump("return"),
    "throw_statement": jump("raise"),
    "break_statement": jump("break"),
    "continue_statement": jump("continue"),
    "assert_statement": assertion,
    "empty_statement": nothing,
    "pair": pair,
}
