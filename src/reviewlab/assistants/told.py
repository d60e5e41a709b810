"""What each of an assistant's sessions has been told, so that the hook does not repeat itself."""

import json
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from reviewlab.storage.atomic import write_atomically
from reviewlab.storage.folders import cache_folder

FORMAT = 1

_KEPT_SECONDS = 7 * 86_400


class Notice(NamedTuple):
    """Something to tell an assistant about a file: a finding, or a reason why the edit cannot be approved."""

    path: str
    fingerprint: str
    text: str


def untold(listener: str, paths: Collection[str], notices: Sequence[Notice], most: int) -> list[Notice]:
    """Those of the notices about `paths` that are news, of which the first `most` now count as told.

    One that has gone is forgotten, so it is news again if it comes back.
    """
    # One record a file, since hooks for different files may run at once.
    records = {path: _record(listener, path) for path in {*paths, *(notice.path for notice in notices)}}
    before = {path: _read(record) for path, record in records.items()}
    new = [notice for notice in notices if notice.fingerprint not in before[notice.path]]
    waiting = set(new[most:])
    with suppress(OSError):
        for path, record in records.items():
            told = {notice.fingerprint for notice in notices if notice.path == path and notice not in waiting}
            if told != before[path]:
                write_atomically(record, json.dumps({"format": FORMAT, "told": sorted(told)}).encode(), mode=0o600)
        if new:
            _forget_old_sessions()
    return new


def _record(listener: str, path: str) -> Path:
    return cache_folder() / "told" / sha256(f"{listener}\0{path}".encode(errors="replace")).hexdigest()[:32]


def _read(record: Path) -> set[str]:
    try:
        stored = json.loads(record.read_bytes())
        return set(stored["told"]) if stored["format"] == FORMAT else set()
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _forget_old_sessions() -> None:
    for record in (cache_folder() / "told").iterdir():
        if record.stat().st_mtime < time.time() - _KEPT_SECONDS:
            record.unlink()
