"""Whether a name that no scope binds, or an import that leads nowhere, can come from something that we cannot read.

Each language family has a module here, under its own name, that defines `UNBOUND`.
"""
