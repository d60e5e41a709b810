"""Starting a command, watching it, and ending all that it started."""

import os
import re
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox.cleanup import afterwards
from reviewlab.sandbox.job import SandboxJob
from reviewlab.sandbox.limits import Meter
from reviewlab.sandbox.options import MEGABYTE
from reviewlab.sandbox.processes import kill_family
from reviewlab.sandbox.result import RunResult, Termination

_SECONDS_BETWEEN_CHECKS = 0.05
_STARTED = b"reviewlab: started\n"
_EXITED = re.compile(rb"reviewlab: exit (\d+)\n")


def wrapped(job: SandboxJob, *, before: str = "", after: str = "") -> list[str]:
    """The command under a shell that reports on stderr and then waits, so that what it left can still be measured."""
    largest_file_blocks = (job.options.disk_mb + 1) * MEGABYTE // 512
    steps = [
        f"ulimit -c 0; ulimit -f {largest_file_blocks}",
        "{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null",
        before,
        "echo 'reviewlab: started' >&2",
        '(exec "$@") </dev/null 2>&1; code=$?',
        after,
        'echo "reviewlab: exit $code" >&2; read -r _',
    ]
    return ["/bin/sh", "-c", "\n".join(steps), "sh", *job.argv]


def supervise(job: SandboxJob, launcher: Sequence[str], env: Mapping[str, str]) -> RunResult:
    """Runs `launcher`, a command line that ends in `wrapped(job)`."""
    meter, started, pipe = Meter(job.scratch.path, job.options), time.monotonic(), subprocess.PIPE
    cwd = job.scratch.project.path
    with (
        subprocess.Popen(launcher, stdin=pipe, stdout=pipe, stderr=pipe, env=env, cwd=cwd, start_new_session=True) as p,
        afterwards('kill -s KILL -- "-$1"', str(p.pid)),
        selectors.DefaultSelector() as selector,
    ):
        try:
            streams = _Streams(p, selector, job.options.output_mb * MEGABYTE)
            ending = _watch(p.pid, streams, meter, started + job.options.timeout_seconds)
        finally:
            kill_family(p.pid)
        streams.drain()
    return _result(ending, streams, time.monotonic() - started)


class _Streams:
    """The command's output, and the reports of the shell and the launcher around it."""

    def __init__(self, process: subprocess.Popen[bytes], selector: selectors.BaseSelector, limit: int) -> None:
        assert process.stdout and process.stderr
        self.output, self.reports, self.limit = bytearray(), bytearray(), limit
        self._selector, self._report_pipe = selector, process.stderr
        selector.register(process.stdout, selectors.EVENT_READ, self.output)
        selector.register(process.stderr, selectors.EVENT_READ, self.reports)

    def read(self, timeout: float) -> bool:
        ready = self._selector.select(timeout)
        for key, _ in ready:
            if chunk := os.read(key.fd, 1 << 16):
                key.data.extend(chunk)
            else:
                self._selector.unregister(key.fileobj)
        return bool(ready)

    def drain(self) -> None:
        while not self.overflowed and self.read(0):
            pass

    @property
    def overflowed(self) -> bool:
        return len(self.output) > self.limit or len(self.reports) > MEGABYTE

    @property
    def finished(self) -> bool:
        with suppress(KeyError):
            self._selector.get_key(self._report_pipe)
            return _EXITED.search(self.reports) is not None
        return True


def _watch(leader: int, streams: _Streams, meter: Meter, deadline: float) -> Termination:
    next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS
    while not streams.finished:
        if streams.overflowed:
            return Termination.OUTPUT_LIMIT
        if (now := time.monotonic()) >= deadline:
            return Termination.TIMEOUT
        if now >= next_check:
            if ending := meter.exceeded(leader, final=False):
                return ending
            next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS
        streams.read(max(0, next_check - time.monotonic()))
    return meter.exceeded(leader, final=True) or Termination.EXITED


def _result(ending: Termination, streams: _Streams, seconds: float) -> RunResult:
    if ending is Termination.EXITED and _STARTED not in streams.reports:
        cause = streams.reports.decode(errors="replace").strip().rstrip(".") or "no reason given"
        raise ReviewlabError(f"the sandbox did not start: {cause[-500:]}", "`reviewlab doctor` checks the setup.")
    # With no report, the shell itself was killed.
    code = int(exited[1][:3]) if (exited := _EXITED.search(streams.reports)) else 128 + signal.SIGKILL
    if ending is Termination.EXITED and streams.overflowed:
        ending = Termination.OUTPUT_LIMIT
    elif ending is Termination.EXITED and code == 128 + signal.SIGXFSZ:
        ending = Termination.DISK_LIMIT
    output = streams.output[: streams.limit].decode(errors="replace")
    return RunResult(ending, code if ending is Termination.EXITED else None, output, seconds)
