"""Checks and safeguards that a change removes or weakens."""
