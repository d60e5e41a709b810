"""Replaces secrets in a text before it is shown, stored or sent."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from reviewlab.core.patterns import Pattern
from reviewlab.core.secrets.detection import find_secrets

MASK = "[masked]"

_MAX_REPEATED = 200
# In `"… password='" + password + "'"`, what stands between two quotes is code.
_BETWEEN_STRINGS = Pattern(r"""["']? ?[+.] ?[$\w.()\[\]]+ ?[+.] ?["']?|\)[.,] ?\w+\(""")
# As in `"input_cost_per_token": 1.5e-07`. Neither the name nor the number would be enough alone.
_PRICE_NAME = Pattern(r"""(?i)(?:(?:cost|price)_?per_?\w*token|token_?(?:cost|price))["']?[ \t]*[:=][ \t]*["']?\Z""")
_PRICE = Pattern(r"(?:\d(?:\.\d{1,17})?[eE]-\d\d?|0\.\d{1,20}),?")
_MAX_NAME = 80


def mask_secrets(text: str, path: str = "") -> str:
    """`text` with all that might be a secret replaced by `MASK`. Every line keeps its number."""
    spans = find_spans(text, path)
    return mask_spans(text, spans, {text[start:end] for start, end in spans})


def find_spans(text: str, path: str = "") -> list[tuple[int, int]]:
    """Where the values to mask stand: the credentials, and much that is too doubtful to report."""
    from reviewlab.core.secrets.suspects import find_suspects  # most reviews have nothing to mask

    spans = [*((secret.start, secret.end) for secret in find_secrets(text)), *find_suspects(text, path)]
    return [(start, end) for start, end in spans if not _is_harmless(text, start, end)]


def _is_harmless(text: str, start: int, end: int) -> bool:
    value = text[start:end]
    is_price = _PRICE.fullmatch(value) and _PRICE_NAME.search(text[max(start - _MAX_NAME, 0) : start])
    return bool(is_price or _BETWEEN_STRINGS.fullmatch(value))


def mask_spans(text: str, spans: Iterable[tuple[int, int]], values: Iterable[str], *, spare_names: bool = True) -> str:
    """Masks `spans`, and `values` wherever else they stand, unless they could be words or are used as names."""
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    parts, done = [], 0
    for start, end in merged:
        parts += [text[done:start], re.sub(r"\S[^\r\n]*", MASK, text[start:end])]
        done = end
    masked = "".join(parts) + text[done:]
    distinctive = (
        value
        for value in values
        if len(value) >= 8 and re.search(r"\d", value) and re.search(r"[A-Za-z]", value) and "\n" not in value
    )
    for value in sorted(distinctive, key=lambda value: (-len(value), value))[:_MAX_REPEATED]:
        uses = f" {value}(", f" {value}=", f"import {value}"
        if not (spare_names and value.isidentifier() and any(use in masked for use in uses)):
            masked = masked.replace(value, MASK)
    return masked


def map_texts(data: Any, change: Callable[[str], str]) -> Any:
    """JSON-ready data with each string changed. Masking JSON once it is written would miss what its escapes hide."""
    if isinstance(data, dict):
        return {key: map_texts(value, change) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [map_texts(item, change) for item in data]
    return change(data) if isinstance(data, str) else data
