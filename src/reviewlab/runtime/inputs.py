"""Opening a data file that the user names. It may be gzipped or a pipe, and every failure is a clear error."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewlab.core.errors import ReviewlabError


@contextmanager
def open_input(path: Path, locate: Callable[[], str] | None = None) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """Opens a file, unpacked if its contents are gzip. `locate` words the place reached, for an error message."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        cause = f"{locate() if locate else path} is damaged or cut short ({error})"
        raise ReviewlabError(cause, "Copy or make it again.") from error
    except OSError as error:
        raise ReviewlabError(f"cannot read {path}: {error.strerror}", "Check the path.") from error


def read_input(path: Path, max_bytes: int) -> bytes:
    """The unpacked contents of a file, which is refused as soon as it is known to be too large."""
    data = io.BytesIO()
    with open_input(path) as stream:
        size = path.stat().st_size
        while max(size, data.tell()) <= max_bytes:
            if not data.write(stream.read(1 << 22)):
                return data.getvalue()
    raise ReviewlabError(f"{path} is larger than the limit of {max_bytes // 1_000_000:,} MB", "Split it.")
