"""A review, written out for a person or for another program."""
