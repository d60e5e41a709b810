"""The order in which modules load, and the cycles among them that fail."""
