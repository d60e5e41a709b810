"""JSON and JSON Lines files, however an editor or a shell has saved them."""

import gzip
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import find_encoding
from reviewlab.runtime.inputs import open_input, read_input
from reviewlab.runtime.outputs import open_output, remember_output, write_output

MAX_BYTES = 2_000_000_000
MAX_LINE_CHARACTERS = 64_000_000
TOO_LONG = f"it is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"

_ONE_A_LINE = "Each line must hold one whole JSON object; `jq -c` writes them so, and `jq -c '.[]'` unpacks a list."


class SeveralValues(ReviewlabError):
    """A JSON file holds more than one value. It is most likely JSON Lines, which a caller may be able to explain."""


def read_json(path: Path) -> Any:
    """The one JSON value in a file."""
    data = read_input(path, MAX_BYTES)
    if data.startswith(b"PK\x03\x04"):
        raise ReviewlabError(f"{path} is a ZIP file", "Give a JSON file. An exported ZIP is the input of a tool.")
    try:
        return json.loads(data, object_pairs_hook=_refuse_repeated_keys)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise ReviewlabError(f"{path} is empty") from error
        if error.msg == "Extra data":
            cause = f"{path} goes on after its first JSON value, at line {error.lineno}"
            raise SeveralValues(cause, "Give one value, not JSON Lines.") from error
        what = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise ReviewlabError(f"{path} is not valid JSON ({what})", "Fix it there, or make it again.") from error
    except UnicodeError as error:
        raise ReviewlabError(f"{path} is not UTF-8 text", "Give a JSON file, saved as UTF-8.") from error
    except (RecursionError, ValueError) as error:
        raise ReviewlabError(f"{path} is nested too deeply, or holds a number that is too long") from error
    except ReviewlabError as error:
        raise ReviewlabError(f"{path}: {error.cause}", error.remedy) from error


def write_json(path: Path, value: Any) -> None:
    write_output(path, json.dumps(value, indent=4).encode())


def read_objects(path: Path, holding: str = "") -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file, with the number of its line. Only lines `holding` this text are parsed."""
    for number, line in _read_lines(path):
        if holding not in line:
            continue
        with locate_errors(path, number):
            record = _parse_line(line)
        yield number, record


def write_objects(path: Path, records: Iterable[dict[str, Any]]) -> int:
    """Writes JSON Lines and returns how many. If `records` raises, the file stays as it was."""
    written = 0
    with open_output(path) as file, ExitStack() as stack:
        # With no name and no date in the header, the same records give the same bytes.
        packed = stack.enter_context(gzip.GzipFile("", "wb", 6, file, 0)) if path.suffix == ".gz" else None
        for record in records:
            (packed or file).write(json.dumps(record).encode() + b"\n")
            written += 1
    remember_output(path)
    return written


@contextmanager
def locate_errors(path: Path, number: int) -> Iterator[None]:
    """Puts the file and the line in front of any error's cause."""
    try:
        yield
    except ReviewlabError as error:
        raise ReviewlabError(f"{path}, line {number}: {error.cause}", error.remedy) from error


def _read_lines(path: Path) -> Iterator[tuple[int, str]]:
    number = 1
    with (
        open_input(path, lambda: f"{path}, line {number}: the file") as stream,
        # Stray bytes are let through here, so that the error can name their line.
        io.TextIOWrapper(stream, find_encoding(stream.peek(64)[:64]), "surrogateescape") as text,
    ):
        while line := text.readline(MAX_LINE_CHARACTERS + 1):
            if len(line.removesuffix("\n")) > MAX_LINE_CHARACTERS:
                raise ReviewlabError(f"{path}, line {number}: {TOO_LONG}", "Leave its largest files out.")
            # Files that were joined together have a byte-order mark wherever one began.
            if line := line.lstrip("\ufeff").strip():
                yield number, line
            number += 1


def _parse_line(line: str) -> dict[str, Any]:
    try:
        line.encode()
        record = json.loads(line, object_pairs_hook=_refuse_repeated_keys)
    except UnicodeEncodeError as error:
        raise ReviewlabError(f"column {error.start + 1} is not UTF-8", "Save the file as UTF-8.") from error
    except json.JSONDecodeError as error:
        what = error.msg.removesuffix(" at")
        raise ReviewlabError(f"it is not valid JSON ({what} at column {error.colno})", _ONE_A_LINE) from error
    except (RecursionError, ValueError) as error:
        raise ReviewlabError("it is nested too deeply, or holds a number that is too long") from error
    if not isinstance(record, dict):
        raise ReviewlabError("it is not a JSON object", _ONE_A_LINE)
    return record


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ReviewlabError(f"the key {key!r:.100} is given twice", "Remove one.")
    return record
