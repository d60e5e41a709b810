"""Code that is unlikely to do what its author meant, as seen in one file.

`ruff_checks` holds all the rules that are only lists of ruff's checks.
"""
