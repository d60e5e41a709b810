"""Mutating Go."""

from reviewlab.analysis.languages.mutation import MutationSupport

_TEXT = {"HasPrefix": "HasSuffix", "TrimPrefix": "TrimSuffix", "TrimLeft": "TrimRight", "Index": "LastIndex"}

MUTATION = MutationSupport(
    opposite_methods={"strings": _TEXT, "bytes": _TEXT, "math": {"Min": "Max", "Floor": "Ceil"}},
    opposite_functions={"min": "max"},
    empty_values={"int": "0", "int64": "0", "float64": "0", "bool": "false", "string": '""', "error": "nil"},
    null="nil",
    null_types=r"\*|\[\]|map\[",
    statement_end="",
)
