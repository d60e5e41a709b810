"""Broken files and committed secrets."""
