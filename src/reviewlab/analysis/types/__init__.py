"""Type checking of Python, by ty. `introduced` has the entry point."""
