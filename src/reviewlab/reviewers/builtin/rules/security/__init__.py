"""Vulnerabilities in new code."""

from reviewlab.reviewers.builtin.rule import Rule

RULES: list[Rule] = []
