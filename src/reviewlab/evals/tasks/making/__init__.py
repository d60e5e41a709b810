"""`cases tasks`: breaks a repository, and keeps the bugs that its own tests catch. Start with `maker.py`."""
