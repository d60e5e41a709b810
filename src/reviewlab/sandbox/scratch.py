"""Scratch folders, which are removed even if this process is killed."""

import os
import subprocess
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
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
    """A scratch folder. Commands start in `project`, with `home` as HOME, and must not see the real `checkout`.

    Nor do they see the `private` folders. In place of each path in `replaced`, they see the file or folder that it
    maps to, which must lie where they cannot write. `python` is the environment to use if a command names none.
    """

    path: Path
    checkout: Path | None
    shared_cache: Path | None = None
    private: tuple[Path, ...] = ()
    replaced: Mapping[Path, Path] = field(default_factory=dict)
    python: Path | None = None

    @property
    def cache(self) -> Path:
        """Where commands keep build caches. Other runs may be using it, so nothing outside the sandbox touches it."""
        return self.shared_cache or self.home.path / ".cache"

    @property
    def writable(self) -> list[Path]:
        return [self.project.path, self.home.path, *filter(None, [self.shared_cache])]

    @property
    def hidden(self) -> list[Path]:
        return [*filter(None, [self.checkout]), *self.private]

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


class ScratchPool:
    """The scratch folders of one review. They share a build cache, which goes with the pool. Threads may share it.

    A folder is emptied and used again, since compilers key their caches by path.
    """

    def __init__(self) -> None:
        self._idle: list[Scratch] = []
        self._cache: Path | None = None
        self._guard = threading.Lock()
        self._folders = ExitStack()
        weakref.finalize(self, self._folders.close)

    @contextmanager
    def take(self, checkout: Path) -> Iterator[Scratch]:
        with self._guard:
            self._cache = self._cache or self._folders.enter_context(scratch_folder()).home.path
            scratch = self._idle.pop() if self._idle else self._folders.enter_context(scratch_folder())
        yield Scratch(scratch.path, checkout.resolve(), self._cache)
        for folder in scratch.writable:
            _remove(folder)
        with suppress(FileExistsError):  # What could not be emptied is not used again.
            for folder in scratch.writable:
                folder.mkdir()
            self._idle.append(scratch)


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
