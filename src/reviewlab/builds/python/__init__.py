"""pytest, and the Python environment that it runs in."""
