"""The result files on this machine, by id, and what has been worked out from each."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Generic, TypeVar

from reviewlab.core.text import encode_path, printable

_MAX_FOLDERS = 2000
_ID_LENGTH = 16

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class StoredResult:
    """A result file. `file` is its path within the results folder."""

    id: str
    file: str
    modified: datetime


def list_results(root: Path, suffixes: tuple[str, ...]) -> dict[StoredResult, Path]:
    """Lists result files, the newest first. A client names one by an id, and never by a path."""
    found = {}
    for parent, folders, names in islice(os.walk(root), _MAX_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in names if name.endswith(suffixes)):
            if path.is_file():
                file = path.relative_to(root).as_posix()
                digest = sha256(encode_path(file)).hexdigest()[:_ID_LENGTH]
                found[StoredResult(digest, printable(file), datetime.fromtimestamp(path.stat().st_mtime, UTC))] = path
    return dict(sorted(found.items(), key=lambda entry: entry[0].modified, reverse=True))


class FileCache(Generic[_Value]):
    """Keeps what `compute` makes of some files until one changes. Requests that ask at once share the work.

    The least recently used values go when their `weigh` passes `room` in all.
    """

    def __init__(self, compute: Callable[..., _Value], room: int, weigh: Callable[[_Value], int] = lambda _: 1) -> None:
        self._compute, self._room, self._weigh = compute, room, weigh
        self._values: dict[tuple[Path, ...], tuple[object, _Value]] = {}
        self._computing: dict[tuple[Path, ...], Lock] = {}
        self._lock = Lock()

    def get(self, *paths: Path) -> _Value:
        with self._computing.setdefault(paths, Lock()):
            stamp = [(stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, paths)]
            known = self._values.get(paths)
            value = known[1] if known and known[0] == stamp else self._compute(*paths)
            with self._lock:
                self._values.pop(paths, None)
                while self._values and sum(self._weigh(kept) for _, kept in self._values.values()) >= self._room:
                    del self._values[next(iter(self._values))]
                self._values[paths] = stamp, value
            return value
