"""Which findings each of an assistant's sessions has been told, so that the hook does not repeat itself."""

import json
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from reviewlab.core.finding import Finding
from reviewlab.storage.atomic import write_atomically
from reviewlab.storage.folders import cache_folder

FORMAT = 1

_KEPT_SECONDS = 7 * 86_400


def untold(listener: str, paths: Collection[str], findings: Sequence[Finding], most: int) -> list[Finding]:
    """Those of the findings in `paths` that are news, of which the first `most` now count as told.

    One that has gone is forgotten, so it is news again if it comes back.
    """
    # One record a file, since hooks for different files may run at once.
    records = {path: _record(listener, path) for path in {*paths, *(each.path for each in findings)}}
    before = {path: _read(record) for path, record in records.items()}
    new = [each for each in findings if each.fingerprint not in before[each.path]]
    with suppress(OSError):
        for path, record in records.items():
            told = {each.fingerprint for each in findings if each.path == path and each not in new[most:]}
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
