"""Cuts long code down to the lines that its users depend on, each under the conditions that lead to it."""

import re
from collections.abc import Iterable, Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_own, find_statement, list_targets
from reviewlab.retrieval.chunks import preamble_start

MAX_WHOLE_LINES = 20  # a longer function is abridged
MAX_ABRIDGED_LINES = 32

_MAX_HEADING_LINES = 12
_MAX_STATEMENT_LINES = 6
_MAX_CONDITION_LINES = 3
_MAX_COMMENT_LINES = 4
_ABOUT_THE_RESULT = r"(?i)\b(returns?|raises?|throws|yields?|deprecated)\b"


def abridge_function(function: n.Function, lines: list[str]) -> set[int]:
    """A function's heading, and all of a short body. Of a long one: what it returns, yields and raises."""
    statements = function.body.statements
    first = statements[0] if statements else None
    has_docstring = isinstance(first, n.Literal) and isinstance(first.value, str) and len(statements) > 1
    comment = list_lines(first) if first and has_docstring else range(0)
    above = range(preamble_start(lines, min(function.line, len(lines))), function.line)
    kept = {*list_heading(function), *_abridge_comment(above, lines), *_abridge_comment(comment, lines)}
    body = range(comment.stop or (first or function).line, function.end_line + 1)
    if len(body) <= MAX_WHOLE_LINES:
        return kept.union(body)
    exits: list[n.Node] = [jump for jump in find_own(function, n.Jump) if jump.kind in ("return", "raise")]
    exits += (node for node in find_own(function, n.Other) if node.grammar_type in ("yield", "yield_expression"))
    returned = {name.id for jump in exits if isinstance(jump, n.Jump) for name in _list_results(jump)}
    stores = (
        store
        for store in find_own(function, n.Assign)
        if any(n.dotted(target) in returned for target in list_targets(store.target))
    )
    # The last exit is the usual one. Without any, the first steps say most about what it does.
    for node in (*exits[-1:], *exits[:-1], *stores):
        if len(more := kept | place_statement(node)) <= MAX_ABRIDGED_LINES:
            kept = more
    return kept.union(body[: max(MAX_WHOLE_LINES - len(kept), 0)])


def list_lines(node: n.Node) -> range:
    """A node's lines. In TypeScript, a method's decorators stand outside it."""
    decorators = node.decorators if isinstance(node, n.Function) else ()
    return range(min(one.line for one in (node, *decorators)), node.end_line + 1)


def list_heading(function: n.Function) -> range:
    """The lines of its decorators and signature."""
    statements = function.body.statements
    last = max(statements[0].line - 1, function.line) if statements else function.end_line
    return range(list_lines(function).start, min(last, function.body.line, function.line + _MAX_HEADING_LINES - 1) + 1)


def place_statement(node: n.Node) -> set[int]:
    """The first lines of the statement that holds a node, and the headings of the blocks around it in its function."""
    statement = find_statement(node)
    kept = set(list_lines(statement)[:_MAX_STATEMENT_LINES])
    inner = statement
    for outer in statement.ancestors():
        if isinstance(outer, n.Function):
            break
        if isinstance(outer, n.If):
            kept.update(range(outer.line, outer.condition.end_line + 1)[:_MAX_CONDITION_LINES])
            if inner is outer.otherwise:
                kept.update(_find_keyword(outer, "else|elif", outer.then.end_line, inner))
        elif isinstance(outer, n.Loop | n.Switch | n.SwitchCase | n.Handler | n.Try | n.With):
            kept.add(outer.line)
        inner = outer
    return kept


def _find_keyword(statement: n.Node, words: str, since: int, block: n.Node) -> Iterator[int]:
    """The line with the keyword that opens a block, which has no node of its own."""
    last = block.children[0].line if block.children else block.line
    rows = enumerate(statement.text.split("\n"), statement.line)
    return (number for number, text in rows if since <= number <= last and re.match(rf"[\s}}]*({words})\b", text))


def _list_results(jump: n.Jump) -> Iterable[n.Name]:
    values = jump.value.items if isinstance(jump.value, n.Collection) else [jump.value]
    return (value for value in values if isinstance(value, n.Name) and jump.kind == "return")


def _abridge_comment(comment: range, lines: list[str]) -> list[int]:
    """A short comment whole. Of a long one: its start, its end, and what it says of the result."""
    if len(comment) <= _MAX_COMMENT_LINES:
        return list(comment)
    telling = [number for number in comment[2:] if re.search(_ABOUT_THE_RESULT, lines[number - 1])][:2]
    continued = [number + 1 for number in telling if lines[number - 1].rstrip().endswith(":")]
    return [*comment[:2], *telling, *continued, comment[-1]]
