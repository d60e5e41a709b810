"""What the commonest calls of each language's standard library do."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.core.patterns import NOTHING, Pattern

Guarantee = Literal["order", "threads", "depth", "range", "case", "anchoring", "reentry", "exclusion"]


class Library(NamedTuple):
    """Names of functions and methods, by what they do. A method is listed by its own name, a function by its path."""

    lengths: tuple[str, ...] = ()  # the function, method or property that gives a sequence's length
    sequence_type: Pattern = NOTHING  # a declared type whose indexes run from 0 to below its length
    pure_functions: Pattern = NOTHING  # they only return a value
    pure_methods: Pattern = NOTHING  # the same, on whichever built-in type has them
    error_makers: Pattern = NOTHING  # they build an exception or an error
    value_methods: tuple[str, ...] = ()  # pure on a string, number or time, but perhaps not on other types
    getters: tuple[str, ...] = ()  # methods that take an index
    searches: tuple[str, ...] = ()  # methods that give an index, or -1
    mutators: tuple[str, ...] = ()  # methods that change their receiver and return nothing
    resizers: tuple[str, ...] = ()  # methods that a collection must not undergo while it is iterated over
    counter: str = ""  # the function that gives a range of numbers
    enumerator: str = ""  # the function that pairs each item with its index
    iterates_indexes: bool = False  # a loop over a sequence gives the index first
    index_error: str = ""  # what an index past the end causes; empty if it only gives a missing value
    charset_arguments: bool = False  # an overload with no charset uses the machine's
    widening_casts: tuple[str, ...] = ()
    # Functions that escape or convert a value and whose names do not say so, by the kind of step. A method is `.name`.
    steps: Mapping[str, Pattern] = {}
    closers: tuple[str, ...] = ()  # functions that release their first argument
    substitutes: Mapping[tuple[str, str], Guarantee] = {}  # what the first of two calls gives and the second does not


def library_of(language: Language) -> Library:
    return language.load("library") or Library()


def measured_by(node: n.Node, library: Library) -> n.Node | None:
    """`x`, for an expression that is its length: `len(x)`, `x.length` or `x.size()`."""
    if n.last_name(node) not in library.lengths:
        return None
    if isinstance(node, n.Call):
        given = [node.receiver, *node.args] if node.receiver else node.args
        return given[0] if len(given) == 1 else None
    return node.owner if isinstance(node, n.Attribute) else None
