"""The attack strings with which a reviewer shows a vulnerability in place of naming it."""

import re

_PAYLOADS = {
    "injection": re.compile(
        r"""['"]\)? ?(?:or ['"]?\w['"]? ?= ?['"]?\w\b|; ?(?:drop|delete|rm) |union select)""", re.IGNORECASE
    ),
    "path traversal": re.compile(r"(?:\.\.[/\\])+etc[/\\]"),
    "cross-site scripting": re.compile(r"<script>alert|<(?:img|svg) [^<>]{0,40}on(?:error|load)=", re.IGNORECASE),
}


def find_attacks(text: str) -> frozenset[str]:
    """The kinds of fault that the payloads in a text exploit."""
    return frozenset(kind for kind, payload in _PAYLOADS.items() if payload.search(text))
