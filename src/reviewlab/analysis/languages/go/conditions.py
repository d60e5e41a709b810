"""How Go writes its tests of a value."""

from reviewlab.analysis.languages.conditions import Conditions
from reviewlab.core.patterns import Pattern

CONDITIONS = Conditions(
    size_functions=("len",),
    refusals=Pattern(r"(\w+\.)?([eE]rr\w*|errors\.\w+)"),
    inert_calls=Pattern(r"fmt\.\w+"),
    testing_calls=("min", "max", "Contains", "ContainsFunc", "Cut", "TrimPrefix", "TrimSuffix", "Or"),
)  # fmt: skip
