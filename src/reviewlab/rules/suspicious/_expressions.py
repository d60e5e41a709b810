"""What an expression is used for, and what it depends on."""

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import TypeVar

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n

_MAX_SUSPECTS = 60

_Item = TypeVar("_Item")
_N = TypeVar("_N", bound=n.Node)


def limit_suspects(suspects: Iterable[_Item]) -> Iterator[_Item]:
    """The first few. Each costs a pass over its function, and one with more is a table or is generated."""
    return islice(suspects, _MAX_SUSPECTS)


def is_statement(node: n.Node) -> bool:
    """Whether the expression stands alone, so that its value is dropped."""
    holder = node.source.parent if isinstance(node.parent, n.Block) else None
    if not (holder and holder.type == "expression_statement"):
        return False
    # Java's `case A -> value;` is the result of its switch.
    return not (node.parent and node.parent.grammar_type == "switch_rule")


def is_tested(node: n.Node) -> bool:
    """Whether only the expression's truth matters."""
    holder = node.parent
    if isinstance(holder, n.Operation) and holder.op in ("and", "or"):
        return is_tested(holder) or (holder.op == "and" and node is not holder.operands[-1])
    if isinstance(holder, n.Unary):
        return holder.op == "not"
    return isinstance(holder, n.If | n.Conditional | n.Loop | n.Assert) and holder.condition is node


def make_exact_key(node: n.Node) -> str:
    """A key for code that surely means the same. A node's own takes `null` for `undefined`, and `==` for `===`."""
    return node.key + "".join(node.text.replace("'", '"').split())


def is_reference(node: n.Node) -> bool:
    """Whether it is a variable, or a member or item of one, with no call in it."""
    is_plain = all(isinstance(part, n.Name | n.Attribute | n.Index | n.Literal) for part in node.walk())
    return is_plain and not isinstance(node, n.Literal)


def find_own(function: n.Function, kind: type[_N]) -> Iterator[_N]:
    """The nodes of a function, without those of the functions inside it."""
    return (node for node in function.find(kind) if node.enclosing(n.Function) is function)


def list_targets(target: n.Node | None) -> list[n.Node]:
    """What an assignment or a loop stores into."""
    if isinstance(target, n.Collection):
        return [inner for item in target.items for inner in list_targets(item)]
    return list_targets(target.target) if isinstance(target, n.Assign) else [target] if target else []


def list_header(loop: n.Loop) -> list[n.Assign]:
    """The assignments that start a counting loop, which the neutral tree puts just before it."""
    if not isinstance(block := loop.parent, n.Block):
        return []
    before = map(block.statements.__getitem__, reversed(range(block.positions[loop])))
    return [store for store in takewhile(lambda node: node.offset > loop.offset, before) if isinstance(store, n.Assign)]


def find_declared_type(variable: n.Node, version: ParsedFile) -> str:
    """The type that a variable or field is declared with, as it is written. Empty if it is not known."""
    return version.symbols.type_of(variable).text if isinstance(variable, n.Name | n.Attribute) else ""
