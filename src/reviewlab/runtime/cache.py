"""Small JSON values in the cache folder. It is only a cache: whatever goes wrong reads as a miss."""

import json
import os
from contextlib import suppress
from pathlib import Path

from reviewlab.runtime.atomic import write_atomically
from reviewlab.runtime.folders import cache_folder

_FORMAT = 1
# Each shard is trimmed alone, so that a write lists a few files and not the whole cache.
_SHARDS = 64
_DISK_BLOCK = 4096


def digest(*parts: object) -> str:
    import hashlib

    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class DiskCache:
    """An LRU cache of JSON values, keyed by `digest`. Each is one file, readable by its owner alone."""

    def __init__(self, name: str, max_bytes: int) -> None:
        self._folder = cache_folder() / name
        self._shard_bytes = max_bytes // _SHARDS

    def get(self, key: str) -> object:
        path = self._path(key)
        try:
            entry = json.loads(path.read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        with suppress(OSError):
            os.utime(path)
        return entry.get("value") if isinstance(entry, dict) and entry.get("format") == _FORMAT else None

    def put(self, key: str, value: object) -> None:
        path = self._path(key)
        data = json.dumps({"format": _FORMAT, "value": value}).encode()
        if len(data) > self._shard_bytes:
            return
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            write_atomically(path, data, mode=0o600)
            self._trim(path.parent)

    def _path(self, key: str) -> Path:
        return self._folder / f"{int(key[:2], 16) % _SHARDS:02}" / key

    def _trim(self, shard: Path) -> None:
        files = []
        for path in shard.iterdir():
            with suppress(FileNotFoundError):
                details = path.stat()
                files.append((details.st_mtime_ns, max(details.st_size, _DISK_BLOCK), path))
        kept = 0
        for _, size, path in sorted(files, reverse=True):
            kept += size
            if kept > self._shard_bytes:
                path.unlink(missing_ok=True)
