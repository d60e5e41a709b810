"""Mutation operators that take something away: an effect, an argument, a condition or a result."""

import re
from collections.abc import Iterator

from reviewlab.analysis.mutation.context import MutationContext, Rewrite, is_empty, replace_node
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_statement

_COMMA = re.compile(rb"[ \t]*,[ \t]*")


def statement_removed(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    """Removes a call, or a store to a field or an item. Without a local's assignment, code would only fail to run."""
    is_store = isinstance(node, n.Assign) and isinstance(node.target, n.Attribute | n.Index) and not node.type
    is_call = isinstance(node.operand if isinstance(node, n.Unary) else node, n.Call)
    if (is_store and isinstance(node.parent, n.Block)) or (is_call and is_statement(node)):
        yield replace_node(node, context.support.empty_statement, node, "Missing statement", "its effect is lost")


def argument_dropped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    """Removes a named argument that passes on one of the function's own parameters, or a field."""
    if not (isinstance(node, n.Keyword) and node.grammar_type == "keyword_argument"):
        return
    name, data = n.dotted(node.value), context.source.data
    if name != "self" and (name in context.function.parameter_names or name.rpartition(".")[0] == "self"):
        start, end = node.offset, node.end_offset
        if comma := _COMMA.match(data, end):
            end = comma.end()
        elif data.endswith(b", ", 0, start):
            start -= len(b", ")
        yield Rewrite(start, end, "", node, "Missing argument", f"`{name}` is not passed on")


def condition_dropped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    """Makes a lone `if` always take its branch. Line coverage cannot show that no test ever skips it."""
    branch = node.parent
    if not (isinstance(branch, n.If) and branch.condition is node and branch.grammar_type == "if_statement"):
        return
    outer = branch.enclosing(n.If)
    is_in_a_chain = branch.otherwise or (outer and outer.otherwise is branch.parent)
    if not (
        is_in_a_chain or any(branch.then.find(n.Jump)) or any(node.find(n.Assign)) or context.binds_a_variable(node)
    ):
        yield replace_node(node, context.support.true, node, "Missing check", "the branch runs when it should not")


def result_dropped(node: n.Node, context: MutationContext) -> Iterator[Rewrite]:
    """Returns the empty value of the function's type, whatever it has worked out."""
    if not (isinstance(node, n.Jump) and node.kind == "return" and node.grammar_type == "return_statement"):
        return
    function, value, empty = node.enclosing(n.Function), node.value, context.support.empty_values
    if not (function and value) or is_empty(value) or n.dotted(value) in ("self", "NotImplemented", "undefined"):
        return
    if text := empty.get(function.returns) or empty.get("*"):
        yield replace_node(value, text, value, "Missing result", "the result is lost")
