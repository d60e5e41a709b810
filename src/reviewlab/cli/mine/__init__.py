"""`reviewlab mine`."""
