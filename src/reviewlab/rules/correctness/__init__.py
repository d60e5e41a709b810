"""Bugs in new code."""
