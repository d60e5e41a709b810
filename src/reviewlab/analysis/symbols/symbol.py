"""The answers of the symbol layer that are not project definitions, and types.

Every answer is a `Symbol`. One that was resolved is true: a `Declared` or `ModuleSymbol` of the project, or an
`External`. `Missing` and `UNKNOWN` are false.
"""

from typing import Literal, NamedTuple

# Java keeps methods apart from fields, and TypeScript keeps types apart from values.
Usage = Literal["value", "call", "type"]


class Symbol:
    """What a name means. Symbols of one revision compare equal if they are the same thing."""

    name = ""

    @property
    def qualified_name(self) -> str:
        """Such as `os.path.join` or `shop.cart.Cart.add`. Empty if unresolved."""
        return ""

    @property
    def external_name(self) -> str:
        """The qualified name of an `External`, and empty for anything else."""
        return ""

    def member(self, name: str, usage: Usage = "value") -> "Symbol":
        """What `symbol.name` means."""
        return UNKNOWN

    def follow(self) -> "Symbol":
        """What a variable that is only another name for something stands for; otherwise the symbol itself."""
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.qualified_name or self.name})"


class Unknown(Symbol):
    """The analysis cannot tell. Use the one instance, `UNKNOWN`."""

    def __bool__(self) -> bool:
        return False


UNKNOWN: Symbol = Unknown()


class Missing(Symbol):
    """A name that certainly does not exist in `owner`, a module or class; that is unknown for a bare name or module."""

    def __init__(self, name: str, owner: Symbol = UNKNOWN) -> None:
        self.name = name
        self.owner = owner

    def __bool__(self) -> bool:
        return False


class External(Symbol):
    """Something outside the project, which may or may not exist. `()` in its name stands for a call's result."""

    def __init__(self, qualified_name: str) -> None:
        self._qualified_name = qualified_name
        self.name = qualified_name.rpartition(".")[2]

    @property
    def qualified_name(self) -> str:
        return self._qualified_name

    @property
    def external_name(self) -> str:
        return self._qualified_name

    def member(self, name: str, usage: Usage = "value") -> Symbol:
        return External(f"{self._qualified_name}.{name}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, External) and other._qualified_name == self._qualified_name

    def __hash__(self) -> int:
        return hash(self._qualified_name)


class Type(NamedTuple):
    """The type of a value. It is false if its class is not known, though `is_nullable` and `options` may still be."""

    symbol: Symbol = UNKNOWN  # a `ClassSymbol` or an `External`; an array or slice is `External("[]")`
    arguments: tuple["Type", ...] = ()
    is_nullable: bool = False  # written so: `Optional[X]`, `X | None`, `X | undefined`
    is_exact: bool = False  # made by a constructor, so not a subclass
    options: tuple["Type", ...] = ()  # of a union, less null
    text: str = ""  # as written, if it was

    def __bool__(self) -> bool:
        return bool(self.symbol)

    def argument(self, at: int) -> "Type":
        return self.arguments[at] if -len(self.arguments) <= at < len(self.arguments) else NO_TYPE


NO_TYPE = Type()
