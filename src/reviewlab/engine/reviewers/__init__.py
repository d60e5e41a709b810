"""Reviewers read a change and report findings. None of them makes the decision."""
