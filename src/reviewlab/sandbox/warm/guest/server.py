"""The fork-server. It keeps one child ready and hands its socket over, so no code or value ever passes through it."""

import _socket
import gc
import os
import resource
import signal
import struct
from contextlib import suppress
from typing import NoReturn

from reviewlab.sandbox.warm.guest.child import CHANNEL, Run
from reviewlab.sandbox.warm.guest.kernel import PR_SET_PDEATHSIG, give_up_privileges, prctl
from reviewlab.sandbox.warm.guest.landlock import restrict_files
from reviewlab.sandbox.warm.guest.seccomp import Filter

GREETING_BYTES = 256

# Every module here makes each fork slower, and every other one is slow to import in a child.
_PRELOADED = ("bisect", "datetime", "heapq", "math", "string")


def serve(confined: bool) -> None:
    """Standard input is a socket to reviewlab. Each byte on it asks for a new child, and its end ends the server."""
    for name in _PRELOADED:
        __import__(name)
    null = os.open(os.devnull, os.O_RDWR)  # This takes the number that a child's channel will have.
    control = _socket.socket(fileno=os.dup(0))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    seccomp, without_landlock = (Filter(), _confine_server()) if confined else (None, "")
    for standard in (0, 1, 2):
        os.dup2(null, standard)
    control.sendall(without_landlock.encode()[:GREETING_BYTES].ljust(GREETING_BYTES))
    run = Run()
    run.prepare()
    gc.freeze()
    status = 0
    while True:
        ours, theirs = _socket.socketpair()
        if not (pid := os.fork()):
            _become_child(run, seccomp, theirs, (ours, control))
        try:
            rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", ours.fileno()))
            control.sendmsg([struct.pack("i", status)], [rights])
            ours.close()
            theirs.close()
            if not control.recv(1):
                return
        finally:
            status = _end(pid)


def _confine_server() -> str:
    """Returns why Landlock is not in force, if it is not. Children inherit it, which costs them nothing."""
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:  # noqa: PTH123
        score.write("1000")
    give_up_privileges()
    try:
        restrict_files()
    except OSError as error:
        return str(error.strerror)
    return ""


def _become_child(
    run: Run, seccomp: Filter | None, channel: _socket.socket, others: tuple[_socket.socket, ...]
) -> NoReturn:
    try:
        os.dup2(channel.fileno(), CHANNEL)
        for each in (channel, *others):
            each.close()
        if seccomp:
            prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
            seccomp.install()
        else:
            os.setpgid(0, 0)
        run.answer_request()
    finally:
        os._exit(1)


def _end(pid: int) -> int:
    """Without a sandbox a child may have forked, so its group goes too."""
    os.kill(pid, signal.SIGKILL)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
