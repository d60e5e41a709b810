"""Vulnerabilities in new code."""

from reviewlab.reviewers.builtin.rules.security import cryptography, injection, loading, responses, transport

RULES = [*injection.RULES, *loading.RULES, *responses.RULES, *cryptography.RULES, *transport.RULES]
