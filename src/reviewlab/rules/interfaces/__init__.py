"""Code that disagrees with the definitions that it uses: names, signatures, types, imports and versions.

`type_checks` holds all the rules that rest on Python's type checker.
"""
