"""The statements on some lines of a file, each with its own lines and its function, as line coverage needs them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition, Document
from reviewlab.analysis.syntax.queries import list_functions_around


class Statement(NamedTuple):
    """`lines` leave out the blocks inside it. `function` is None outside any, and `name` may be empty."""

    node: n.Node
    lines: frozenset[int]
    function: n.Function | None
    name: str


def list_statements(document: Document, lines: Collection[int]) -> Iterator[Statement]:
    """The statements that have one of `lines` as their own. Raises `Unparsable`."""
    for definition in dict.fromkeys(map(document.definition_at, sorted(lines))):
        if definition is None or definition.kind == "class":
            continue
        for node in definition.node.walk():
            own = _find_own_lines(node) if _is_statement(node) else frozenset()
            if any(line in lines for line in own):
                yield Statement(node, own, *_find_function(node, definition))


def _is_statement(node: n.Node) -> bool:
    return isinstance(node.parent, n.Block | None) and not isinstance(node, n.Block | n.Function | n.Class | n.Try)


def _find_own_lines(statement: n.Node) -> frozenset[int]:
    lines, pending = set[int](), [statement]
    while pending:
        if not isinstance(node := pending.pop(), n.Block):
            lines.update((node.line,) if node.children else range(node.line, node.end_line + 1))
            lines.update([node.end_line] if isinstance(node, n.Attribute) else ())
            pending += node.children
    return frozenset(lines)


def _find_function(node: n.Node, definition: Definition) -> tuple[n.Function | None, str]:
    """The outermost function with a name, since a whole module may be wrapped in one that has none."""
    functions = list_functions_around(node)[::-1]
    function = next(filter(_name, functions), functions[0] if functions else None)
    if function is definition.node:
        return function, definition.qualified_name
    return function, _name(function) if function else ""


def _name(function: n.Function) -> str:
    match function.parent:
        case n.Assign(target=name) | n.KeyValue(name=name) if not function.name:
            return n.last_name(name) or name.text.strip("'\"")
    return function.name
