"""JSON Lines on disk, a line at a time, however an editor or a shell has saved them."""

import gzip
import io
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import wide_encoding
from reviewlab.runtime.outputs import open_output, remember_output

MAX_LINE_CHARACTERS = 64_000_000
TOO_LONG = f"it is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"

_GZIP_MARK = b"\x1f\x8b"
_SNIFFED_BYTES = 64
_ONE_A_LINE = "Each line must hold one whole JSON object; `jq -c` writes them so, and `jq -c '.[]'` unpacks a list."


def read_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with the number of its line."""
    for number, line in _lines(path):
        with blaming(path, number):
            record = _parse(line)
        yield number, record


def write_objects(path: Path, records: Iterable[dict[str, Any]]) -> int:
    """Returns how many there were. If `records` raises, the file stays as it was."""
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
def blaming(path: Path, number: int) -> Iterator[None]:
    """Puts the file and the line in front of any error's cause."""
    try:
        yield
    except ReviewlabError as error:
        raise ReviewlabError(f"{path}, line {number}: {error.cause}", error.remedy) from error


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    number = 1
    try:
        with _open_text(path) as stream:
            while line := stream.readline(MAX_LINE_CHARACTERS + 1):
                if len(line.removesuffix("\n")) > MAX_LINE_CHARACTERS:
                    raise ReviewlabError(f"{path}, line {number}: {TOO_LONG}", "Leave its largest files out.")
                # Files that were joined together have a byte-order mark wherever one began.
                if line := line.lstrip("\ufeff").strip():
                    yield number, line
                number += 1
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        cause = f"{path}, line {number}: the file is damaged or cut short at or after this line ({error})"
        raise ReviewlabError(cause, "Copy or make it again.") from error
    except OSError as error:
        raise ReviewlabError(f"cannot read {path}: {error.strerror}", "Check the path.") from error


@contextmanager
def _open_text(path: Path) -> Iterator[TextIO]:
    """Goes by the contents and never seeks, so that a misnamed file and a pipe both work."""
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MARK) else file
        wide = wide_encoding(stream.peek(_SNIFFED_BYTES))
        # Stray bytes are let through here, so that the error can name their line.
        with io.TextIOWrapper(stream, wide or "utf-8", "strict" if wide else "surrogateescape") as text:
            yield text


def _parse(line: str) -> dict[str, Any]:
    try:
        line.encode()
        record = json.loads(line, object_pairs_hook=_without_repeats)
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


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ReviewlabError(f"the key {key!r} is given twice", "Remove one.")
    return record
