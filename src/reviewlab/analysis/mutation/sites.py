"""What an operator works with: a function's source, what can be told of its types, and an edit to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from reviewlab.analysis.syntax import nodes as n

_NUMBERS = ("int", "long", "float", "double")
_SIZES = ("len", "size", "length")
_BINDING_TEST = re.compile(r"instanceof\s+(final\s+)?[\w.]+(<.*>)?(\[\])*\s*(\s\w|\()")


@dataclass(frozen=True)
class Rewrite:
    """Put `text` in place of bytes `start` to `end`, inside `shown`. `fault` is a phrase, and `effect` a clause."""

    start: int
    end: int
    text: str
    shown: n.Node
    fault: str
    effect: str


def end_of(node: n.Node) -> int:
    return node.source.end_byte


def replacing(node: n.Node, text: str, shown: n.Node, fault: str, effect: str) -> Rewrite:
    return Rewrite(node.offset, end_of(node), text, shown, fault, effect)


def is_whole_number(node: n.Node) -> bool:
    return isinstance(node, n.Literal) and type(node.value) is int


def is_simple(node: n.Node) -> bool:
    """Whether it binds so tightly that it can stand anywhere without parentheses."""
    return isinstance(node, n.Name | n.Literal | n.Attribute | n.Index | n.Call)


@dataclass
class MutationContext:
    """One function of a file. `fields` are the declared types of the file's fields, by name."""

    data: bytes
    function: n.Function
    is_java: bool
    fields: dict[str, str]

    def text(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def operator(self, left: n.Node, right: n.Node) -> tuple[int, int] | None:
        """Where the operator between two operands stands. None if a comment or anything else is there too."""
        gap = re.fullmatch(rb"[\s)]*([-+*/<>=!&|]+|[a-z]+(?: [a-z]+)?)[\s(]*", self.data[end_of(left) : right.offset])
        return (end_of(left) + gap.start(1), end_of(left) + gap.end(1)) if gap else None

    def exchanging(self, first: n.Node, second: n.Node, shown: n.Node, fault: str, effect: str) -> Rewrite:
        text = second.text + self.text(end_of(first), second.offset) + first.text
        return Rewrite(first.offset, end_of(second), text, shown, fault, effect)

    def type_of(self, node: n.Node) -> str:
        """As declared; empty where that cannot be told."""
        if is_whole_number(node):
            return "long" if node.text[-1] in "lL" else "int"
        if isinstance(node, n.Name):
            return self._declared.get(node.id, self.fields.get(node.id, ""))
        if isinstance(node, n.Attribute) and n.dotted(node.owner) == "self":
            return self.fields.get(node.name, "")
        return "int" if isinstance(node, n.Call | n.Attribute) and n.last_name(node) in _SIZES else ""

    def are_numbers(self, operands: list[n.Node]) -> bool:
        """Java adds a number to a string, so each operand must be known. In Python one tells of the other."""
        known = [self.type_of(each) in _NUMBERS for each in operands]
        return all(known) if self.is_java else any(known)

    def are_interchangeable(self, first: n.Node, second: n.Node) -> bool:
        """Whether Java's compiler would take either for the other."""
        return not self.is_java or self.type_of(first) == self.type_of(second) != ""

    def steers_the_compiler(self, node: n.Node) -> bool:
        """Whether Java relies on this condition to bind or assign a variable."""
        whole = node
        while isinstance(whole.parent, n.Operation | n.Unary):
            whole = whole.parent
        return self.is_java and bool(_BINDING_TEST.search(whole.text) or any(whole.find(n.Assign)))

    @cached_property
    def _declared(self) -> dict[str, str]:
        return agreed_types(_declarations(self.function))


def agreed_types(declarations: Iterator[tuple[str, str]]) -> dict[str, str]:
    """A name that is declared with two types has none."""
    types: dict[str, str] = {}
    for name, declared in declarations:
        types[name] = declared if types.get(name, declared) == declared and declared != "var" else ""
    return types


def _declarations(function: n.Function) -> Iterator[tuple[str, str]]:
    for node in function.walk():
        if isinstance(node, n.Parameter):
            yield node.name, "" if node.kind in ("rest", "options") else node.type
        elif isinstance(node, n.Assign) and node.type and isinstance(node.target, n.Name):
            yield node.target.id, node.type
