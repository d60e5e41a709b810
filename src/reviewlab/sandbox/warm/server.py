"""The host's side of a fork-server."""

import marshal
import os
import signal
import socket
import struct
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files

from reviewlab.runtime.process import kill_process_tree
from reviewlab.sandbox.options import MEGABYTE
from reviewlab.sandbox.warm import guest
from reviewlab.sandbox.warm.calls import CallLimits, CallOutcome, CallRequest, CallResult, read_call
from reviewlab.sandbox.warm.guest.server import HANDSHAKE_BYTES, READY_CHILDREN

_GUEST_MODULES = ("kernel", "landlock", "seccomp", "child", "server")  # each after those that it imports
# The guest arrives over the socket, so no folder of reviewlab's need be visible from inside.
_BOOTSTRAP = """# reviewlab's fork-server
import marshal, sys
modules, confined = marshal.load(sys.stdin.buffer)
for name, code in modules:
    module = sys.modules[name] = type(sys)(name)
    exec(code, vars(module))
module.serve(confined)
"""
_SOCKET_TIMEOUT = 30
_EXIT_TIMEOUT = 2
_PROBE = CallRequest("def probe(): return 1", "probe", [[]], CallLimits(cpu_seconds=3))


class ServerLost(Exception):
    """The fork-server died, or stopped answering."""


class ForkServer:
    """A warm interpreter that forks a confined child for each run, one run at a time."""

    def __init__(self, interpreter: Sequence[str], env: Mapping[str, str], *, confined: bool) -> None:
        self._control, theirs = socket.socketpair()
        self._control.settimeout(_SOCKET_TIMEOUT)
        self._ready: list[socket.socket] = []
        with theirs:
            self._process = subprocess.Popen(
                [*interpreter, "-c", _BOOTSTRAP],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=env,
                cwd="/",
                start_new_session=True,
            )
        assert self._process.stderr
        with self._process.stderr as stderr:
            try:
                self.landlock_error = self._handshake(confined)
            except BaseException as error:
                self.close()
                if not isinstance(error, OSError | ServerLost):
                    raise
                last_line = stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise ServerLost(last_line or str(error)) from error

    @property
    def pid(self) -> int:
        return self._process.pid

    def run(self, request: CallRequest) -> list[CallResult]:
        """A result for each call, up to one that ends the run."""
        try:
            if not self._ready:
                self._await_child()
            with self._ready.pop(0) as channel:
                calls, is_complete = _exchange(channel, request)
            self._control.sendall(b".")
            if is_complete:
                return calls
            # How this child ended is told with the one that replaces it, which is the last to arrive.
            statuses = [self._await_child() for _ in range(READY_CHILDREN - len(self._ready))]
            return [*calls, _read_exit_status(statuses[-1])]
        except OSError as error:
            raise ServerLost(str(error)) from error

    def close(self) -> None:
        """Closes the socket, at which the server ends its children and exits. Kills it only if it does not."""
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self.disown()
        try:
            self._process.wait(_EXIT_TIMEOUT)
        except subprocess.TimeoutExpired:
            kill_process_tree(self._process.pid)
            self._process.wait()

    def disown(self) -> None:
        """Closes this process's copies of the sockets."""
        for end in (self._control, *self._ready):
            end.close()

    def _handshake(self, confined: bool) -> str:
        self._control.sendall(marshal.dumps((_compile_guest(), confined)))
        handshake = self._control.recv(HANDSHAKE_BYTES, socket.MSG_WAITALL)
        if self.run(_PROBE)[0].value != 1:
            raise ServerLost("its children cannot run, as where the kernel lacks seccomp")
        return handshake.decode(errors="replace").strip()

    def _await_child(self) -> int:
        """Receives a new child, and returns the exit status of the one that it replaces."""
        status, descriptors, _, _ = socket.recv_fds(self._control, 4, 1)
        if not descriptors:
            raise ServerLost("it ended")
        os.set_inheritable(descriptors[0], False)
        self._ready.append(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptors[0]))
        return int(struct.unpack("i", status)[0])


@cache
def _compile_guest() -> list[tuple[str, object]]:
    sources = {name: (files(guest) / f"{name}.py").read_bytes() for name in _GUEST_MODULES}
    return [(f"{guest.__name__}.{name}", compile(text, f"<{name}>", "exec")) for name, text in sources.items()]


def _exchange(channel: socket.socket, request: CallRequest) -> tuple[list[CallResult], bool]:
    """The calls, and False if the child went before it had reported them all."""
    calls: list[CallResult] = []
    pending, room = bytearray(), request.limits.result_mb * MEGABYTE
    deadline = time.monotonic() + request.limits.wall_seconds
    channel.settimeout(request.limits.wall_seconds)
    channel.sendall(request.encode())  # No code has run yet, so a failure here is the server's.
    try:
        while chunk := channel.recv(1 << 16):
            if (room := room - len(chunk)) < 0:
                return [*calls, CallResult(CallOutcome.TOO_LARGE)], True
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                calls.append(read_call(pending + end))
                pending.clear()
                if len(calls) >= len(request.calls) or calls[-1].outcome.ends_run:
                    return calls, True
            pending += rest
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            channel.settimeout(left)
    except TimeoutError:
        return [*calls, CallResult(CallOutcome.OUT_OF_TIME)], True
    except ConnectionError:
        pass
    return calls, False


def _read_exit_status(status: int) -> CallResult:
    if status >= 0:
        return CallResult(CallOutcome.EXITED)
    if -status in (signal.SIGKILL, signal.SIGXCPU, signal.SIGPROF):
        return CallResult(CallOutcome.OUT_OF_TIME)
    return CallResult(CallOutcome.CRASHED, error=signal.strsignal(-status) or "")
