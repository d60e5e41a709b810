"""The files of a commit, of the index and of the working tree, each as a `Tree`."""

import os
import stat
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path

from reviewlab.core.project import blob_id
from reviewlab.core.text import MAX_FILE_BYTES, SNIFFED_BYTES, decode, decode_path, is_binary
from reviewlab.git.repository import GitError, Repository

_REGULAR_MODES = ("100644", "100755")


class CommitTree:
    """A commit or a tree, by id."""

    def __init__(self, repository: Repository, revision: str) -> None:
        self.repository = repository
        self.revision = revision

    def read(self, path: str) -> str | None:
        return _as_text(self.repository.read_object(f"{self.revision}:{path}")) if is_plain(path) else None

    def blob_ids(self) -> Mapping[str, str]:
        return _listing(self.repository.paths("ls-tree", "-r", "-z", self.revision), id_column=2)

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        return [name.partition(":")[2] for name in _grep(self.repository, words, suffixes, self.revision)]


class IndexTree:
    """What is staged."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    def read(self, path: str) -> str | None:
        return _as_text(self.repository.read_object(f":0:{path}")) if is_plain(path) else None

    def blob_ids(self) -> Mapping[str, str]:
        return _listing(self.repository.paths("ls-files", "--stage", "-z"), id_column=1)

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        return _grep(self.repository, words, suffixes, "--cached")


class WorkingTree:
    """What is on disk: tracked files, and untracked ones that git does not ignore."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    @cached_property
    def untracked(self) -> list[str]:
        """A repository inside this one is listed as a folder, with a slash at its end."""
        return self.repository.paths("ls-files", "--others", "--exclude-standard", "-z")

    @cached_property
    def _visible(self) -> set[str]:
        return {*self.repository.paths("ls-files", "-z"), *self.untracked}

    def read(self, path: str) -> str | None:
        text = self._read(path)
        return text if text is not None and path in self._visible else None

    def _read(self, path: str) -> str | None:
        try:
            return _as_text(read_regular_file(self.repository.root, path))
        except OSError:
            return None

    def blob_ids(self) -> Mapping[str, str]:
        ids = dict(IndexTree(self.repository).blob_ids())
        for path in [*self.repository.paths("diff-files", "--name-only", "-z"), *self.untracked]:
            ids.pop(path, None)
            if (text := self._read(path)) is not None:
                ids[path] = blob_id(text.encode(errors="replace"))
        return ids

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        return _grep(self.repository, words, suffixes, *(["--untracked"] if self.untracked else []))


def is_plain(path: str) -> bool:
    """Whether a path stays inside the tree, as one from a supplied diff or a model need not."""
    return "\0" not in path and all(part not in ("", ".", "..", ".git") for part in path.split("/"))


def read_regular_file(root: Path, path: str) -> tuple[bytes, int] | None:
    """As `Repository.read_object`, from disk. None for a link, a path through one, and a pipe or device."""
    file = root / path
    if not is_plain(path) or not stat.S_ISREG((status := file.lstat()).st_mode):
        return None
    if os.path.realpath(file.parent) != os.path.normpath(Path(os.path.realpath(root), path).parent):
        return None
    with file.open("rb") as stream:
        return stream.read(SNIFFED_BYTES if status.st_size > MAX_FILE_BYTES else -1), status.st_size


def _as_text(content: tuple[bytes, int] | None) -> str | None:
    return decode(content[0]) if content and content[1] <= MAX_FILE_BYTES and not is_binary(content[0]) else None


def _listing(entries: list[str], id_column: int) -> dict[str, str]:
    split = (entry.partition("\t") for entry in entries)
    return {path: about.split()[id_column] for about, _, path in split if about.startswith(_REGULAR_MODES)}


def _grep(repository: Repository, words: Collection[str], suffixes: Collection[str], *where: str) -> list[str]:
    if not words:
        return []
    options = ("-l", "-z", "-w", "-F", "--text", "--no-textconv", "--full-name", "--no-color", "-f", "-")
    files = [f"*.{each}" for each in suffixes]
    run = repository.attempt("grep", *options, *where, "--", *files, stdin="\n".join(words).encode(errors="replace"))
    if run.returncode > 1:
        raise GitError(f"git grep failed: {decode(run.stderr).strip()}")
    return decode_path(run.stdout).split("\0")[:-1]
