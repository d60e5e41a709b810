"""Access control: checks that a change removes, lowers, bypasses or leaves out."""
