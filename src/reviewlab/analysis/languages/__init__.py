"""All that is particular to one language."""
