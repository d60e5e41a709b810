"""Measuring a run against its limits on processes, memory and disk."""

import os
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from reviewlab.runtime.process import ProcessInfo, list_pids, list_process_tree
from reviewlab.sandbox.job import Termination
from reviewlab.sandbox.options import MEGABYTE, SandboxOptions

_BLOCK_BYTES = 4096
# Walking the folder may take one part in this many of the run's time.
_WALK_SPACING = 50


class ResourceMonitor:
    """Samples what one run uses, and reports the first limit that it exceeds. Create it before the run starts."""

    def __init__(self, folders: Sequence[Path], options: SandboxOptions) -> None:
        self._folders = folders
        self._options = options
        self._free_at_start = self._free_at_walk = shutil.disk_usage(folders[0]).free
        self._used_at_walk = 0
        self._next_walk = 0.0
        self._older = list_pids()  # reading all of them at each sample would cost most on the busiest machines

    def find_exceeded(self, leader: int, *, final: bool) -> Termination | None:
        pids = list_pids()
        self._older &= pids  # an id can be used again
        tree = list_process_tree(leader, pids - self._older)
        if sum(process.threads for process in tree) > self._options.processes:
            return Termination.PROCESS_LIMIT
        limit, resident = self._options.memory_mb * MEGABYTE, sum(process.resident_bytes for process in tree)
        # The slower PSS, which counts a shared page only once, is read only to confirm.
        if resident > limit and sum(map(_read_proportional_size, tree)) > limit:
            return Termination.MEMORY_LIMIT
        return Termination.DISK_LIMIT if self._is_over_disk(tree, final) else None

    def _is_over_disk(self, tree: list[ProcessInfo], final: bool) -> bool:
        """Walks the folder from time to time. Others change the free space too, so a fall in it only prompts a walk."""
        limit = self._options.disk_mb * MEGABYTE
        free, started = shutil.disk_usage(self._folders[0]).free, time.monotonic()
        if final or started >= self._next_walk or self._used_at_walk + self._free_at_walk - free > limit:
            listed, saw_everything = _measure_folders(self._folders)
            unseen_floor = 0 if saw_everything else self._free_at_start - free
            self._used_at_walk = max(listed + _measure_deleted_files(tree), unseen_floor)
            self._free_at_walk = free
            self._next_walk = started + (time.monotonic() - started) * _WALK_SPACING
        return self._used_at_walk > limit


def _measure_folders(roots: Sequence[Path]) -> tuple[int, bool]:
    """Returns the size, and whether all could be read. An empty file counts as a block, which bounds their number."""
    total, saw_everything, pending = 0, True, list(map(str, roots))
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    total += _measure_entry(entry)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            saw_everything = False
    return total, saw_everything


def _measure_entry(entry: os.DirEntry[str]) -> int:
    try:
        status = entry.stat(follow_symlinks=False)
    except FileNotFoundError:
        return 0
    return max(status.st_blocks * 512, status.st_size, _BLOCK_BYTES)


def _measure_deleted_files(tree: list[ProcessInfo]) -> int:
    """Space held by files that no folder lists any more."""
    sizes = {}
    for process in tree:
        with suppress(OSError), os.scandir(f"/proc/{process.pid}/fd") as descriptors:
            for descriptor in descriptors:
                with suppress(OSError):
                    if (status := descriptor.stat()).st_nlink == 0:
                        sizes[status.st_dev, status.st_ino] = status.st_blocks * 512
    return sum(sizes.values())


def _read_proportional_size(process: ProcessInfo) -> int:
    with suppress(OSError):
        if share := re.search(rb"^Pss:\s+(\d+)", Path(f"/proc/{process.pid}/smaps_rollup").read_bytes(), re.M):
            return int(share[1]) * 1024
    return process.resident_bytes
