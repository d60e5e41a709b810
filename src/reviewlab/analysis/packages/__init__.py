"""The packages that a file imports, and those that its project declares."""
