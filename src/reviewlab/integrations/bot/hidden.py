"""Data that is hidden in Markdown, as compressed JSON in an HTML comment."""

import json
import re
import zlib
from base64 import b64decode, b64encode
from typing import Any

_MAX_DECODED = 20_000_000


def hide(name: str, data: object) -> str:
    packed = zlib.compress(json.dumps(data, separators=(",", ":")).encode(), 9)
    return f"<!-- {name} {b64encode(packed).decode()} -->"


def reveal(name: str, markdown: str) -> Any:
    """The data, or None if it is missing or damaged."""
    found = re.search(rf"<!-- {name} ([A-Za-z0-9+/=]+) -->", markdown)
    try:
        return json.loads(zlib.decompressobj().decompress(b64decode(found[1] if found else ""), _MAX_DECODED))
    except (ValueError, RecursionError, zlib.error):
        return None
