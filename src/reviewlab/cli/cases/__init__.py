"""`reviewlab cases`."""
