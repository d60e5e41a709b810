"""The account that a command runs under. It is never root, to whom the kernel's process limit does not apply."""

import os
from contextlib import suppress
from pathlib import Path

from reviewlab.sandbox.job import SandboxJob

NOBODY = 65534


def account_ids() -> tuple[int, int]:
    return (NOBODY, NOBODY) if os.geteuid() == 0 else (os.geteuid(), os.getegid())


def hand_over(job: SandboxJob) -> None:
    """Gives root's writable folders to the account. The folder around them stays closed to it on the host."""
    if os.geteuid() != 0:
        return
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
