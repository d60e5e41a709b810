"""Mutating Python."""

from reviewlab.analysis.languages.mutation import MutationSupport

_OPPOSITE_METHODS = {
    "startswith": "endswith", "lstrip": "rstrip", "lower": "upper", "floor": "ceil", "removeprefix": "removesuffix",
}  # fmt: skip

MUTATION = MutationSupport(
    opposite_methods={"": _OPPOSITE_METHODS},
    opposite_functions={"min": "max", "any": "all"},
    empty_statement="pass",
    true="True",
    empty_values={"*": "None"},
    is_compiled=False,
    always_compiles=True,
)
