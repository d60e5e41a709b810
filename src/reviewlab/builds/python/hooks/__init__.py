"""Copied into the sandbox, where they run under Python 3.8 or later with nothing of reviewlab installed."""
