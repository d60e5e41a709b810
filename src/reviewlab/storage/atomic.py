"""Writing a file so that a crash leaves the old contents or the new, and never a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def write_atomically(path: Path, data: bytes, mode: int = 0o666, *, flush: bool = True) -> None:
    with open_atomically(path, mode, flush=flush) as file:
        file.write(data)


@contextmanager
def open_atomically(path: Path, mode: int = 0o666, *, flush: bool = True) -> Iterator[BinaryIO]:
    """A file to stream into, which takes the place of `path` only if the block ends well.

    `mode` is narrowed by the umask, as for any new file. Without `flush`, a power cut may leave the file empty.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(aside, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            if flush:
                file.flush()
                os.fsync(file.fileno())
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def remove_leftovers(path: Path) -> None:
    """Of a run that was killed while it wrote this file."""
    for leftover in path.parent.glob(".*.????????.tmp"):
        if leftover.name.rsplit(".", 2)[0] == f".{path.name}":
            leftover.unlink(missing_ok=True)
