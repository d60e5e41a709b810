"""Clearing on the pull request: approvals and commands, who gave them, and for which content."""
