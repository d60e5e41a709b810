"""Compares the two versions of a file: its functions paired, and what each lost, gained or handed to other code."""
