"""`reviewlab env`."""
