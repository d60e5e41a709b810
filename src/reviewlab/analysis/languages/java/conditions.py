"""How Java writes its tests of a value."""

from reviewlab.analysis.languages.conditions import Conditions
from reviewlab.core.patterns import Pattern

CONDITIONS = Conditions(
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
)  # fmt: skip
