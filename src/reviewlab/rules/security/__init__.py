"""Vulnerabilities in new code."""

from reviewlab.rules.security import cryptography, injection, loading, responses, splicing, transport

RULES = [*injection.RULES, *splicing.RULES, *loading.RULES, *responses.RULES, *cryptography.RULES, *transport.RULES]
