"""The fork-server. It keeps children ready and hands their sockets over, so no code or value ever passes through it."""

import _socket
import gc
import os
import signal
import struct
from contextlib import suppress

from reviewlab.sandbox.warm.guest.child import CHANNEL, CallRunner
from reviewlab.sandbox.warm.guest.kernel import drop_privileges
from reviewlab.sandbox.warm.guest.landlock import restrict_files
from reviewlab.sandbox.warm.guest.seccomp import SeccompFilter

with suppress(ImportError):  # Windows has none, and the host reads this module's constants
    import resource

HANDSHAKE_BYTES = 256
READY_CHILDREN = 3

# Every module here makes each fork slower, and every other one is slow to import in a child.
_PRELOADED = ("bisect", "datetime", "heapq", "math", "string")


def serve(confined: bool) -> None:
    """Serves on standard input, a socket to reviewlab. Each byte replaces the oldest child, and EOF ends it."""
    for name in _PRELOADED:
        __import__(name)
    null = os.open(os.devnull, os.O_RDWR)  # This takes the number that a child's channel will have.
    control = _socket.socket(fileno=os.dup(0))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    seccomp, landlock_error = (SeccompFilter(), _confine_server()) if confined else (None, "")
    for standard in (0, 1, 2):
        os.dup2(null, standard)
    control.sendall(landlock_error.encode()[:HANDSHAKE_BYTES].ljust(HANDSHAKE_BYTES))
    run = CallRunner()
    run.prepare()
    gc.freeze()
    children: list[int] = []
    try:
        while len(children) < READY_CHILDREN or control.recv(1):
            # The new child comes first, so that it is getting ready while the old one is cleared away.
            used = _kill(children.pop(0)) if len(children) == READY_CHILDREN else None
            pid, channel = _fork(run, seccomp, control)
            children.append(pid)
            status = os.waitstatus_to_exitcode(os.waitpid(used, 0)[1]) if used else 0
            rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", channel.fileno()))
            control.sendmsg([struct.pack("i", status)], [rights])
            channel.close()
    finally:
        for pid in children:
            os.waitpid(_kill(pid), 0)


def _confine_server() -> str:
    """Returns why Landlock is not in force, if it is not. Children inherit it, which costs them nothing."""
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:  # noqa: PTH123
        score.write("1000")
    drop_privileges()
    try:
        restrict_files()
    except OSError as error:
        return str(error.strerror)
    return ""


def _fork(run: CallRunner, seccomp: SeccompFilter | None, control: _socket.socket) -> tuple[int, _socket.socket]:
    ours, theirs = _socket.socketpair()
    if pid := os.fork():
        theirs.close()
        return pid, ours
    try:
        os.dup2(theirs.fileno(), CHANNEL)
        for end in (theirs, ours, control):
            end.close()
        if seccomp:
            seccomp.install()
        else:
            os.setpgid(0, 0)
        run.answer_request()
    finally:
        os._exit(1)


def _kill(pid: int) -> int:
    """Kills a child and its group, since without a sandbox it may have forked."""
    os.kill(pid, signal.SIGKILL)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    return pid
