"""A seccomp filter that lets a process compute, import and answer. Any other system call fails with EACCES."""

import ctypes
import errno
import os
import signal
import struct
import sys

from reviewlab.sandbox.warm.guest.kernel import PR_SET_PDEATHSIG, PR_SET_SECCOMP, prepare_call

# Each machine's column in the table of numbers, and the kernel's name for its calling convention.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
NUMBERS: dict[str, tuple[int, int | None]] = {
    "read": (0, 63), "write": (1, 64), "readv": (19, 65), "writev": (20, 66), "pread64": (17, 67), "lseek": (8, 62),
    "open": (2, None), "openat": (257, 56), "close": (3, 57), "fcntl": (72, 25), "getdents64": (217, 61),
    "stat": (4, None), "lstat": (6, None), "fstat": (5, 80), "newfstatat": (262, 79), "statx": (332, 291),
    "mmap": (9, 222), "munmap": (11, 215), "mremap": (25, 216), "mprotect": (10, 226), "brk": (12, 214),
    "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139), "setitimer": (38, 103),
    "clock_gettime": (228, 113), "clock_getres": (229, 114), "gettimeofday": (96, 169), "nanosleep": (35, 101),
    "clock_nanosleep": (230, 115), "restart_syscall": (219, 128), "futex": (202, 98), "getrandom": (318, 278),
    "getpid": (39, 172), "gettid": (186, 178), "getcwd": (79, 17), "uname": (63, 160), "prlimit64": (302, 261),
    "exit": (60, 93), "exit_group": (231, 94),
}  # fmt: skip
# Before its third version, Landlock let a file opened for reading be truncated.
_CHANGING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# The argument, and the bits that it must not have. fcntl keeps commands 0 to 3: no lock, lease or signal.
_FORBIDDEN_BITS = {"open": (1, _CHANGING), "openat": (2, _CHANGING), "fcntl": (1, ~3), "prlimit64": (0, ~0)}

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER_AT, _MACHINE_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_REFUSE = (_RETURN, 0, 0, 0x00050000 | errno.EACCES)
_FILTER_MODE = 2


class SeccompFilter:
    """The compiled filter. It is built once in the server, and installed in each child."""

    def __init__(self) -> None:
        if (machine := os.uname().machine) not in _MACHINES or sys.maxsize < 1 << 32:
            raise OSError(errno.ENOSYS, f"there is no filter for this Python on {machine}")
        steps = _assemble(*_MACHINES[machine])
        self._steps = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        header = struct.pack("HP", len(steps), ctypes.addressof(self._steps))
        self._die_with_server = prepare_call("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        self._install = prepare_call("prctl", PR_SET_SECCOMP, _FILTER_MODE, header, 0, 0)

    def install(self) -> None:
        """Installs the filter, which also keeps the child from clearing its parent-death signal."""
        if self._die_with_server() or self._install():
            raise OSError(ctypes.get_errno(), "the kernel refused the filter")


def _assemble(column: int, convention: int) -> list[tuple[int, int, int, int]]:
    """Assembles the BPF program. An instruction is an opcode, the jumps if true and if false, and an operand."""
    numbers = {name: number for name, row in NUMBERS.items() if (number := row[column]) is not None}
    steps = [(_LOAD, 0, 0, _MACHINE_AT), (_IF_EQUAL, 1, 0, convention), _REFUSE, (_LOAD, 0, 0, _NUMBER_AT)]
    for name, (argument, bits) in _FORBIDDEN_BITS.items():
        if name in numbers:
            steps += [(_IF_EQUAL, 0, 4, numbers.pop(name)), (_LOAD, 0, 0, _ARGUMENTS_AT + 8 * argument)]
            steps += [(_IF_ANY_BIT, 0, 1, bits & 0xFFFFFFFF), _REFUSE, _ALLOW]
    steps += [(_IF_EQUAL, len(numbers) - at, 0, number) for at, number in enumerate(numbers.values())]
    return [*steps, _REFUSE, _ALLOW]
