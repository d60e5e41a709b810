"""Technical debt that a change adds."""
