"""Landlock: nothing can be written, and only the standard library and shared libraries can be read."""

import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress

from reviewlab.sandbox.warm.guest.kernel import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_READ_FILE, _READ_FOLDER = 1 << 2, 1 << 3
# How many rights over files each version knows. Signals and the network are left to seccomp.
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16}
_INSTALLED_PACKAGES = ("site-packages", "dist-packages")


def restrict_files() -> None:
    """Binds this process and all that it forks. Raises OSError where the kernel lacks Landlock."""
    version = min(call("syscall", _CREATE_RULESET, 0, 0, _ASK_VERSION), max(_RIGHTS_BY_VERSION))
    handled = struct.pack("Q", (1 << _RIGHTS_BY_VERSION[version]) - 1)
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for path, right in _list_readable():
        with suppress(FileNotFoundError, PermissionError):
            target = os.open(path, os.O_PATH)
            call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", right, target), 0)
            os.close(target)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _list_readable() -> Iterator[tuple[str, int]]:
    """Lists the readable paths one by one, since a rule for their folder would also cover site-packages."""
    yield "/etc/ld.so.cache", _READ_FILE
    for folder in filter(os.path.isdir, sys.path):
        yield folder, _READ_FOLDER
        yield from ((entry.path, _READ_FILE) for entry in os.scandir(folder) if entry.name not in _INSTALLED_PACKAGES)
    for folder in filter(os.path.isdir, _find_library_folders()):
        yield from ((entry.path, _READ_FILE) for entry in os.scandir(folder) if ".so" in entry.name and entry.is_file())


def _find_library_folders() -> set[str]:
    """Where the libraries loaded so far came from. An extension module imported later finds its own there."""
    folders = {f"{sys.base_prefix}/lib"}
    with suppress(OSError), open("/proc/self/maps") as maps:  # noqa: PTH123 (pathlib would slow each fork)
        folders |= {line[line.index("/") : line.rindex("/")] for line in maps if ".so" in line and "/" in line}
    return folders
