"""Reading and writing in a folder whose links, pipes and huge files may have been put there on purpose."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import MAX_FILE_BYTES, decode


@dataclass(frozen=True)
class UntrustedFolder:
    """A folder in which no link is followed, at any level. Names are relative, with forward slashes."""

    path: Path

    def read(self, name: str, max_bytes: int = MAX_FILE_BYTES) -> bytes | None:
        """Reads a file. Returns None if it is missing, too large, behind a link or not a regular file."""
        try:
            with self._open_parent(name) as (folder, leaf):
                flags = os.O_NOFOLLOW | os.O_NONBLOCK
                with open(leaf, "rb", opener=lambda _, mode: os.open(leaf, mode | flags, dir_fd=folder)) as file:
                    status = os.fstat(file.fileno())
                    fits = stat.S_ISREG(status.st_mode) and status.st_size <= max_bytes
                    return file.read(status.st_size) if fits else None
        except OSError:
            return None

    def read_text(self, name: str, max_bytes: int = MAX_FILE_BYTES) -> str:
        """Reads a file as text, which is empty wherever `read` returns None."""
        return decode(self.read(name, max_bytes) or b"")

    def write(self, name: str, data: bytes, *, executable: bool = False) -> None:
        """Writes a file, replacing any link at `name`, and any link or file where one of its folders belongs."""
        with self._replace_entry(name) as (folder, leaf):
            mode = 0o755 if executable else 0o644
            with open(leaf, "xb", opener=lambda _, flags: os.open(leaf, flags, mode, dir_fd=folder)) as file:
                file.write(data)

    def link(self, name: str, target: str) -> None:
        with self._replace_entry(name) as (folder, leaf):
            os.symlink(target, leaf, dir_fd=folder)

    def remove(self, name: str) -> None:
        """Removes a file or a link, if there is one."""
        with (
            _explain_errors(name),
            suppress(FileNotFoundError, NotADirectoryError),
            self._open_parent(name) as (folder, leaf),
        ):
            os.unlink(leaf, dir_fd=folder)

    def files(self, skip_folder: Callable[[str], bool] = lambda name: False) -> list[str]:
        """The regular files, sorted. `skip_folder` is asked about each folder's own name."""
        found, pending = [], [""]
        while pending:
            prefix = pending.pop()
            with suppress(OSError), os.scandir(self.path / prefix) as entries:
                for entry in entries:
                    if entry.is_file(follow_symlinks=False):
                        found.append(prefix + entry.name)
                    elif entry.is_dir(follow_symlinks=False) and not skip_folder(entry.name):
                        pending.append(f"{prefix}{entry.name}/")
        return sorted(found)

    @contextmanager
    def _replace_entry(self, name: str) -> Iterator[tuple[int, str]]:
        with _explain_errors(name), self._open_parent(name, create=True) as (folder, leaf):
            with suppress(FileNotFoundError):
                os.unlink(leaf, dir_fd=folder)
            yield folder, leaf

    @contextmanager
    def _open_parent(self, name: str, *, create: bool = False) -> Iterator[tuple[int, str]]:
        *parents, leaf = parts = name.split("/")
        if "\0" in name or not {"", ".", ".."}.isdisjoint(parts):
            raise ReviewlabError(f"{name!r} is not a path inside the project", "Give a relative path without '..'.")
        folder = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for part in parents:
                if create:
                    _make_folder(part, folder)
                outer, folder = folder, os.open(part, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                os.close(outer)
            yield folder, leaf
        finally:
            os.close(folder)


def _make_folder(name: str, parent: int) -> None:
    with suppress(FileNotFoundError):
        if stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode):
            return
        os.unlink(name, dir_fd=parent)
    os.mkdir(name, dir_fd=parent)


@contextmanager
def _explain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ReviewlabError(f"cannot change {name!r} in the scratch folder: {error.strerror}") from error
