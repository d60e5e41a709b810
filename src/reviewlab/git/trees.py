"""The files of a commit, of the index and of the working tree, each as a `Tree`."""

import os
import re
import stat
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing
from functools import cached_property
from pathlib import Path

from reviewlab.core.paths import suffix
from reviewlab.core.project import blob_id, select_under
from reviewlab.core.prompt_files import is_prompt_or_reply
from reviewlab.core.text import (
    MAX_FILE_BYTES,
    SNIFFED_BYTES,
    decode,
    decode_path,
    encode_path,
    is_binary,
    list_encoded_words,
)
from reviewlab.git.filters import find_filters, read_cleaned
from reviewlab.git.repository import MAX_SECONDS, GitError, Repository, quote_pathspec

MAX_GREP_WORDS = 16  # `git grep` passes over every file once for each word

_MAX_KEPT_FILES, _MAX_KEPT_BYTES = 1500, 8_000_000
_MAX_MISSES = 40  # after so many reads of files that are not there, a listing is quicker
_REGULAR_MODES = ("100644", "100755")


class CommitTree:
    """A commit or a tree, by id. It keeps what it has read, up to a limit, so a small project is unpacked once."""

    def __init__(self, repository: Repository, revision: str) -> None:
        self.repository = repository
        self.revision = revision
        self._listing: Mapping[str, str] | None = None
        self._links: set[str] = set()
        self._kept: dict[str, bytes] = {}
        self._room = _MAX_KEPT_BYTES
        self._searches = self._misses = 0

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_kept": {}, "_room": _MAX_KEPT_BYTES}

    def read(self, path: str) -> str | None:
        if path in self._kept:
            return _decode_text((self._kept[path], len(self._kept[path])))
        is_listed = self._listing is not None or self._misses > _MAX_MISSES
        if is_listed and path not in self.blob_ids() and path not in self._links:
            return None
        # By its path, git would read each folder above the file again.
        name = (self._listing or {}).get(path) or f"{self.revision}:{path}"
        content = self.repository.read_object(name) if is_plain(path) else None
        self._misses += content is None
        if content and content[1] <= MAX_FILE_BYTES:
            self._keep(path, content[0])
        return _decode_text(content)

    def blob_ids(self) -> Mapping[str, str]:
        if self._listing is None:
            entries = self.repository.paths("ls-tree", "-r", "-z", self.revision)
            self._links = {entry.partition("\t")[2] for entry in entries if not entry.startswith(_REGULAR_MODES)}
            self._listing = _parse_blob_ids(entries, id_column=2)
        return self._listing

    def paths_under(self, folder: str) -> list[str]:
        # Most projects lack the folder, and the running reader can tell that with no new process.
        entries, size = self.repository.read_object(f"{self.revision}^{{tree}}", b"tree") or (b"", 0)
        if size == len(entries) and b" %b\0" % encode_path(folder.partition("/")[0]) not in entries:
            return []
        return self.repository.paths("ls-tree", "-r", "-z", "--name-only", self.revision, "--", folder)

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        # Many reviews search once, and for that git is quicker.
        self._searches += bool(words)
        is_long = len(words) > MAX_GREP_WORDS
        if (is_long or self._searches > 1) and (paths := self._keep_all(suffixes)) is not None:
            if is_long:
                return _scan(words, ((path, decode(self._kept[path])) for path in paths))
            return _search_kept(words, {path: self._kept[path] for path in paths})
        if is_long:
            return _scan_blobs(self.repository, self.blob_ids(), words, suffixes)
        return [name.partition(":")[2] for name in _grep(self.repository, words, suffixes, self.revision)]

    def paths_containing(self, texts: Collection[str], *, ignore_case: bool = False) -> list[str]:
        """The files that hold any of these pieces of a line. Only ASCII letters have a case here."""
        found = _grep(self.repository, texts, (), self.revision, how=("-i",) * ignore_case)
        return [name.partition(":")[2] for name in found]

    def _keep(self, path: str, data: bytes) -> None:
        self._room -= len(data)
        if self._room >= 0:
            self._kept[path] = data

    def _keep_all(self, suffixes: Collection[str]) -> list[str] | None:
        """Reads the files of these kinds, and lists them. None if they cannot all be kept."""
        paths = [path for path in self.blob_ids() if suffix(path) in suffixes]
        if not (unread := [path for path in paths if path not in self._kept]):
            return paths
        if len(paths) > _MAX_KEPT_FILES or self._room < 0 or self.repository.is_partial_clone:
            return None
        with closing(self.repository.read_blobs(self.blob_ids()[path] for path in unread)) as blobs:
            for path, data in zip(unread, blobs, strict=True):
                if data is None or len(data) > self._room:
                    self._kept, self._room = {}, -1
                    return None
                self._keep(path, data)
        return paths


class IndexTree:
    """What is staged."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    def read(self, path: str) -> str | None:
        return _decode_text(self.repository.read_object(f":0:{path}")) if is_plain(path) else None

    def blob_ids(self) -> Mapping[str, str]:
        return _parse_blob_ids(self.repository.paths("ls-files", "--stage", "-z"), id_column=1)

    def paths_under(self, folder: str) -> list[str]:
        return self.repository.paths("ls-files", "-z", "--", quote_pathspec(folder))

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        if len(words) > MAX_GREP_WORDS:
            return _scan_blobs(self.repository, self.blob_ids(), words, suffixes)
        return _grep(self.repository, words, suffixes, "--cached")


class WorkingTree:
    """What is on disk: tracked files, and untracked ones that git does not ignore.

    A file that a sparse checkout leaves out is read from the index, and one with a clean filter as git would store it.
    """

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    @cached_property
    def untracked(self) -> list[str]:
        """A repository inside this one is listed as a folder, with a slash at its end."""
        paths = self.repository.paths("ls-files", "--others", "--exclude-standard", "-z")
        # A review's own prompts and replies would otherwise change the change that they are about.
        return [path for path in paths if not is_prompt_or_reply(path)]

    @cached_property
    def _tags(self) -> dict[str, str]:
        """Git's letter for each file. A sparse checkout's is S."""
        tracked = {row[2:]: row[0] for row in self.repository.paths("ls-files", "-t", "-z")}
        return tracked | dict.fromkeys(self.untracked, "?")

    @cached_property
    def _filtered(self) -> dict[str, str]:
        return find_filters(self.repository, self._tags)

    def _is_sparse(self, path: str) -> bool:
        return self._tags.get(path) == "S" and not os.path.lexists(self.repository.root / path)

    def read(self, path: str) -> str | None:
        if path not in self._tags:
            return None
        if self._is_sparse(path):
            return IndexTree(self.repository).read(path)
        try:
            content = read_regular_file(self.repository.root, path)
            if content and path in self._filtered:
                is_lfs = self._filtered[path] == "lfs"
                content = None if is_lfs else read_cleaned(self.repository, path, MAX_FILE_BYTES)
            return _decode_text(content)
        except OSError:
            return None

    def blob_ids(self) -> Mapping[str, str]:
        ids = dict(IndexTree(self.repository).blob_ids())
        for path in [*self.repository.paths("diff-files", "--name-only", "-z"), *self.untracked]:
            ids.pop(path, None)
            if (text := self.read(path)) is not None:
                ids[path] = blob_id(text.encode(errors="replace"))
        return ids

    def paths_under(self, folder: str) -> list[str]:
        root, paths = self.repository.root, select_under(folder, self._tags)
        return [path for path in paths if os.path.lexists(root / path) or self._is_sparse(path)]

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        paths = [path for path in self._tags if suffix(path) in suffixes]
        found = []
        if len(words) <= MAX_GREP_WORDS:
            # With `--untracked`, git would leave out the tracked files that an ignore file names.
            found = _grep(self.repository, words, suffixes)
            if sparse := set(filter(self._is_sparse, paths)):
                found += sparse.intersection(_grep(self.repository, words, suffixes, "--cached"))
            paths = [path for path in paths if self._tags[path] == "?"]
        return found + _scan(words, ((path, self.read(path)) for path in paths))


def is_plain(path: str) -> bool:
    """Whether a path stays inside the tree, as one from a supplied diff or a model need not."""
    return "\0" not in path and all(part not in ("", ".", "..", ".git") for part in path.split("/"))


def read_regular_file(root: Path, path: str, limit: int = MAX_FILE_BYTES) -> tuple[bytes, int] | None:
    """As `Repository.read_object`, from disk. None for a link, a path through one, and a pipe or device."""
    file = root / path
    if not is_plain(path) or not stat.S_ISREG((status := file.lstat()).st_mode):
        return None
    if os.path.realpath(file.parent) != os.path.normpath(Path(os.path.realpath(root), path).parent):
        return None
    with file.open("rb") as stream:
        return stream.read(SNIFFED_BYTES if status.st_size > limit else -1), status.st_size


def _decode_text(content: tuple[bytes, int] | None) -> str | None:
    return decode(content[0]) if content and content[1] <= MAX_FILE_BYTES and not is_binary(content[0]) else None


def _parse_blob_ids(entries: list[str], id_column: int) -> dict[str, str]:
    split = (entry.partition("\t") for entry in entries)
    return {path: about.split()[id_column] for about, _, path in split if about.startswith(_REGULAR_MODES)}


def _scan_blobs(
    repository: Repository, ids: Mapping[str, str], words: Collection[str], suffixes: Collection[str]
) -> list[str]:
    paths = [path for path in ids if suffix(path) in suffixes]
    with closing(repository.read_blobs(ids[path] for path in paths)) as blobs:
        return _scan(words, zip(paths, (decode(blob or b"") for blob in blobs), strict=True))


def _grep(
    repository: Repository,
    words: Collection[str],
    suffixes: Collection[str],
    *where: str,
    how: Iterable[str] = ("-w",),
) -> list[str]:
    if not words:
        return []
    options = ("-l", "-z", *how, "-F", "--text", "--no-textconv", "--full-name", "--no-color", "-f", "-")
    files = [f"*.{ending}" for ending in suffixes]
    patterns = "\n".join(words).encode(errors="replace")
    run = repository.attempt("grep", *options, *where, "--", *files, stdin=patterns, is_limited=True)
    # Git goes on past a file that it cannot read, and only says so.
    if run.returncode not in (0, 1) or b"unable to read" in run.stderr:
        raise GitError(f"git grep failed: {decode(run.stderr).strip()}")
    return decode_path(run.stdout).split("\0")[:-1]


def _search_kept(words: Collection[str], files: Mapping[str, bytes]) -> list[str]:
    """The files that `git grep -w` would list."""
    found: set[str] = set()
    for word in (word.encode(errors="replace") for word in words):
        # A pattern that begins with plain text is searched for far faster, and `in` is faster still.
        search = re.compile(rb"%b(?!\w)(?<!\w%b)" % (re.escape(word), re.escape(word))).search
        found.update(path for path, data in files.items() if word in data and search(data))
    return [path for path in files if path in found]


def _scan(words: Collection[str], files: Iterable[tuple[str, str | None]]) -> list[str]:
    """The files that hold any of `words`, in time that does not grow with the number of words."""
    deadline, wanted, found = time.monotonic() + MAX_SECONDS, {word.encode(errors="replace") for word in words}, []
    for path, text in files:
        if time.monotonic() > deadline:
            raise GitError(f"searching the project took more than {MAX_SECONDS} s")
        if text and not wanted.isdisjoint(list_encoded_words(text)):
            found.append(path)
    return found
