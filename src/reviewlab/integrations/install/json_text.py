"""Edits JSON as text, so that the user's layout, order and comments stay, and removing an entry undoes adding it."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Keys = Sequence[str | int]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_NEXT = re.compile(r"[^\s,:]")


class _Entry(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def without_comments(text: str) -> str:
    """Every other character keeps its offset."""
    return _STRING_OR_COMMENT.sub(lambda x: x[0] if x[0][0] == '"' else re.sub(r"[^\r\n]", " ", x[0]), text)


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def span_of(text: str, keys: Keys) -> tuple[int, int]:
    """Where the value at `keys` begins and ends."""
    bare = without_comments(text)
    start, end = len(bare) - len(bare.lstrip()), len(bare.rstrip())
    for key in keys:
        _, _, start, end = {each.key: each for each in _entries(bare, start)}[key]
    return start, end


def with_entry(text: str, keys: Keys, name: str | None, value: Any) -> str:
    """Adds a last entry to the container at `keys`. In a list, it has no `name`."""
    (start, end), newline = span_of(text, keys), newline_of(text)
    entries = _entries(without_comments(text), start)
    label, at = "" if name is None else f"{json.dumps(name)}: ", len(text[: end - 1].rstrip())
    if entries and "\n" not in text[start:end]:
        added = f" {label}{json.dumps(value)}"
    else:
        unit = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
        outer = _indent_at(text, start)
        inner = _indent_at(text, entries[-1].start) if entries else outer + unit
        added = f"\n{label}{json.dumps(value, indent=unit)}".replace("\n", newline + inner)
        added += "" if entries or "\n" in text[at:end] else newline + outer
    comma = entries[-1].end if entries else at
    return text[:comma] + "," * bool(entries) + text[comma:at] + added + text[at:]


def without_entry(text: str, keys: Keys) -> str:
    bare = without_comments(text)
    entries = _entries(bare, span_of(text, keys[:-1])[0])
    at = max(number for number, each in enumerate(entries) if each.key == keys[-1])
    start, end = len(text[: entries[at].start].rstrip()), entries[at].end
    if bare[start - 1].isspace() and not re.match(r",?[ \t]*\r?\n", text[end:]):
        start = entries[at].start  # the line break that ends a comment has to stay
    if at + 1 < len(entries):
        comma = bare.index(",", end)
        return text[:start] + text[end:comma] + text[comma + 1 :]
    if at:
        comma = bare.index(",", entries[at - 1].end)
        return text[:comma] + text[comma + 1 : start] + text[end:]
    return text[:start] + text[end:]


def _entries(bare: str, start: int) -> list[_Entry]:
    """Of the container that opens at `start`, in JSON that is known to be valid."""
    read, end = json.JSONDecoder().raw_decode, start + 1
    entries: list[_Entry] = []
    while bare[begin := _next(bare, end)] not in "]}":
        key, after_key = read(bare, begin) if bare[start] == "{" else (len(entries), begin)
        value = _next(bare, after_key)
        end = read(bare, value)[1]
        entries.append(_Entry(key, begin, value, end))
    return entries


def _next(bare: str, offset: int) -> int:
    found = _NEXT.search(bare, offset)
    assert found
    return found.start()


def _indent_at(text: str, offset: int) -> str:
    line = text[:offset].rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]
