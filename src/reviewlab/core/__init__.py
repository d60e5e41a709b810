"""The types and text handling that every other package shares. Nothing here does I/O."""
