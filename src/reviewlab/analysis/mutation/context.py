"""What a mutation operator works with: a function, what is known of its types, and a rewrite of its source."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from reviewlab.analysis.languages.mutation import MutationSupport
from reviewlab.analysis.mutation.source import SourceText
from reviewlab.analysis.mutation.state import InternalState
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.language import Semantics

_NUMBERS = ("int", "long", "float", "double")
_SIZES = ("len", "size", "length")
_OPERATOR = re.compile(rb"[\s)]*([-+*/<>=!&|]+|[a-z]+(?: [a-z]+)?)[\s(]*")


@dataclass(frozen=True)
class Rewrite:
    """An edit that puts `text` at bytes `start` to `end`. Its description quotes `shown`, `fault` and `effect`."""

    start: int
    end: int
    text: str
    shown: n.Node
    fault: str
    effect: str


def make_symmetric(pairs: Mapping[str, str]) -> dict[str, str]:
    """The table with each pair in both directions."""
    return {**pairs, **{second: first for first, second in pairs.items()}}


def replace_node(node: n.Node, text: str, shown: n.Node, fault: str, effect: str) -> Rewrite:
    return Rewrite(node.offset, node.end_offset, text, shown, fault, effect)


def is_integer(node: n.Node) -> bool:
    return isinstance(node, n.Literal) and type(node.value) is int


def is_empty(node: n.Node | None) -> bool:
    """Whether it is written as null, false, zero, or an empty string or collection."""
    return not node.value if isinstance(node, n.Literal) else isinstance(node, n.Collection) and not node.items


def is_simple(node: n.Node) -> bool:
    """Whether it binds so tightly that it can stand anywhere without parentheses."""
    return isinstance(node, n.Name | n.Literal | n.Attribute | n.Index | n.Call)


@dataclass
class MutationContext:
    """The function that is being mutated. `fields` are the declared types of the file's fields, by name."""

    source: SourceText
    function: n.Function
    semantics: Semantics
    support: MutationSupport
    fields: dict[str, str]
    state: InternalState

    def operator(self, left: n.Node, right: n.Node) -> tuple[int, int] | None:
        """Where the operator between two operands stands. None if a comment or anything else is there too."""
        gap = _OPERATOR.fullmatch(self.source.data, left.end_offset, right.offset)
        return gap.span(1) if gap else None

    def exchange(self, first: n.Node, second: n.Node, shown: n.Node, fault: str, effect: str) -> Rewrite:
        text = second.text + self.source.read(first.end_offset, second.offset) + first.text
        return Rewrite(first.offset, second.end_offset, text, shown, fault, effect)

    def type_of(self, node: n.Node) -> str:
        """The declared type; empty where that cannot be told."""
        if is_integer(node):
            return "long" if node.text[-1] in "lL" else "int"
        if isinstance(node, n.Name):
            return self._declared.get(node.id, self.fields.get(node.id, ""))
        if isinstance(node, n.Attribute) and n.dotted(node.owner) == "self":
            return self.fields.get(node.name, "")
        return "int" if isinstance(node, n.Call | n.Attribute) and n.last_name(node) in _SIZES else ""

    def are_numbers(self, operands: list[n.Node]) -> bool:
        """Whether the operands are numbers. Where a number can be added to a string, each must be known."""
        known = [self.type_of(operand) in _NUMBERS for operand in operands]
        return all(known) if self.support.adds_numbers_to_strings else any(known)

    def are_interchangeable(self, first: n.Node, second: n.Node) -> bool:
        """Whether a compiler would accept either for the other."""
        return not self.semantics.static_types or self.type_of(first) == self.type_of(second) != ""

    def binds_a_variable(self, node: n.Node) -> bool:
        """Whether the compiler relies on this condition to bind or assign a variable."""
        whole = node
        while isinstance(whole.parent, n.Operation | n.Unary):
            whole = whole.parent
        pattern = self.support.binding_test
        return bool(pattern and (re.search(pattern, whole.text) or any(whole.find(n.Assign))))

    @cached_property
    def _declared(self) -> dict[str, str]:
        return _merge_types(_declarations(self.function))


def list_contexts(document: Document, functions: Iterable[n.Function]) -> Iterator[MutationContext]:
    source, language, state = SourceText(document.text), document.language, InternalState(document)
    fields = _merge_types(_fields(document)) if language.semantics.static_types else {}
    for function in functions:
        yield MutationContext(source, function, language.semantics, language.load("mutation"), fields, state)


def _fields(document: Document) -> Iterator[tuple[str, str]]:
    for definition in document.list_definitions("statement"):
        yield from ((n.dotted(field.target), field.type) for field in definition.node.find(n.Assign) if field.type)


def _merge_types(declarations: Iterator[tuple[str, str]]) -> dict[str, str]:
    """Each name's type. A name that is declared with two types has none."""
    types: dict[str, str] = {}
    for name, declared in declarations:
        types[name] = declared if types.get(name, declared) == declared and declared != "var" else ""
    return types


def _declarations(function: n.Function) -> Iterator[tuple[str, str]]:
    for node in function.walk():
        if isinstance(node, n.Parameter):
            yield node.name, "" if node.is_variadic else node.type
        elif isinstance(node, n.Assign) and node.type and isinstance(node.target, n.Name):
            yield node.target.id, node.type
