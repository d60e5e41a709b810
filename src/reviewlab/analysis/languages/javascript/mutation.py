"""Mutating JavaScript and TypeScript."""

from reviewlab.analysis.languages.mutation import MutationSupport

_OPPOSITE_METHODS = {
    "startsWith": "endsWith", "trimStart": "trimEnd", "indexOf": "lastIndexOf", "some": "every", "min": "max",
    "floor": "ceil",
}  # fmt: skip

MUTATION = MutationSupport(
    opposite_methods={"": _OPPOSITE_METHODS},
    empty_statement="void 0",  # with no semicolons, `{}` on a line of its own could continue the line before
    empty_values={"": "undefined", "number": "0", "boolean": "false", "string": '""'},
)
