"""A command to run in the sandbox, its result, and the interface of a backend."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from threading import Event
from typing import Protocol

from reviewlab.sandbox.options import SandboxOptions
from reviewlab.sandbox.scratch import Scratch

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin"
NOBODY = 65534


@dataclass(frozen=True)
class SandboxJob:
    """One command, with what it may see and use. `folder` holds the temporary files of this run alone."""

    argv: Sequence[str]
    env: Mapping[str, str]
    read_only: Sequence[Path]
    tools: Sequence[Path]
    scratch: Scratch
    folder: Path
    options: SandboxOptions
    cancelled: Event | None = None

    @property
    def search_path(self) -> str:
        return ":".join([*map(str, self.tools), SYSTEM_PATH])


class Termination(StrEnum):
    """Why a command stopped."""

    EXITED = "exited"
    TIMEOUT = "timeout"
    MEMORY_LIMIT = "memory_limit"
    PROCESS_LIMIT = "process_limit"
    DISK_LIMIT = "disk_limit"
    OUTPUT_LIMIT = "output_limit"


@dataclass(frozen=True)
class RunResult:
    """How a command ended, and its stdout and stderr together, unescaped. Only `EXITED` has an `exit_code`."""

    ending: Termination
    exit_code: int | None
    output: str
    seconds: float


class Backend(Protocol):
    """A way to isolate a command."""

    name: str

    def describe(self) -> str: ...

    def run(self, job: SandboxJob) -> RunResult: ...


def get_account_ids() -> tuple[int, int]:
    """The user and group that a command runs as. Never root, to whom the kernel's process limit does not apply."""
    return (NOBODY, NOBODY) if os.geteuid() == 0 else (os.geteuid(), os.getegid())


def chown_scratch(job: SandboxJob) -> None:
    """Gives root's writable folders to the account. The folder around them stays closed to it on the host."""
    if os.geteuid() != 0:
        return
    if job.scratch.shared_cache:
        os.lchown(job.scratch.shared_cache, NOBODY, NOBODY)
    pending = [job.scratch.project.path, job.scratch.home.path, job.folder / "tmp", job.folder / "shm"]
    while pending:
        folder = pending.pop()
        with suppress(OSError), os.scandir(folder) as entries:
            os.lchown(folder, NOBODY, NOBODY)
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(Path(entry.path))
                elif entry.stat(follow_symlinks=False).st_nlink == 1:  # A hard link's other name may be outside.
                    os.lchown(entry.path, NOBODY, NOBODY)
