"""Access control: the checks that a change removes, what they required of a user, and what stands in their place."""
