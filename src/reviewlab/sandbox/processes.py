"""Finding, weighing and ending the processes that a command started."""

import os
import re
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_SECONDS_TO_DIE = 10


class Process(NamedTuple):
    pid: int
    parent: int
    group: int
    threads: int
    resident_bytes: int
    is_dead: bool


def family_of(leader: int) -> list[Process]:
    """The leader's process group, and every descendant of it."""
    everyone = list(_from_proc() if sys.platform == "linux" else _from_ps())
    children = defaultdict(list)
    for process in everyone:
        if process.group != leader:
            children[process.parent].append(process)
    family = [process for process in everyone if process.group == leader]
    for process in family:
        family.extend(children.pop(process.pid, ()))
    return family


def uses_more_memory(family: list[Process], limit: int) -> bool:
    """Resident sizes count shared pages once for each fork, so the slower exact figure confirms an excess."""
    return sum(each.resident_bytes for each in family) > limit and sum(map(_fair_share, family)) > limit


def deleted_open_bytes(family: Iterable[Process]) -> int:
    """Space held by files that no folder lists any more."""
    sizes = {}
    for process in family:
        with suppress(OSError), os.scandir(f"/proc/{process.pid}/fd") as descriptors:
            for descriptor in descriptors:
                with suppress(OSError):
                    if (status := descriptor.stat()).st_nlink == 0:
                        sizes[status.st_dev, status.st_ino] = status.st_blocks * 512
    return sum(sizes.values())


def kill_family(leader: int) -> None:
    """Returns once they are gone. The leader must not have been reaped, or its id could be another's by now."""
    pids = [process.pid for process in family_of(leader)]
    for target in (-leader, *pids):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)
    deadline = time.monotonic() + _SECONDS_TO_DIE
    while any((process := _read_stat(pid)) and not process.is_dead for pid in pids) and time.monotonic() < deadline:
        time.sleep(0.001)


def _from_proc() -> Iterator[Process]:
    with os.scandir("/proc") as entries:
        yield from filter(None, (_read_stat(int(entry.name)) for entry in entries if entry.name.isdigit()))


def _read_stat(pid: int) -> Process | None:
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:  # noqa: PTH123 (a Path would double the cost)
            fields = file.read(4096).rpartition(b")")[2].split()
        resident = int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
        return Process(pid, int(fields[1]), int(fields[2]), int(fields[17]), resident, fields[0] in b"ZX")
    except (OSError, IndexError):
        return None


def _from_ps() -> Iterator[Process]:
    columns = ["-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss="]
    for line in subprocess.run(["/bin/ps", "-A", *columns], capture_output=True).stdout.splitlines():
        pid, parent, group, kilobytes = map(int, line.split())
        yield Process(pid, parent, group, 1, kilobytes * 1024, is_dead=False)


def _fair_share(process: Process) -> int:
    with suppress(OSError):
        if share := re.search(rb"^Pss:\s+(\d+)", Path(f"/proc/{process.pid}/smaps_rollup").read_bytes(), re.M):
            return int(share[1]) * 1024
    return process.resident_bytes
