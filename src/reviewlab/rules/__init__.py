"""The builtin rules: a folder for each family, and in it a file for each rule.

To add a rule, write its file and list it in `registry`. A module whose name starts with `_` holds a family's helpers.

The modules here define and run the rules: `rule` and `example` say what one is, `context` what it is given, and `scan`
runs them over the changed files, with the help of `embedded` and `ruff`.
"""
