"""Debugging tasks that are whole repositories."""
