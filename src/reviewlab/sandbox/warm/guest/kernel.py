"""The Linux calls that Python does not wrap."""

import ctypes
import os
from collections.abc import Callable
from functools import cache, partial

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38

_CAPABILITY_VERSION = 0x20080522


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def prepare_call(function: str, *arguments: int | bytes) -> Callable[[], int]:
    """A call to make later, which gives -1 if it fails. Numbers go as longs: `prctl` and `syscall` are variadic."""
    passed = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    return partial(getattr(_libc(), function), *passed)


def call(function: str, *arguments: int | bytes) -> int:
    if (result := prepare_call(function, *arguments)()) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(result)


def drop_privileges() -> None:
    """Drops all capabilities. In a container the server may be root, who could otherwise raise a limit again."""
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("prctl", PR_SET_DUMPABLE, 0, 0, 0, 0)
    call("capset", bytes((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)), bytes(24))
