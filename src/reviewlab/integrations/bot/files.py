"""The two files that the bot is given: the event's payload, and perhaps variables."""

import json
import os
import re
from io import StringIO
from pathlib import Path

from dotenv.parser import parse_stream

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode

_MAX_BYTES = 30_000_000  # GitHub sends no payload above 25 MB
_COMMAND = re.compile(r"""(?:export\s+)?(\w+)\s*=\s*((["']).*\3.*?)(?:\s+#.*)?""")
_CURLY_QUOTES = ("\u201c", "\u2018")


def read_payload(path: Path) -> dict[str, object]:
    remedy = "GITHUB_EVENT_PATH must name the event's payload."
    try:
        payload = json.loads(_read(path, remedy))
    except (ValueError, RecursionError) as error:
        raise ReviewlabError(f"{path} is not JSON ({error})", remedy) from error
    if not isinstance(payload, dict):
        raise ReviewlabError(f"{path} holds no JSON object", remedy)
    return payload


def load_variables(path: Path) -> None:
    """What is already set wins. Nothing in a value is expanded or run."""
    found = {}
    for name, value, (text, line), is_refused in parse_stream(StringIO(_read(path, "Check --env-file."))):
        # A command whose first word alone is quoted, which python-dotenv refuses, is taken as it stands.
        if is_refused and (command := _COMMAND.fullmatch(text.strip())):
            name, value = command[1], command[2]
        elif not (name or is_refused):
            continue
        if not name or value is None or "\0" in text or value.startswith(_CURLY_QUOTES):
            # The line stays out of the message: it may be a key.
            line += len(re.findall(r"\r\n?|\n", text.removesuffix(text.lstrip())))
            raise ReviewlabError(f"{path}, line {line}: not NAME=value", "Any quotes must be straight and paired.")
        # The locale may lack its characters.
        found[name] = os.fsdecode(value.replace("\xa0", " ").encode(errors="replace"))
    os.environ.update({name: value for name, value in found.items() if value and not os.environ.get(name)})


def _read(path: Path, remedy: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise ReviewlabError(f"cannot read {path}: {error.strerror}", remedy) from error
    if len(data) > _MAX_BYTES:
        raise ReviewlabError(f"{path} is larger than {_MAX_BYTES // 1_000_000} MB", remedy)
    return decode(data)
