"""Twins: a real commit, and the same commit with one bug injected into a line that it added."""
