"""Measuring a run against its limits on processes, memory and disk."""

import os
import shutil
import time
from pathlib import Path

from reviewlab.sandbox.options import MEGABYTE, SandboxOptions
from reviewlab.sandbox.processes import Process, deleted_open_bytes, family_of, uses_more_memory
from reviewlab.sandbox.result import Termination

_BLOCK_BYTES = 4096
# Walking the folder may take one part in this many of the run's time.
_WALK_SPACING = 50


class Meter:
    def __init__(self, folder: Path, options: SandboxOptions) -> None:
        self._folder = folder
        self._options = options
        self._free_at_start = self._free_at_walk = shutil.disk_usage(folder).free
        self._used_at_walk = 0
        self._next_walk = 0.0

    def exceeded(self, leader: int, *, final: bool) -> Termination | None:
        family = family_of(leader)
        if sum(process.threads for process in family) > self._options.processes:
            return Termination.PROCESS_LIMIT
        if uses_more_memory(family, self._options.memory_mb * MEGABYTE):
            return Termination.MEMORY_LIMIT
        return Termination.DISK_LIMIT if self._is_over_disk(family, final) else None

    def _is_over_disk(self, family: list[Process], final: bool) -> bool:
        """Free space is cheap to read but others change it too, so it only brings the next walk forward."""
        limit = self._options.disk_mb * MEGABYTE
        free, started = shutil.disk_usage(self._folder).free, time.monotonic()
        if final or started >= self._next_walk or self._used_at_walk + self._free_at_walk - free > limit:
            listed, saw_everything = _listed_bytes(self._folder)
            unseen_floor = 0 if saw_everything else self._free_at_start - free
            self._used_at_walk = max(listed + deleted_open_bytes(family), unseen_floor)
            self._free_at_walk = free
            self._next_walk = started + (time.monotonic() - started) * _WALK_SPACING
        return self._used_at_walk > limit


def _listed_bytes(root: Path) -> tuple[int, bool]:
    """Empty files count as a block each, which also bounds their number."""
    total, saw_everything, pending = 0, True, [str(root)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    total += _size_of(entry)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            saw_everything = False
    return total, saw_everything


def _size_of(entry: os.DirEntry[str]) -> int:
    try:
        status = entry.stat(follow_symlinks=False)
    except FileNotFoundError:
        return 0
    return max(status.st_blocks * 512, status.st_size, _BLOCK_BYTES)
