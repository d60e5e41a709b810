"""Public data sets as cases and debugging tasks. Each row is imported, or left out with a reason."""
