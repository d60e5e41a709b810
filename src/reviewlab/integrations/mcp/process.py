"""Runs a tool's command under a deadline, and ends all that it started."""

import os
import selectors
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from reviewlab.core.errors import ReviewlabError
from reviewlab.integrations.mcp.tool import Stop
from reviewlab.sandbox.cleanup import afterwards
from reviewlab.sandbox.processes import kill_family

Ending = Literal["exited", "timeout", "output_limit", "cancelled"]

# Output past the cap is dropped and the command goes on, since it may be halfway through a change. A runaway does not.
MAX_DROPPED_BYTES = 64 * 2**20
_POLL_SECONDS = 0.02


def run_bounded(
    words: Sequence[str],
    stdin: bytes,
    *,
    folder: Path,
    variables: Mapping[str, str],
    seconds: float,
    kept_bytes: int,
    stop: Stop,
) -> tuple[Ending, int | None, bytes, bytes]:
    """How it ended, its exit code, and the first `kept_bytes` of its stdout and of its stderr."""
    deadline = time.monotonic() + seconds
    with (
        _start(words, stdin, folder, variables) as process,
        afterwards('kill -s KILL -- "-$1"', str(process.pid)),
        selectors.DefaultSelector() as selector,
    ):
        try:
            output = _Output(process, selector, kept_bytes)
            ending = _watch(process, output, deadline, stop)
        finally:
            kill_family(process.pid)
        while output.dropped <= MAX_DROPPED_BYTES and output.read(0):
            pass
    return ending, process.returncode if ending == "exited" else None, bytes(output.stdout), bytes(output.stderr)


def _start(words: Sequence[str], stdin: bytes, folder: Path, variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        raise ReviewlabError("commands cannot be run as tools on Windows", "Use WSL.")
    # A file and not a pipe, on which a command that reads nothing would block us.
    with tempfile.TemporaryFile() as file:
        file.write(stdin)
        file.seek(0)
        try:
            pipe = subprocess.PIPE
            return subprocess.Popen(
                words, stdin=file, stdout=pipe, stderr=pipe, cwd=folder, env=variables, start_new_session=True
            )
        except OSError as error:
            raise ReviewlabError(f"{words[0]} cannot start: {error.strerror}", "Check the tool's command.") from error


class _Output:
    def __init__(self, process: subprocess.Popen[bytes], selector: selectors.BaseSelector, kept_bytes: int) -> None:
        self.stdout, self.stderr, self.dropped = bytearray(), bytearray(), 0
        self._selector, self._kept_bytes = selector, kept_bytes
        for pipe, kept in ((process.stdout, self.stdout), (process.stderr, self.stderr)):
            assert pipe
            selector.register(pipe, selectors.EVENT_READ, kept)

    def read(self, timeout: float) -> bool:
        ready = self._selector.select(timeout)
        for key, _ in ready:
            chunk, room = os.read(key.fd, 1 << 16), self._kept_bytes - len(key.data)
            key.data.extend(chunk[:room])
            self.dropped += max(len(chunk) - room, 0)
            if not chunk:
                self._selector.unregister(key.fileobj)
        return bool(ready)


def _watch(process: subprocess.Popen[bytes], output: _Output, deadline: float, stop: Stop) -> Ending:
    while not _has_exited(process):
        if stop.is_asked:
            return "cancelled"
        if time.monotonic() >= deadline:
            return "timeout"
        if output.dropped > MAX_DROPPED_BYTES:
            return "output_limit"
        output.read(_POLL_SECONDS)
    return "exited"


def _has_exited(process: subprocess.Popen[bytes]) -> bool:
    """Where it can, it leaves the process unreaped, so that its id is still its own when its group is killed."""
    if hasattr(os, "waitid"):
        return os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
    return process.poll() is not None
