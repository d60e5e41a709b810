"""Bugs in new code.

`ruff_checks` holds the rules that are only lists of ruff's checks: `undefined-name`, `broken-format`,
`statement-cannot-work`, `code-without-its-effect` and `mutable-default`. `type_checks` holds the type checker's:
`missing-attribute`, `broken-import`, `wrong-arguments`, `unsupported-operation`, `needs-newer-python` and
`function-not-called`.

Four modules hold two related rules each: `repeated-condition` and `identical-branches`; `missing-return` and
`no-result-to-use`; `loop-never-ends` and `resized-while-iterated`; `option-without-type` and `option-not-defined`.
"""
