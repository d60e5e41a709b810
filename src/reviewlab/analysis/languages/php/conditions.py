"""PHP's tests of a value. `isset`, `empty`, `is_null` and `in_array` are lowered to operators."""

from reviewlab.analysis.languages.conditions import Conditions
from reviewlab.core.patterns import Pattern

CONDITIONS = Conditions(
    size_functions=("count", "strlen", "mb_strlen"),
    size_members=("count",),
    truth_functions=("bool",),
    empty_is_false=True,
    platform=Pattern(r"PHP_(VERSION(_ID)?|(MAJOR|MINOR)_VERSION)|(function|class|method)_exists|phpversion"),
    lookup_errors=("DivisionByZeroError",),
    promises_non_null=Pattern(r"(?is)(?!\?|mixed$|.*\bnull\b).+"),
    inert_calls=Pattern(r"echo|v?s?printf|json_encode|var_export|str|int|float|bool|array"),
    testing_calls=("min", "max", "array_filter", "filter", "when", "unless", "data_get", "array_any",
                   "findOrFail", "firstOrFail", "firstOrCreate", "updateOrCreate", "filter_var"),
    traversals=("array_map", "array_filter", "array_sum", "implode", "each", "map"),
)  # fmt: skip
