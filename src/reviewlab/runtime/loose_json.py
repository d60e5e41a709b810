"""Reads JSON whose shape another program decides. A field that is absent or of the wrong type reads as empty."""

import json
import math
from collections.abc import Iterable
from typing import Any


def parse(text: str | bytes) -> object:
    """Parses JSON, or returns None."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def at(value: object, *path: str | int) -> Any:
    """The value under a path of keys and indexes, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def text_at(value: object, *path: str | int) -> str:
    found = at(value, *path)
    return found if isinstance(found, str) else ""


def amount_at(value: object, *path: str | int) -> float | None:
    """A finite number that is not negative, or None."""
    found = at(value, *path)
    return found if isinstance(found, int | float) and not isinstance(found, bool) and 0 <= found < math.inf else None


def count_at(value: object, *path: str | int) -> int | None:
    amount = amount_at(value, *path)
    return None if amount is None else int(amount)


def total(counts: Iterable[int | None]) -> int | None:
    """The sum, or None if there are no counts or any is unknown."""
    listed = list(counts)
    return sum(filter(None, listed)) if listed and None not in listed else None
