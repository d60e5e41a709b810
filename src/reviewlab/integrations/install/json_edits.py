"""Edits JSON as text, so that the user's layout, order and comments stay, and removing an entry undoes adding it."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from reviewlab.integrations.install.pending import PendingFile, edit_error

_TAKES_COMMENTS = (".gemini/settings.json",)
_EMPTY = re.compile(r"\s*(\{\s*\}|\[\s*\]|)\s*")
Keys = Sequence[str | int]
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_NEXT = re.compile(r"[^\s,:]")


def value_at(file: PendingFile, keys: Sequence[str], kind: type = object) -> Any:
    """The value at `keys`, or None if it is missing. A file that the assistant itself could not use is refused."""
    text = blank_comments(file.text or "") if file.path in _TAKES_COMMENTS else file.text or ""
    try:
        value = json.loads(text) if (file.text or "").strip() else {}
    except (ValueError, RecursionError) as error:
        raise edit_error(file.path, f"it is not valid JSON: {error}") from error
    for depth, key in enumerate(keys):
        if not isinstance(value, dict):
            raise edit_error(file.path, f"{'.'.join(keys[:depth]) or 'its top level'} is not an object")
        if key not in value:
            return None
        value = value[key]
    if not isinstance(value, kind):
        raise edit_error(file.path, f"{'.'.join(keys)} is not {'a list' if kind is list else 'an object'}")
    return value


def add_entry(file: PendingFile, keys: Sequence[str], name: str | None, value: Any) -> None:
    """Adds to the container at `keys`, which is a list where there is no `name`."""
    if keys and value_at(file, keys) is None:
        add_entry(file, keys[:-1], keys[-1], [value] if name is None else {name: value})
        return
    text = file.text or ""
    start, end = _find_span(text, keys) if keys else (0, len(text))
    if file.text is not None and _EMPTY.fullmatch(text[start:end]):
        file.was_empty[_format_pointer(keys)] = text[start:end]
    file.text = _insert_entry(text if text.strip() else "{}\n", keys, name, value)


def remove_entry(file: PendingFile, keys: Keys) -> None:
    """Removes an entry, and then each container that this empties, up to the file, unless it was empty before."""
    text = file.text = _delete_entry(file.text or "", keys)
    parent = keys[:-1]
    start, end = _find_span(text, parent) if parent else (0, len(text))
    if not _EMPTY.fullmatch(text[start:end]):
        return
    if (original := file.was_empty.pop(_format_pointer(parent), None)) is not None and _EMPTY.fullmatch(original):
        file.text = text[:start] + original + text[end:]
    elif parent:
        remove_entry(file, parent)
    else:
        file.text = None


def _format_pointer(keys: Keys) -> str:
    return "".join(f"/{key}" for key in keys)


class _Entry(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def blank_comments(text: str) -> str:
    """Replaces comments with spaces, so that every other character keeps its offset."""
    return _STRING_OR_COMMENT.sub(
        lambda match: match[0] if match[0][0] == '"' else re.sub(r"[^\r\n]", " ", match[0]), text
    )


def detect_newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _find_span(text: str, keys: Keys) -> tuple[int, int]:
    """Where the value at `keys` begins and ends."""
    bare = blank_comments(text)
    start, end = len(bare) - len(bare.lstrip()), len(bare.rstrip())
    for key in keys:
        _, _, start, end = {entry.key: entry for entry in _parse_entries(bare, start)}[key]
    return start, end


def _insert_entry(text: str, keys: Keys, name: str | None, value: Any) -> str:
    """Adds a last entry to the container at `keys`. In a list, it has no `name`."""
    (start, end), newline = _find_span(text, keys), detect_newline(text)
    entries = _parse_entries(blank_comments(text), start)
    label, at = "" if name is None else f"{json.dumps(name)}: ", len(text[: end - 1].rstrip())
    if entries and "\n" not in text[start:end]:
        added = f" {label}{json.dumps(value)}"
    else:
        unit = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
        outer = _get_indent(text, start)
        inner = _get_indent(text, entries[-1].start) if entries else outer + unit
        added = f"\n{label}{json.dumps(value, indent=unit)}".replace("\n", newline + inner)
        added += "" if entries or "\n" in text[at:end] else newline + outer
    comma = entries[-1].end if entries else at
    return text[:comma] + "," * bool(entries) + text[comma:at] + added + text[at:]


def _delete_entry(text: str, keys: Keys) -> str:
    bare = blank_comments(text)
    entries = _parse_entries(bare, _find_span(text, keys[:-1])[0])
    at = max(number for number, entry in enumerate(entries) if entry.key == keys[-1])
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


def _parse_entries(bare: str, start: int) -> list[_Entry]:
    """The entries of the container that opens at `start`, in JSON that is known to be valid."""
    read, end = json.JSONDecoder().raw_decode, start + 1
    entries: list[_Entry] = []
    while bare[begin := _find_next_token(bare, end)] not in "]}":
        key, after_key = read(bare, begin) if bare[start] == "{" else (len(entries), begin)
        value = _find_next_token(bare, after_key)
        end = read(bare, value)[1]
        entries.append(_Entry(key, begin, value, end))
    return entries


def _find_next_token(bare: str, offset: int) -> int:
    found = _NEXT.search(bare, offset)
    assert found
    return found.start()


def _get_indent(text: str, offset: int) -> str:
    line = text[:offset].rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]
