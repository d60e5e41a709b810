"""Writing a file so that a crash leaves the old contents or the new, and never a part."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            if flush:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def open_replacement(path: Path, *folders: Path) -> Iterator[BinaryIO]:
    """As `open_atomically`, for a user's existing file: its mode, owner and hard links survive.

    The new contents are made in the first of `folders` that is on the file's disk, or else beside it.
    """
    from tempfile import gettempdir

    status = path.stat()
    usable = (
        folder
        for folder in (*folders, path.parent)
        if os.access(folder, os.W_OK) and folder.stat().st_dev == status.st_dev
    )
    temporary = next(usable, Path(gettempdir())) / f".{path.name[:200]}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if status.st_nlink == 1:
            with suppress(OSError):  # another's file, or a mounted one, can only be overwritten
                if hasattr(os, "chown"):
                    os.chown(temporary, status.st_uid, status.st_gid)
                shutil.copystat(path, temporary)
                os.utime(temporary)  # Build tools and git go by the time.
                temporary.replace(path)
                return
        _overwrite(path, temporary)
    finally:
        temporary.unlink(missing_ok=True)


def _overwrite(path: Path, source: Path) -> None:
    """Copies `source` over `path` in place. The file grows first, so that a full disk leaves the old contents."""
    size = path.stat().st_size
    with source.open("rb") as new:
        new.seek(size)
        try:
            with path.open("ab") as file:
                shutil.copyfileobj(new, file)
        except BaseException:
            os.truncate(path, size)
            raise
        new.seek(0)
        with path.open("r+b") as file:
            shutil.copyfileobj(new, file)
            file.truncate()


def remove_leftovers(path: Path) -> None:
    """Deletes the temporary files of a run that was killed while it wrote `path`."""
    for leftover in path.parent.glob(".*.????????.tmp"):
        if leftover.name.rsplit(".", 2)[0] == f".{path.name}":
            leftover.unlink(missing_ok=True)
