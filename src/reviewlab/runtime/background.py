"""Runs an analyser in a scratch folder while this process does other work."""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path


class BackgroundRun:
    """Write the program's input to `folder`, `start` it, and `wait`. `close` ends it and removes the folder."""

    def __init__(self) -> None:
        self._cleanup = ExitStack()
        self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="reviewlab-"))).resolve()

    def start(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        """Raises `OSError` if the program cannot start."""
        # Files, since a full pipe would stop the program until somebody waits for it.
        self._streams = [self._cleanup.enter_context(tempfile.TemporaryFile()) for _ in range(2)]  # noqa: SIM115
        stdout, stderr = self._streams
        self._child = subprocess.Popen(
            command, cwd=self.folder, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        )
        self._cleanup.enter_context(self._child)
        self._cleanup.callback(self._child.kill)

    def wait(self, seconds: float) -> subprocess.CompletedProcess[bytes]:
        """Raises `subprocess.TimeoutExpired` if the program needs over `seconds` more."""
        code = self._child.wait(seconds)
        for stream in self._streams:
            stream.seek(0)
        return subprocess.CompletedProcess(self._child.args, code, *(stream.read() for stream in self._streams))

    def close(self) -> None:
        self._cleanup.close()
