"""Vulnerabilities in new code. Most rules report one kind of flow that taint analysis finds."""
