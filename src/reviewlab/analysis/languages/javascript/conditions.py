"""How JavaScript writes its tests of a value."""

from reviewlab.analysis.languages.conditions import Conditions
from reviewlab.core.patterns import Pattern

CONDITIONS = Conditions(
    size_members=("length", "size"),
    truth_functions=("Boolean",),
    platform=Pattern(r"process\.(versions?(\.node)?|env\.NODE_ENV)|import\.meta\.env\.(DEV|PROD)"),
    lenient_subscripts=True,
    defaults={"get": 2},
    promises_non_null=Pattern(r"(?s)(?!(any|unknown)$).+"),
    inert_calls=Pattern(r"String|JSON\.stringify"),
    testing_calls=("min", "max", "some", "every", "filter", "find", "includes"),
    traversals=("map", "flatMap", "filter", "forEach", "some"),
)  # fmt: skip
