"""Code that disagrees with the definitions that it uses: names, signatures, types, imports and versions.

`type_checks` holds the rules that rest on Python's type checker: `missing-attribute`, `broken-import`,
`wrong-arguments`, `unsupported-operation`, `needs-newer-python` and `function-not-called`.
"""
