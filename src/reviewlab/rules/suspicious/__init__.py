"""Code that is unlikely to do what its author meant.

`ruff_checks` holds the rules that are only lists of ruff's checks: `undefined-name`, `broken-format`,
`statement-cannot-work`, `code-without-its-effect` and `mutable-default`. `command_options` holds `option-without-type`
and `option-not-defined`.
"""
