"""Runs a child process under a deadline and an output limit, and kills everything that it started."""

import os
import selectors
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Literal, NamedTuple, Self, TypeVar

StopReason = Literal["exited", "timeout", "output_limit"]

_Reason = TypeVar("_Reason")
_POLL_SECONDS = 0.025
_SECONDS_TO_DIE = 10


class SupervisedProcess:
    """A child process in a session of its own. Leaving its `with` block kills its whole process tree.

    `stdout` and `stderr` grow to `kept_bytes` each, and up to `dropped_bytes` more are read and discarded. With no
    `stdin`, the child's input stays open. With `output_folder`, its output goes through files there and not pipes,
    which is the only way that works on Windows. Raises `OSError` if the child cannot start.
    """

    def __init__(
        self,
        argv: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        kept_bytes: int,
        dropped_bytes: int = 0,
        stdin: bytes | None = None,
        output_folder: Path | None = None,
    ) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        self._kept_bytes, self._droppable = kept_bytes, dropped_bytes
        self._files: list[tuple[int, bytearray]] = []
        with ExitStack() as stack:
            self._pipes = stack.enter_context(selectors.DefaultSelector())
            streams: list[IO[bytes] | int] = [subprocess.PIPE] * 3
            if stdin is not None:
                # A file, since writing to a pipe would block on a child that reads nothing.
                streams[0] = file = stack.enter_context(tempfile.TemporaryFile())
                file.write(stdin)
                file.seek(0)
            if output_folder:
                for number, name, kept in ((1, "stdout", self.stdout), (2, "stderr", self.stderr)):
                    streams[number] = stack.enter_context((output_folder / name).open("wb"))
                    self._files.append((stack.enter_context((output_folder / name).open("rb")).fileno(), kept))
            self._child = subprocess.Popen(
                argv, stdin=streams[0], stdout=streams[1], stderr=streams[2], cwd=cwd, env=env, start_new_session=True
            )
            stack.enter_context(self._child)
            self.pid = self._child.pid
            stack.callback(self._drain)
            try:
                if sys.platform != "win32":
                    stack.enter_context(run_on_exit('kill -s KILL -- "-$1"', str(self.pid)))
            finally:
                stack.callback(kill_process_tree, self.pid)
            for pipe, kept in ((self._child.stdout, self.stdout), (self._child.stderr, self.stderr)):
                if pipe:
                    self._pipes.register(pipe, selectors.EVENT_READ, kept)
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def exit_code(self) -> int:
        """Known once the `with` block has ended."""
        return self._child.returncode

    @property
    def overflowed(self) -> bool:
        return self._droppable < 0

    def wait(self, deadline: float, check: Callable[[], _Reason | None]) -> StopReason | _Reason:
        """Reads output until the child exits, passes a limit, or `check` returns a reason to stop.

        `deadline` is a `time.monotonic()` reading. `check` is called after every read, and many times a second.
        """
        while not self._has_exited():
            if reason := check():
                return reason
            if self.overflowed:
                return "output_limit"
            if time.monotonic() >= deadline:
                return "timeout"
            self._read(_POLL_SECONDS)
        return "exited"

    def _has_exited(self) -> bool:
        """Leaves the child unreaped where it can, so that its id is still its own when its group is killed."""
        if hasattr(os, "waitid"):
            return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
        return self._child.poll() is not None

    def _read(self, timeout: float) -> bool:
        """Reads a chunk from each stream that has one, and returns whether any had."""
        if not self._files:
            for key, _ in (ready := self._pipes.select(timeout)):
                if not self._read_chunk(key.fd, key.data):
                    self._pipes.unregister(key.fd)
            return bool(ready)
        if not (size := sum(self._read_chunk(*file) for file in self._files)):
            time.sleep(timeout)
        return size > 0

    def _read_chunk(self, descriptor: int, kept: bytearray) -> int:
        chunk, room = os.read(descriptor, 1 << 16), self._kept_bytes - len(kept)
        kept += chunk[:room]
        self._droppable -= max(len(chunk) - room, 0)
        return len(chunk)

    def _drain(self) -> None:
        while not self.overflowed and self._read(0):
            pass


@contextmanager
def run_on_exit(script: str, *arguments: str) -> Iterator[None]:
    """Runs a shell script when the block ends or this process dies, even of SIGKILL: either ends the shell's `read`."""
    shell = subprocess.Popen(
        ["/bin/sh", "-c", f"trap '' HUP INT TERM; read -r _; {script}", "reviewlab-cleanup", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
    try:
        yield
    finally:
        shell.communicate(b"\n")


class ProcessInfo(NamedTuple):
    """A row of the system's process table."""

    pid: int
    parent: int
    group: int
    threads: int
    resident_bytes: int
    is_dead: bool


def list_pids() -> set[int]:
    """Every process's id on Linux, where that is quick, and elsewhere none."""
    if sys.platform != "linux":
        return set()
    with os.scandir("/proc") as entries:
        return {int(entry.name) for entry in entries if entry.name.isdigit()}


def list_process_tree(leader: int, among: Iterable[int] | None = None) -> list[ProcessInfo]:
    """Lists the leader's process group and all its descendants. On Linux, `among` spares reading the others."""
    if sys.platform == "linux":
        table = list(filter(None, map(_read_stat, list_pids() if among is None else among)))
    else:
        columns = ["-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss="]
        listing = subprocess.run(["/bin/ps", "-A", *columns], capture_output=True).stdout
        rows = (map(int, line.split()) for line in listing.splitlines())
        table = [ProcessInfo(pid, parent, group, 1, kb * 1024, is_dead=False) for pid, parent, group, kb in rows]
    children = defaultdict(list)
    for process in table:
        if process.group != leader:
            children[process.parent].append(process)
    tree = [process for process in table if process.group == leader]
    for process in tree:
        tree.extend(children.pop(process.pid, ()))
    return tree


def kill_process_tree(leader: int) -> None:
    """Kills the tree and waits until it is gone. The leader must not have been reaped, or its id may be another's."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
        return
    pids = [process.pid for process in list_process_tree(leader)]
    for target in (-leader, *pids):
        # macOS answers "not permitted" for a group that holds only dead processes.
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)
    deadline = time.monotonic() + _SECONDS_TO_DIE
    while any((process := _read_stat(pid)) and not process.is_dead for pid in pids) and time.monotonic() < deadline:
        time.sleep(0.001)


def _read_stat(pid: int) -> ProcessInfo | None:
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:  # noqa: PTH123 (a Path would double the cost)
            fields = file.read(4096).rpartition(b")")[2].split()
        resident = int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
        return ProcessInfo(pid, int(fields[1]), int(fields[2]), int(fields[17]), resident, fields[0] in b"ZX")
    except (OSError, IndexError):
        return None
