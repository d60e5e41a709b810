"""All that is particular to one language, in a folder for each.

A module here defines a table's record type. A language supplies that table with a module of the same name in its
folder: `go/library.py` defines `LIBRARY`, which is a `Library`. `Language.load` imports it at first use.
"""
