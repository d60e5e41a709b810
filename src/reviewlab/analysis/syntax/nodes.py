"""The language-neutral tree that rules are written against. Parentheses and comments are not in it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform

from reviewlab.core.records import record

if TYPE_CHECKING:
    import tree_sitter

_N = TypeVar("_N", bound="Node")

PREDICATE = "predicate"  # the kind of an `Other` that holds the condition by which a query picks its rows
EXTENSION = "extension"  # the modifier of a function that is called as a method of its first argument

# Stored fingerprints are hashes of `Node.key`, so a kind's label in it never changes, whatever its class is called.
_FIXED_LABELS = {"Conditional": "Choice", "SwitchCase": "Arm", "Jump": "Exit", "KeyValue": "Pair"}
_SHAPES: dict[type, tuple[str, list[str]]] = {}  # each kind's label, and the names of its fields after `source`


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def _node(cls: type[_N]) -> type[_N]:
    # Without a docstring, `dataclass` writes one from the signature, which is slow.
    cls.__doc__ = cls.__doc__ or cls.__name__
    _SHAPES[cls] = _FIXED_LABELS.get(cls.__name__, cls.__name__), [one.name for one in fields(record(cls))[1:]]
    return cls


@record
class Node:
    """A node of the neutral tree. Nodes compare by identity; compare `key` for structural equality."""

    source: "tree_sitter.Node"

    def __post_init__(self) -> None:
        children: list[Node] = []
        label, names = _SHAPES[type(self)]
        for name in names:  # reading `__dict__` would make one for each node, and slow down its attributes
            value = getattr(self, name)
            if type(value) is list:
                children += value
            elif type(value) in _SHAPES:
                children.append(value)
            elif value is not None:
                label += f" {value!r}"
        self.children = children
        self.label = label  # what this node is, apart from its children
        self._key = ""
        self.parent: Node | None = None
        self.start: tree_sitter.Node | None = None  # where it begins, if it is only the last link of `source`
        for child in children:
            child.parent = self

    @property
    def line(self) -> int:
        return (self.start or self.source).start_point[0] + 1

    @property
    def end_line(self) -> int:
        return last_line(self.source)

    @property
    def offset(self) -> int:
        return (self.start or self.source).start_byte

    @property
    def end_offset(self) -> int:
        return self.source.end_byte

    @property
    def columns(self) -> tuple[int, int]:
        """Where it starts on its first line and ends on its last, in bytes from 0."""
        return (self.start or self.source).start_point[1], self.source.end_point[1]

    @property
    def grammar_type(self) -> str:
        """The grammar's name for it, which tells apart what the neutral tree does not, such as a comprehension."""
        return self.source.type

    @property
    def text(self) -> str:
        whole = self.source.text or b""
        return (whole[self.offset - self.source.start_byte :] if self.start else whole).decode(errors="replace")

    @property
    def key(self) -> str:
        """The node's structure as a string, ignoring layout, comments, quotes and parentheses.

        Stored fingerprints hash it, so the order and the values of a node's fields must never change.
        """
        if not self._key:
            inner = ",".join([child.key for child in self.children]) if self.children else ""
            self._key = f"{self.label}({inner})"
        return self._key

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, parents first."""
        pending: list[Node] = [self]
        while pending:
            yield (node := pending.pop())
            if node.children:
                pending += node.children[::-1]

    def find(self, kind: type[_N]) -> Iterator[_N]:
        return (node for node in self.walk() if isinstance(node, kind))

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def enclosing(self, kind: type[_N]) -> _N | None:
        node = self.parent
        while node:
            if isinstance(node, kind):
                return node
            node = node.parent
        return None


def last_line(source: "tree_sitter.Node") -> int:
    row, column = source.end_point
    return max(row + (column > 0), source.start_point[0] + 1)


@_node
class Other(Node):
    """A construct with no class of its own. `kind` is the grammar's name for it, or its text if it has no parts."""

    kind: str
    parts: list[Node]


@_node
class Name(Node):
    """An identifier. `this` is named `self`."""

    id: str


@_node
class Literal(Node):
    """Null, a truth value, a number, or a string or character with its escapes as written."""

    value: str | int | float | bool | None


@_node
class Template(Node):
    """A string with expressions in it."""

    parts: list[Node]


@_node
class Attribute(Node):
    """A member access, `owner.name`. `optional` is `?.`."""

    owner: Node
    name: str
    optional: bool = False


@_node
class Index(Node):
    """A subscript, `owner[index]`."""

    owner: Node
    index: Node


@_node
class Keyword(Node):
    """A named argument. One whose name starts with a dot sets a member of the object that its call makes."""

    name: str
    value: Node


@_node
class Call(Node):
    """A call. `is_new` marks a `new` expression, and `members` are the body of an anonymous class.

    A language gives it a `role` where its name is not one that most languages use for that.
    """

    callee: Node
    args: list[Node]
    keywords: list[Keyword] = field(default_factory=list)
    is_new: bool = False
    members: list[Node] = field(default_factory=list)
    role: str | None = None  # `lock`, `release` or `route`

    @property
    def name(self) -> str:
        return last_name(self.callee)

    @property
    def receiver(self) -> Node | None:
        return self.callee.owner if isinstance(self.callee, Attribute) else None

    def keyword(self, name: str) -> Node | None:
        return next((keyword.value for keyword in self.keywords if keyword.name == name), None)


@_node
class Operation(Node):
    """A binary operation.

    Two operands, or more in a run of `and`, `or` or `+`. `&&` is `and`, `||` is `or`, and `===` is `==`.
    """

    op: str
    operands: list[Node]


@_node
class Unary(Node):
    """A unary operation: `not`, `await`, `spread`, a sign, and the like."""

    op: str
    operand: Node


@_node
class Cast(Node):
    """A cast or a type assertion."""

    type: str
    value: Node


@_node
class Conditional(Node):
    """A conditional expression."""

    condition: Node
    then: Node
    otherwise: Node


@_node
class KeyValue(Node):
    """An entry of a dictionary or object."""

    name: Node
    value: Node


@_node
class Collection(Node):
    """A list, tuple, set or array; or, with `KeyValue`s as items, a dictionary or object."""

    items: list[Node]


@_node
class Block(Node):
    """A list of statements. An expression stands in it as it is, with no statement around it."""

    statements: list[Node]

    @cached_property
    def positions(self) -> dict[Node, int]:
        return {statement: at for at, statement in enumerate(self.statements)}


@_node
class Assign(Node):
    """An assignment or declaration.

    `type` is what a declaration states, such as `String`, `var` or `const`. `x++` has the op `++` and no value.
    """

    target: Node
    value: Node | None
    op: str = "="
    type: str = ""
    modifiers: tuple[str, ...] = ()


@_node
class If(Node):
    """An `if` statement.

    `elif` and `else if` are an `If` alone in `otherwise`. A comprehension's filter is an `If` too.
    """

    condition: Node
    then: Block
    otherwise: Block | None = None


@_node
class Loop(Node):
    """A loop, over `iterable` into `target` or while `condition`. A comprehension is a loop, used as an expression."""

    target: Node | None
    iterable: Node | None
    condition: Node | None
    body: Block
    step: Block | None = None
    otherwise: Block | None = None


@_node
class SwitchCase(Node):
    """One case of a `Switch`. The default case has no `values`."""

    values: list[Node]
    body: Block
    falls_through: bool = False


@_node
class Switch(Node):
    """A `switch`, `match` or `select`."""

    subject: Node | None
    cases: list[SwitchCase]


@_node
class Handler(Node):
    """A `catch` or `except` clause. With no `types`, it catches everything."""

    types: tuple[str, ...]
    name: str
    body: Block


@_node
class Try(Node):
    """A `try` statement. `otherwise` is Python's `else`."""

    body: Block
    handlers: list[Handler]
    otherwise: Block | None = None
    finalizer: Block | None = None


@_node
class With(Node):
    """Python's `with`, Java's try-with-resources and, with `locks`, `synchronized`. A named item is an `Assign`."""

    items: list[Node]
    body: Block
    locks: bool = False


@_node
class Jump(Node):
    """A `return`, `raise`, `break` or `continue`, as `kind` says."""

    kind: str
    value: Node | None = None


@_node
class Assert(Node):
    """An `assert` statement."""

    condition: Node
    message: Node | None = None


@_node
class Parameter(Node):
    """A function's parameter.

    `kind` is `plain`, `positional` or `keyword` (only), `rest` (`*args`, varargs) or `options` (`**kwargs`).
    """

    name: str
    type: str = ""
    default: Node | None = None
    kind: str = "plain"
    decorators: list[Node] = field(default_factory=list)

    @property
    def is_variadic(self) -> bool:
        return self.kind in ("rest", "options")

    @property
    def required(self) -> bool:
        return self.default is None and not self.is_variadic


@_node
class Function(Node):
    """A function, method or lambda (with no name). `decorators` hold annotations too. `receiver` is Go's."""

    name: str
    decorators: list[Node]
    parameters: list[Parameter]
    body: Block
    modifiers: tuple[str, ...] = ()
    returns: str = ""
    receiver: str = ""

    @property
    def is_async(self) -> bool:
        return "async" in self.modifiers

    @property
    def parameter_names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    def walk(self) -> Iterator[Node]:
        return self.find(Node)

    def find(self, kind: type[_N]) -> Iterator[_N]:
        return iter(self.select(kind))

    def select(self, kind: type[_N]) -> Sequence[_N]:
        return self._by_kind.get(kind, ())

    @cached_property
    def _by_kind(self) -> dict[type, list[Any]]:
        """Dozens of rules search each changed function, so it is walked once."""
        index: dict[type, list[Any]] = defaultdict(list, {Node: list(super().walk())})
        for node in index[Node]:  # no other kind has subclasses
            index[type(node)].append(node)
        return index

    @cached_property
    def analyses(self) -> dict[type, Any]:
        """What has been worked out about it, by type. A cache elsewhere would keep its whole file in memory."""
        return {}


@_node
class Class(Node):
    """A class.

    Only one inside a function or statement has its `members` here; a document's outline lists the others'.
    """

    name: str
    decorators: list[Node]
    bases: tuple[str, ...]
    members: list[Node]


def make_empty_function(at: Node) -> Function:
    """A function with no name and no body, placed where `at` is."""
    return Function(at.source, "", [], [], Block(at.source, []))


def dotted(node: Node | None) -> str:
    """`a.b.c` for a chain of plain names, and empty for anything else."""
    names = []
    while isinstance(node, Attribute):
        names.append(node.name)
        node = node.owner
    return ".".join([node.id, *reversed(names)]) if isinstance(node, Name) else ""


def last_name(node: Node | None) -> str:
    """`c` for each of `c`, `a.b().c` and `a.c(1)`."""
    if isinstance(node, Call):
        return last_name(node.callee)
    return node.id if isinstance(node, Name) else node.name if isinstance(node, Attribute) else ""


def is_null(node: Node | None) -> bool:
    return isinstance(node, Literal) and node.value is None
