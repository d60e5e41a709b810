"""Mutating Java."""

from reviewlab.analysis.languages.mutation import MutationSupport

MUTATION = MutationSupport(
    opposite_methods={
        "Math": {"min": "max", "floor": "ceil"},
        "String": {"startsWith": "endsWith", "indexOf": "lastIndexOf", "toLowerCase": "toUpperCase"},
    },
    binding_test=r"instanceof\s+(final\s+)?[\w.]+(<.*>)?(\[\])*\s*(\s\w|\()",
    empty_statement="",  # the semicolon stays
    adds_numbers_to_strings=True,
    always_compiles=True,
)
