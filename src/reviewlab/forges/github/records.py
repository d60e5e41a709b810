"""Reading GitHub's records, in which any field may be absent or null."""

from typing import Any


def field_at(record: object, *path: str) -> Any:
    for key in path:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def text_in(record: object, *path: str) -> str:
    return found if isinstance(found := field_at(record, *path), str) else ""


def number_in(record: object, *path: str) -> int | None:
    return found if type(found := field_at(record, *path)) is int else None
