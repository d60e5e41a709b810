"""Finds uses that no longer fit a definition, with `git grep` and the parser."""
