"""Mutating Java."""

from reviewlab.analysis.languages.mutation import MutationSupport

MUTATION = MutationSupport(
    opposite_methods={
        "Math": {"min": "max", "floor": "ceil"},
        "String": {"startsWith": "endsWith", "indexOf": "lastIndexOf", "toLowerCase": "toUpperCase"},
    },
    binding_test=r"instanceof\s+(final\s+)?[\w.]+(<.*>)?(\[\])*\s*(\s\w|\()",
    empty_statement="",  # the semicolon stays
    empty_values={"int": "0", "long": "0", "double": "0", "boolean": "false", "String": '""'},
    null_types=r"[A-Z]|.*[].]",
    adds_numbers_to_strings=True,
    always_compiles=True,
)
