"""Scratch folders, which are removed even if this process is killed."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.process import run_on_exit
from reviewlab.sandbox.untrusted import UntrustedFolder

_PREFIX = "reviewlab-scratch-"
# A folder is locked just after it is made, so a young one without a lock may still have an owner.
_STALE_AFTER_SECONDS = 60
# rm copes with nesting that overflows shutil.rmtree. The retries outwait processes that are still dying.
_REMOVE = """PATH=/usr/bin:/bin:$PATH
for pause in 0 1 2; do rm -rf "$1" && break; sleep $pause; chmod -R u+rwx "$1"; done"""


@dataclass(frozen=True)
class Scratch:
    """A scratch folder. Commands start in `project`, with `home` as HOME, and must not see the real `checkout`."""

    path: Path
    checkout: Path | None

    @property
    def hidden(self) -> list[Path]:
        return [self.checkout] if self.checkout else []

    @property
    def project(self) -> UntrustedFolder:
        return UntrustedFolder(self.path / "project")

    @property
    def home(self) -> UntrustedFolder:
        return UntrustedFolder(self.path / "home")


@contextmanager
def scratch_folder(checkout: Path | None = None) -> Iterator[Scratch]:
    """An empty scratch folder for the caller to fill with a revision of `checkout`."""
    if os.name != "posix":
        raise ReviewlabError("running reviewed code needs Linux or macOS", "On Windows, use WSL 2.")
    parent = Path(tempfile.gettempdir()).resolve()
    _remove_stale(parent)
    scratch = Scratch(parent / f"{_PREFIX}{os.urandom(6).hex()}", checkout.resolve() if checkout else None)
    with run_on_exit(_REMOVE, str(scratch.path)):
        scratch.path.mkdir(mode=0o700)
        with _lock(scratch.path):
            scratch.project.path.mkdir()
            scratch.home.path.mkdir()
            yield scratch


@contextmanager
def run_folder(scratch: Scratch) -> Iterator[Path]:
    """A new folder for one run, so that nothing is ever mounted on a link that an earlier run left."""
    folder = Path(tempfile.mkdtemp(prefix="run-", dir=scratch.path))
    try:
        (folder / "tmp").mkdir()
        (folder / "shm").mkdir()
        yield folder
    finally:
        _remove(folder)


def _remove_stale(parent: Path) -> None:
    """Removes what a power cut, or the killing of a whole process tree, left behind."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            status = folder.lstat()
            if status.st_uid == os.geteuid() and time.time() - status.st_mtime > _STALE_AFTER_SECONDS:
                with _lock(folder):
                    _remove(folder)


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    from filelock import lock_descriptor

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if not lock_descriptor(descriptor, blocking=False):
            raise BlockingIOError(f"{folder} is in use")
        yield
    finally:
        os.close(descriptor)


def _remove(folder: Path) -> None:
    subprocess.run(["/bin/sh", "-c", _REMOVE, "sh", folder], stdin=subprocess.DEVNULL, capture_output=True)
