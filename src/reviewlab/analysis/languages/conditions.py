"""How each language writes its tests of a value, and which operations fail on which values."""

from collections.abc import Mapping
from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.core.patterns import NOTHING, Pattern


class Conditions(NamedTuple):
    """A language's idioms for tests. Patterns match a whole dotted name."""

    size_functions: tuple[str, ...] = ()
    size_members: tuple[str, ...] = ()
    truth_functions: tuple[str, ...] = ()  # convert to a boolean
    empty_is_false: bool = False  # of collections
    platform: Pattern = NOTHING  # what tells the interpreter's version or the build's mode
    strict_lookups: tuple[str, ...] = ()  # methods that fail for a position that is out of range
    lenient_subscripts: bool = False  # a subscript that misses gives null
    lookup_errors: tuple[str, ...] = ()
    refusals: Pattern = NOTHING  # what a function returns, where it does not raise, to say that its input is wrong
    defaults: Mapping[str, int] = {}  # lookups that take a default, with how many arguments they then have
    promises_non_null: Pattern = NOTHING  # a declared type or annotation that does, unless it says otherwise
    # Library calls that do not fail on what they are given, and so never stand in for a test of it.
    inert_calls: Pattern = NOTHING
    # Library calls that have a test within them: of a range, of a match, or of whether a separator is there.
    testing_calls: tuple[str, ...] = ()
    traversals: tuple[str, ...] = ()  # calls that go through a collection, and give nothing or zero for an empty one


_BY_FAMILY = {
    "python": Conditions(
        size_functions=("len",),
        truth_functions=("bool",),
        empty_is_false=True,
        platform=Pattern(r"(sys\.)?version_info(\.\w+)?|sys\.(hex)?version|(six\.)?PY\d+|(typing\.)?TYPE_CHECKING|.*\.__version__"),
        lookup_errors=("KeyError", "IndexError", "LookupError", "AttributeError", "StopIteration", "ZeroDivisionError"),
        defaults={"get": 2, "pop": 2, "getattr": 3, "next": 2, "getenv": 2},
        promises_non_null=Pattern(r"(?s)(?!(\w+\.)?(Any|object)$).+"),
        inert_calls=Pattern(r"print|repr|str|id|type"),
        testing_calls=("min", "max", "any", "all", "filter", "get", "getattr", "pop", "setdefault", "discard", "next",
                       "partition", "rpartition", "removeprefix", "removesuffix"),
        traversals=("sum", "list", "set", "sorted", "any"),
    ),
    "java": Conditions(
        size_members=("length", "size"),
        strict_lookups=("charAt", "substring", "get"),
        lookup_errors=("IndexOutOfBoundsException", "ArrayIndexOutOfBoundsException", "StringIndexOutOfBoundsException",
                       "ArithmeticException"),
        defaults={"getOrDefault": 2, "getProperty": 2},
        promises_non_null=Pattern(r"(\w+\.)*(Non[Nn]ull|NotNull)"),
        inert_calls=Pattern(r"String\.(valueOf|format)"),
        testing_calls=("min", "max", "anyMatch", "noneMatch", "allMatch", "filter", "getOrDefault", "computeIfAbsent",
                       "putIfAbsent", "ofNullable", "requireNonNullElse", "orElseThrow", "orElse", "orElseGet"),
        traversals=("stream", "map", "filter", "forEach", "toList"),
    ),
    "javascript": Conditions(
        size_members=("length", "size"),
        truth_functions=("Boolean",),
        platform=Pattern(r"process\.(versions?(\.node)?|env\.NODE_ENV)|import\.meta\.env\.(DEV|PROD)"),
        lenient_subscripts=True,
        defaults={"get": 2},
        promises_non_null=Pattern(r"(?s)(?!(any|unknown)$).+"),
        inert_calls=Pattern(r"String|JSON\.stringify"),
        testing_calls=("min", "max", "some", "every", "filter", "find", "includes"),
        traversals=("map", "flatMap", "filter", "forEach", "some"),
    ),
    "go": Conditions(
        size_functions=("len",),
        refusals=Pattern(r"(\w+\.)?([eE]rr\w*|errors\.\w+)"),
        inert_calls=Pattern(r"fmt\.\w+"),
        testing_calls=("min", "max", "Contains", "ContainsFunc", "Cut", "TrimPrefix", "TrimSuffix", "Or"),
    ),
}  # fmt: skip


def conditions_of(language: Language) -> Conditions:
    return _BY_FAMILY.get(language.family) or Conditions()


def is_markup(node: n.Node) -> bool:
    """Whether this is JSX, which a condition shows or hides, and does not guard."""
    return node.grammar_type.startswith("jsx_")
