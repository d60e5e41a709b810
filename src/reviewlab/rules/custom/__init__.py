"""A project's own rules, in ast-grep's format."""
