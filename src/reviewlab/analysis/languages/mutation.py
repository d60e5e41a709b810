"""What the mutation operators need to know about a language."""

from collections.abc import Mapping
from typing import NamedTuple


class MutationSupport(NamedTuple):
    """A language's opposite calls, each pair listed once, and what its compiler accepts."""

    opposite_methods: Mapping[str, Mapping[str, str]]  # by the receiver's type or package; "" stands for any
    opposite_functions: Mapping[str, str] = {}
    binding_test: str = ""  # a pattern for a condition that declares a variable
    empty_statement: str = "{}"
    true: str = "true"
    empty_values: Mapping[str, str] = {}  # by a function's declared result; "*" stands for any
    null: str = "null"
    null_types: str = ""  # a pattern for the other declared results that may be `null`
    statement_end: str = ";"
    adds_numbers_to_strings: bool = False  # so a sum with one number need not be a number
    is_compiled: bool = True  # a build may reject a mutant before any test runs
    always_compiles: bool = False  # no mutation needs a build to show that it is valid code
