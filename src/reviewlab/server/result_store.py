"""Stored results, found by looking through a folder. A caller names one by an id, and never by a path."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from hashlib import sha256
from itertools import islice
from pathlib import Path

from pydantic import BaseModel

from reviewlab.core.text import encode_path, printable
from reviewlab.server.problems import ApiError

_MOST_FOLDERS = 2000
_ID_LENGTH = 16


class StoredResult(BaseModel):
    """`file` is its place within the folder of results."""

    id: str
    file: str
    modified: datetime


class ResultStore:
    """The files under `folder` whose names end in one of `endings`."""

    def __init__(self, folder: Path, endings: tuple[str, ...], noun: str) -> None:
        self._folder, self._endings, self._noun = folder, endings, noun

    def listed(self) -> list[tuple[StoredResult, Path]]:
        """The newest first."""
        return sorted(self._found(), key=lambda each: each[0].modified, reverse=True)

    def path_of(self, wanted: str) -> Path:
        for stored, path in self._found():
            if stored.id == wanted:
                return path
        raise ApiError(404, f"there is no {self._noun} '{wanted}'", "It may have been moved. List them again.")

    def _found(self) -> Iterator[tuple[StoredResult, Path]]:
        for parent, folders, names in islice(os.walk(self._folder), _MOST_FOLDERS):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for path in (Path(parent, name) for name in names if name.endswith(self._endings)):
                if path.is_file():
                    file = path.relative_to(self._folder).as_posix()
                    digest = sha256(encode_path(file)).hexdigest()[:_ID_LENGTH]
                    modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)
                    yield StoredResult(id=digest, file=printable(file), modified=modified), path
