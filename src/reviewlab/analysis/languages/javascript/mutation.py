"""Mutating JavaScript and TypeScript."""

from reviewlab.analysis.languages.mutation import MutationSupport

_OPPOSITE_METHODS = {
    "startsWith": "endsWith", "trimStart": "trimEnd", "indexOf": "lastIndexOf", "some": "every", "min": "max",
    "floor": "ceil",
}  # fmt: skip

# With no semicolons, `{}` on a line of its own could continue the line before.
MUTATION = MutationSupport(opposite_methods={"": _OPPOSITE_METHODS}, empty_statement="void 0")
