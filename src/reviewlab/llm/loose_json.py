"""Moved to `reviewlab.runtime.loose_json`."""

from reviewlab.runtime.loose_json import amount_at, at, count_at, parse, text_at

__all__ = ["amount_at", "at", "count_at", "parse", "text_at"]
