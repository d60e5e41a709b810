"""Checks the last review's fixes against the working tree, and shows or applies them. See docs/prove.md."""
