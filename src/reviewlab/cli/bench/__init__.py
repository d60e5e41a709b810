"""`reviewlab bench`."""
