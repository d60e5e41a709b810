"""How each language writes its tests of a value, and which operations fail on which values."""

from collections.abc import Callable, Mapping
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
    strict_ends: tuple[str, ...] = ()  # methods with no arguments that fail for an empty collection
    lenient_subscripts: bool = False  # a subscript that misses gives null
    lookup_errors: tuple[str, ...] = ()
    refusals: Pattern = NOTHING  # what a function returns, where it does not raise, to say that its input is wrong
    defaults: Mapping[str, int] = {}  # lookups that take a default, with how many arguments they then have
    promises_non_null: Pattern = NOTHING  # a declared type or annotation that does, unless it says otherwise
    is_vouched_for: Callable[[n.Node], bool] = lambda _: False  # whether a value is marked as not null where it is used
    # Library calls that do not fail on what they are given, and so never stand in for a test of it.
    inert_calls: Pattern = NOTHING
    # Library calls that have a test within them: of a range, of a match, or of whether a separator is there.
    testing_calls: tuple[str, ...] = ()
    validators: Pattern = NOTHING  # library calls that raise for a bad argument, and whose names do not say so
    traversals: tuple[str, ...] = ()  # calls that go through a collection, and give nothing or zero for an empty one


def conditions_of(language: Language) -> Conditions:
    return language.load("conditions") or Conditions()


def is_markup(node: n.Node) -> bool:
    """Whether this is JSX, which a condition shows or hides, and does not guard."""
    return node.grammar_type.startswith("jsx_")
