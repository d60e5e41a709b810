"""Measuring reviewers and retrieval."""
