"""Code that parses, but that the language rejects.

A language family that is covered has a module here, under its own name, that defines `VALIDITY`.
"""
