"""Proves findings by running tests in the sandbox. See docs/prove.md."""
