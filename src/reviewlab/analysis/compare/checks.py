"""The single tests inside conditions, each with what it is about and what kind of test it is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import split_words

Kind = Literal["null", "empty", "bounds", "presence", "type", "other"]

_HOLDERS = {n.If, n.Conditional, n.Loop, n.Assert, n.Operation}
_OPPOSITES = {"!=": "==", "is": "==", "is not": "==", "not in": "in"}
_NULL_TESTS = {"isNull", "nonNull", "isnull", "notnull", "isPresent", "isNil"}
_SIZES = {"len", "length", "size", "count", "Length", "Count"}
_PRESENCE_TESTS = {
    "hasattr", "containsKey", "contains", "has", "has_key", "hasOwnProperty", "exists", "isfile", "hasNext",
    "file_exists", "is_file", "property_exists", "ContainsKey", "Contains", "Exists",
}  # fmt: skip
_TYPE_TESTS = {
    "isinstance", "issubclass", "callable", "isArray", "isAssignableFrom", "isInstance", "is_array", "is_string",
    "is_int", "is_object", "is_callable",
}  # fmt: skip
_LOCKING_CALLS = {"lock", "acquire", "Lock", "RLock", "lockInterruptibly"}
_STOPPING_CALLS = {"abort", "exit", "fail", "Fatal", "Fatalf", "Exit", "wp_die", "wp_send_json_error"}
_LOCK = Pattern(r"(?i)(?<!b)lock|mutex|semaphore|atomic\(")
_LOGGER = Pattern(r"(?i)\b_?(log(ger|ging)?|warn(ings)?|print\w*|console|debugf?|error_log|var_dump)\b")


@dataclass(eq=False)
class Check:
    """One test in a condition.

    `condition` is the whole of which it is a part, and `holder` the node that acts on it.
    """

    node: n.Node
    condition: n.Node
    holder: n.Node

    @cached_property
    def form(self) -> str:
        """A key that is the same for a test and its negation, so that inverting an `if` changes nothing."""
        if not isinstance(self.node, n.Operation) or len(self.node.operands) != 2:
            return self.node.key
        op, (left, right) = self.node.op, (operand.key for operand in self.node.operands)
        if op in ("<", ">=", ">", "<="):
            return f"{left} < {right}" if op in ("<", ">=") else f"{right} < {left}"
        op = _OPPOSITES.get(op, op)
        return f" {op} ".join(sorted((left, right)) if op == "==" else (left, right))

    @cached_property
    def kind(self) -> Kind:
        node = self.node
        if isinstance(node, n.Operation):
            if any(map(n.is_null, node.operands)):
                return "null"
            if node.op in ("<", "<=", ">", ">=") or any(n.last_name(operand) in _SIZES for operand in node.operands):
                return "bounds"
            asks_typeof = any(isinstance(operand, n.Unary) and operand.op == "typeof" for operand in node.operands)
            if node.op == "instanceof" or asks_typeof:
                return "type"
            return "presence" if node.op in ("in", "not in") else "other"
        if isinstance(node, n.Call):
            if node.name in _NULL_TESTS:
                return "null"
            if node.name in _SIZES or not {"empty", "blank"}.isdisjoint(split_words(node.name)):
                return "empty"
            return "presence" if node.name in _PRESENCE_TESTS else "type" if node.name in _TYPE_TESTS else "other"
        return "empty" if isinstance(node, n.Name | n.Attribute | n.Index) else "other"

    @property
    def tested(self) -> n.Node:
        """What a null or empty check looks at."""
        if isinstance(self.node, n.Operation):
            return next((operand for operand in self.node.operands if not isinstance(operand, n.Literal)), self.node)
        return self.node.args[0] if isinstance(self.node, n.Call) and self.node.args else self.node

    def protects(self, use: n.Node) -> bool:
        """Whether `use` dereferences the value that a null or empty check looks at."""
        return isinstance(use, n.Attribute | n.Index) and use.owner.key == self.tested.key


def find_checks(function: n.Node) -> Iterator[Check]:
    inside: set[n.Node] = set()
    for node in (node for node in function.walk() if type(node) in _HOLDERS):
        condition = node.condition if isinstance(node, n.If | n.Conditional | n.Loop | n.Assert) else None
        if condition:
            yield from _split(condition, condition, node, inside)
        elif isinstance(node, n.Operation) and node.op in ("and", "or", "??") and node not in inside:
            yield from _split(node, node, node, inside)


def _split(node: n.Node, condition: n.Node, holder: n.Node, inside: set[n.Node]) -> Iterator[Check]:
    if isinstance(node, n.Operation) and node.op in ("and", "or", "??"):
        inside.add(node)
        for operand in node.operands:
            yield from _split(operand, condition, holder, inside)
    elif isinstance(node, n.Unary) and node.op == "not":
        yield from _split(node.operand, condition, holder, inside)
    elif not isinstance(node, n.Literal | n.Collection):
        yield Check(node, condition, holder)


def list_operands(check: Check) -> tuple[str, ...]:
    """The keys of a test's operands, which stay the same when only its operator changes."""
    return tuple(child.key for child in check.node.children)


def find_variables(node: n.Node) -> set[str]:
    """The variables and fields that an expression reads: `a` of `a.b(1)`, and `self.c` of `len(self.c.d)`."""
    found = set()
    for name in node.find(n.Name):
        parent = name.parent
        if name.id in ("self", "cls") and isinstance(parent, n.Attribute):
            if not is_callee(parent):
                found.add(f"self.{parent.name}")
        elif not is_callee(name) and not name.id[:1].isupper():
            found.add(name.id)
    return found


def find_exit(block: n.Block | None) -> n.Node | None:
    """The statement by which a block always exits, if it does."""
    last = block.statements[-1] if block and block.statements else None
    return last if isinstance(last, n.Jump) or (isinstance(last, n.Call) and last.name in _STOPPING_CALLS) else None


def takes_a_lock(node: n.Node) -> bool:
    if isinstance(node, n.With):
        return node.locks or any(_LOCK.search(item.text) for item in node.items)
    is_statement = isinstance(node.parent, n.Block | n.Unary)
    return (
        isinstance(node, n.Call)
        and (node.name in _LOCKING_CALLS or node.role == "lock")
        and bool(node.receiver)
        and is_statement
    )


def list_caught_types(handler: n.Handler) -> list[str]:
    names = [name.rpartition(".")[2] for name in handler.types] or ["Exception"]
    return ["OSError" if name in ("IOError", "EnvironmentError", "error") else name for name in names]


def is_logging(node: n.Node) -> bool:
    return isinstance(node, n.Call) and _LOGGER.search(node.callee.text) is not None
