"""Small questions about a node's place in the neutral tree, which need no other analysis."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TypeGuard, TypeVar

from reviewlab.analysis.syntax import nodes as n

_N = TypeVar("_N", bound=n.Node)


def read_text(node: n.Node) -> str:
    """How a node is written. A base class is placed on its subclass's name, so its text is not its own."""
    return node.id if isinstance(node, n.Name) and not re.search(rf"\b{re.escape(node.id)}\b", node.text) else node.text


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


def is_callee(node: n.Node) -> bool:
    return isinstance(node.parent, n.Call) and node.parent.callee is node


def is_target(node: n.Node) -> bool:
    """Whether it is the left side of an assignment of any kind, such as `+=`."""
    return isinstance(node.parent, n.Assign) and node.parent.target is node


def is_overwritten(node: n.Node) -> bool:
    """Whether it is the left side of a plain assignment, and so is not read."""
    return isinstance(node.parent, n.Assign) and node.parent.target is node and node.parent.op == "="


def is_key(node: n.Node) -> bool:
    return isinstance(node.parent, n.KeyValue) and node.parent.name is node


def is_spread(node: n.Node | None) -> TypeGuard[n.Unary]:
    return isinstance(node, n.Unary) and node.op == "spread"


def is_await(node: n.Node | None) -> TypeGuard[n.Unary]:
    return isinstance(node, n.Unary) and node.op == "await"


def is_raise(node: n.Node) -> bool:
    return isinstance(node, n.Jump) and node.kind == "raise"


def is_in_finally(node: n.Node) -> bool:
    return any(isinstance(outer.parent, n.Try) and outer.parent.finalizer is outer for outer in node.ancestors())


def is_in_a_predicate(node: n.Node) -> bool:
    return any(isinstance(outer, n.Other) and outer.kind == n.PREDICATE for outer in node.ancestors())


def is_deferred(node: n.Node) -> bool:
    return any(isinstance(outer, n.Unary) and outer.op == "defer" for outer in node.ancestors())


def has_raise(node: n.Node) -> bool:
    return any(map(is_raise, node.find(n.Jump)))


def has_await(node: n.Node) -> bool:
    return any(map(is_await, node.find(n.Unary)))


def is_generator(function: n.Function) -> bool:
    return any(node.grammar_type in ("yield", "yield_expression") for node in function.find(n.Other))


def list_returned(node: n.Node) -> list[n.Node]:
    """The values of the `return`s in it, those of nested functions included."""
    return [jump.value for jump in node.find(n.Jump) if jump.kind == "return" and jump.value]


def find_user(node: n.Node) -> n.Node | None:
    """What takes an expression's value: its parent or, for a named argument, the call."""
    return node.parent.parent if isinstance(node.parent, n.Keyword) else node.parent


def with_arguments(name: n.Node) -> n.Node:
    """The call of a name, if it is called; otherwise the name itself."""
    return name.parent if name.parent and is_callee(name) else name


def list_functions_around(node: n.Node) -> list[n.Function]:
    """The functions that hold a node, innermost first."""
    return [outer for outer in node.ancestors() if isinstance(outer, n.Function)]


def find_statement(node: n.Node) -> n.Node:
    """The innermost statement that is or holds the node."""
    return next((outer for outer in (node, *node.ancestors()) if isinstance(outer.parent, n.Block)), node)


def list_handlers_around(node: n.Node) -> list[n.Handler]:
    """The handlers of each `try` whose body holds the node."""
    blocks = ((outer, outer.parent) for outer in node.ancestors())
    return [
        each for block, owner in blocks if isinstance(owner, n.Try) and owner.body is block for each in owner.handlers
    ]


def list_statements_after(node: n.Node) -> Iterator[n.Node]:
    """What runs next, in the node's own block and in those around it."""
    for block, start in list_positions_after(node):
        yield from map(block.statements.__getitem__, range(start, len(block.statements)))


def list_positions_after(node: n.Node) -> Iterator[tuple[n.Block, int]]:
    """Each block of the function that holds the node, innermost first, with the position at which it goes on."""
    for inner in (node, *node.ancestors()):
        if isinstance(inner, n.Function):
            return
        if isinstance(block := inner.parent, n.Block):
            yield block, block.positions[inner] + 1
