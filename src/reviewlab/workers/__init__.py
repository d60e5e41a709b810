"""Spreading work over the machine's cores."""
