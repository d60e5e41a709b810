"""A JSON settings file that gains or loses an entry, with the containers that the entry needs."""

import json
import re
from collections.abc import Sequence
from typing import Any

from reviewlab.integrations.install.drafts import PendingFile, unreadable
from reviewlab.integrations.install.json_text import Keys, span_of, with_entry, without_comments, without_entry

_TAKES_COMMENTS = (".gemini/settings.json",)
_EMPTY = re.compile(r"\s*(\{\s*\}|\[\s*\]|)\s*")


def value_at(draft: PendingFile, keys: Sequence[str], kind: type = object) -> Any:
    """None where it is missing. A file that the assistant itself could not use is refused."""
    text = without_comments(draft.text or "") if draft.path in _TAKES_COMMENTS else draft.text or ""
    try:
        value = json.loads(text) if (draft.text or "").strip() else {}
    except (ValueError, RecursionError) as error:
        raise unreadable(draft.path, f"it is not valid JSON: {error}") from error
    for depth, key in enumerate(keys):
        if not isinstance(value, dict):
            raise unreadable(draft.path, f"{'.'.join(keys[:depth]) or 'its top level'} is not an object")
        if key not in value:
            return None
        value = value[key]
    if not isinstance(value, kind):
        raise unreadable(draft.path, f"{'.'.join(keys)} is not {'a list' if kind is list else 'an object'}")
    return value


def add(draft: PendingFile, keys: Sequence[str], name: str | None, value: Any) -> None:
    """Adds to the container at `keys`, which is a list where there is no `name`."""
    if keys and value_at(draft, keys) is None:
        add(draft, keys[:-1], keys[-1], [value] if name is None else {name: value})
        return
    text = draft.text or ""
    start, end = span_of(text, keys) if keys else (0, len(text))
    if draft.text is not None and _EMPTY.fullmatch(text[start:end]):
        draft.was_empty[_pointer(keys)] = text[start:end]
    draft.text = with_entry(text if text.strip() else "{}\n", keys, name, value)


def remove(draft: PendingFile, keys: Keys) -> None:
    """Each container that this leaves empty goes too, and at last the file, unless it was there empty before."""
    text = draft.text = without_entry(draft.text or "", keys)
    parent = keys[:-1]
    start, end = span_of(text, parent) if parent else (0, len(text))
    if not _EMPTY.fullmatch(text[start:end]):
        return
    if (original := draft.was_empty.pop(_pointer(parent), None)) is not None and _EMPTY.fullmatch(original):
        draft.text = text[:start] + original + text[end:]
    elif parent:
        remove(draft, parent)
    else:
        draft.text = None


def _pointer(keys: Keys) -> str:
    return "".join(f"/{key}" for key in keys)
