"""The two files that the bot is given: the event's payload, and perhaps variables."""

import json
import os
import re
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode

_MAX_BYTES = 30_000_000  # GitHub sends no payload above 25 MB
_ASSIGNMENT = re.compile(r"(?:export\s+)?([A-Za-z_]\w*)\s*=(.*)", re.ASCII)
_QUOTED = re.compile(r"""\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)')\s*(?:#.*)?""")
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
    found, text = {}, _read(path, "Check --env-file.").replace("\xa0", " ")
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        if not line or line.startswith("#"):
            continue
        assignment = _ASSIGNMENT.fullmatch(line)
        if not assignment or "\0" in line or (value := _value(assignment[2])) is None:
            # The line stays out of the message: it may be a key.
            raise ReviewlabError(
                f"{path}, line {number}: not NAME=value", "Mend it; any quotes must be straight and paired."
            )
        found[assignment[1]] = os.fsdecode(value.encode(errors="replace"))  # the locale may lack its characters
    os.environ.update({name: value for name, value in found.items() if value and not os.environ.get(name)})


def _value(text: str) -> str | None:
    if quoted := _QUOTED.fullmatch(text):
        return quoted[2] if quoted[1] is None else re.sub(r'\\(["\\])', r"\1", quoted[1])
    value = re.sub(r"\s#.*", "", text).strip()
    is_unclosed = value.startswith(("'", '"')) and value.count(value[0]) % 2
    return None if is_unclosed or value.startswith(_CURLY_QUOTES) else value


def _read(path: Path, remedy: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise ReviewlabError(f"cannot read {path}: {error.strerror}", remedy) from error
    if len(data) > _MAX_BYTES:
        raise ReviewlabError(f"{path} is larger than {_MAX_BYTES // 1_000_000} MB", remedy)
    return decode(data)
