"""Whole JSON files, however an editor or a shell has saved them."""

import gzip
import json
import os
import zlib
from collections import Counter
from pathlib import Path
from typing import Any, BinaryIO

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import wide_encoding
from reviewlab.runtime.outputs import write_output

MAX_BYTES = 2_000_000_000


class SeveralValues(ReviewlabError):
    """Most likely JSON Lines, which a caller may be able to explain."""

    def __init__(self, path: Path, line: int) -> None:
        super().__init__(
            f"{path} goes on after its first JSON value, at line {line}", "Give one value, not JSON Lines."
        )


def read_json(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            data = _within_limit(path, file, is_packed=file.peek(2).startswith(b"\x1f\x8b"))
        if data.startswith(b"PK\x03\x04"):
            raise ReviewlabError(f"{path} is a ZIP file", "Give a JSON file. An exported ZIP is the input of a tool.")
        text = data.decode(wide_encoding(bytes(data[:64])) or "utf-8").removeprefix("\ufeff")
        del data
        if not text or text.isspace():
            raise ReviewlabError(f"{path} is empty")
        return json.loads(text, object_pairs_hook=lambda pairs: _without_repeats(path, pairs))
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            raise SeveralValues(path, error.lineno) from error
        what = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise ReviewlabError(f"{path} is not valid JSON ({what})", "Mend it there, or make it again.") from error
    except UnicodeError as error:
        raise ReviewlabError(f"{path} is not UTF-8 text", "Give a JSON file, saved as UTF-8.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ReviewlabError(f"{path} is damaged or cut short ({error})", "Copy or make it again.") from error
    except OSError as error:
        raise ReviewlabError(f"cannot read {path}: {error.strerror}", "Check the path.") from error
    except (RecursionError, ValueError) as error:
        raise ReviewlabError(f"{path} is nested too deeply, or holds a number that is too long") from error


def write_json(path: Path, value: Any) -> None:
    write_output(path, json.dumps(value, indent=4).encode())


def _within_limit(path: Path, file: BinaryIO, is_packed: bool) -> bytearray:
    data, stream = bytearray(), gzip.GzipFile(fileobj=file) if is_packed else file
    size = os.fstat(file.fileno()).st_size
    while size <= MAX_BYTES and len(data) <= MAX_BYTES:
        if not (piece := stream.read(1 << 22)):
            return data
        data += piece
    raise ReviewlabError(f"{path} is larger than the limit of {MAX_BYTES // 1_000_000:,} MB", "Split it.")


def _without_repeats(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ReviewlabError(f"{path} gives the key {key!r:.100} twice in one object", "Remove one.")
    return record
