"""Reads a pull request's files through its forge's API, using a checkout where it can."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from mimetypes import guess_type

from reviewlab.core.change import EXCLUDED, FileChange
from reviewlab.core.diff.parser import parse_patch
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_lock_file, is_source, suffix
from reviewlab.core.project import TextTree, Tree, select_under
from reviewlab.core.text import MAX_FILE_BYTES, decode, is_binary
from reviewlab.forges.errors import ForgeError
from reviewlab.forges.reader import ListedFile, PullReader
from reviewlab.git.changes import recover_texts
from reviewlab.git.files import PathFilter
from reviewlab.git.filters import IN_LFS, LFS_POINTER
from reviewlab.git.repository import Repository
from reviewlab.git.trees import is_plain
from reviewlab.settings.files import is_policy_file

MAX_DOWNLOADS = 300  # a workflow's token has 1,000 requests an hour for the whole repository
_MAX_GUESSES = 50  # at paths, in a repository that is too large to list
_MEDIA = ("image/", "audio/", "video/", "font/")
_ARCHIVES = ("pdf", "zip", "gz", "jar", "class", "woff", "woff2", "ttf", "otf")


class Remote:
    """Downloads changed files until `MAX_DOWNLOADS` or the first failure. `obstacle` then says which it was."""

    def __init__(self, reader: PullReader) -> None:
        self.reader, self.pull = reader, reader.pull
        self.obstacle = ""
        self._downloads = 0
        self._policy = cache(self._fetch)  # read first for the exclusions, and again with the rest

    def download(self, path: str, *, is_new: bool) -> bytes | None:
        return self._policy(path, is_new) if is_policy_file(path) else self._fetch(path, is_new)

    def _fetch(self, path: str, is_new: bool) -> bytes | None:
        if self._downloads >= MAX_DOWNLOADS:
            self.obstacle = f"no more than {MAX_DOWNLOADS} files are downloaded"
        if self.obstacle or not is_plain(path):
            return None
        self._downloads += 1
        try:
            return self.reader.fetch_file(self.pull.head if is_new else self._start, path)
        except ForgeError as error:
            self.obstacle = error.cause
            return None

    @cached_property
    def _start(self) -> str:
        return self.reader.fetch_merge_base() or self.pull.base


class RemoteTree:
    """A commit, read by download for its policy, dismissals and instructions. It cannot be searched."""

    def __init__(self, reader: PullReader, commit: str) -> None:
        self._reader, self._commit = reader, commit
        self._texts: dict[str, str | None] = {}
        self._guesses = 0

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process gets no token and downloads nothing."""
        return TextTree, ({},)

    def read(self, path: str) -> str | None:
        if path not in self._texts:
            may_exist = self._commit and is_plain(path) and self._may_have(path)
            data = self._reader.fetch_file(self._commit, path) if may_exist else None
            is_text = data is not None and len(data) <= MAX_FILE_BYTES and not is_binary(data)
            self._texts[path] = decode(data or b"") if is_text else None
        return self._texts[path]

    def blob_ids(self) -> Mapping[str, str]:
        return {}

    def paths_under(self, folder: str) -> list[str]:
        if not self._commit:
            return []
        if self._paths is None:
            return self._reader.list_folder(self._commit, folder)
        return select_under(folder, self._paths)

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        return []

    def _may_have(self, path: str) -> bool:
        if self._paths is not None:
            return path in self._paths
        # Each finding asks for its dismissal. Past the limit it stands, which is the safe way to be wrong.
        self._guesses += 1
        return self._guesses <= _MAX_GUESSES or is_policy_file(path)

    @cached_property
    def _paths(self) -> set[str] | None:
        return self._reader.list_paths(self._commit)


@dataclass(frozen=True)
class ListedFiles:
    """Builds changed files from the forge's list. `before` and `after` are a checkout's trees, if any."""

    remote: Remote
    repository: Repository | None
    before: Tree | None
    after: Tree | None

    def read(self, entries: Sequence[ListedFile], is_excluded: PathFilter) -> list[FileChange]:
        """Reads the files. Downloads are limited, so policy files go first, and then files with no patch."""

        def rank(at: int) -> tuple[bool, bool]:
            return not is_policy_file(entries[at].file.path), bool(entries[at].patch)

        files = {at: self._read_file(entries[at], is_excluded) for at in sorted(range(len(entries)), key=rank)}
        return [files[at] for at in range(len(entries))]

    def _read_file(self, entry: ListedFile, is_excluded: PathFilter) -> FileChange:
        file, path, status = entry.file, entry.file.path, entry.file.status
        if all(map(is_excluded, file.paths)):
            return replace(file, left_out=EXCLUDED)
        try:
            hunks = parse_patch(entry.patch)
        except ReviewlabError:  # a damaged patch counts as a missing one
            hunks = ()
        file = replace(file, hunks=hunks)
        if all(map(is_lock_file, file.paths)):
            return file if hunks else replace(file, left_out="lock file")
        if file.kind == "submodule":
            return file
        if not hunks:
            return self._read_without_patch(file, entry)
        if all(row.text.startswith("Subproject commit ") for row in file.rows()) and not is_source(path):
            return replace(file, kind="submodule")
        if LFS_POINTER.fullmatch(file.text("new" if file.new_path else "old").encode(errors="replace")):
            return replace(file, left_out=IN_LFS, is_filtered=True)
        if status in ("added", "deleted") and hunks[0].old_start == hunks[0].new_start == 1:
            text = file.text("new" if status == "added" else "old")
            whole = FileChange.from_texts(path, *((None, text) if status == "added" else (text, None)))
            return replace(whole, kind=file.kind)
        return recover_texts(file, self._list_versions(file, entry))

    def _list_versions(self, file: FileChange, entry: ListedFile) -> Iterator[tuple[str | None, bool]]:
        """Texts that may be one side of the file, each with whether that is the new side. A download comes last."""
        yield _decode_if_small(self._read_stored(entry)), True
        if self.after:
            yield self.after.read(file.path), True
        if self.before and file.old_path:
            yield self.before.read(file.old_path), False
        # The rules for other files look at the changed lines alone.
        if is_source(file.path) or is_policy_file(file.path):
            yield _decode_if_small(self.remote.download(file.path, is_new=True)), True

    def _read_without_patch(self, file: FileChange, entry: ListedFile) -> FileChange:
        """Reads a file that has no patch: a binary, a large or collapsed change, an empty file or a rename."""
        media_type = guess_type(f"it.{suffix(file.path)}")[0] or ""
        is_media = media_type.startswith(_MEDIA) and not media_type.endswith("+xml")
        if not is_source(file.path) and (is_media or suffix(file.path) in _ARCHIVES):
            return replace(file, binary=True)
        new = (self._read_stored(entry) or self.remote.download(file.path, is_new=True)) if file.new_path else b""
        if new is None:
            return self._mark_unread(file, entry)
        if is_binary(new, file.path):
            return replace(file, binary=True)
        old = self.remote.download(file.old_path, is_new=False) if file.old_path else b""
        if old is None:
            return self._mark_unread(file, entry)
        if not file.new_path and is_binary(old, file.path):
            return replace(file, binary=True)
        return file.with_contents(old if file.old_path else None, new if file.new_path else None)

    def _read_stored(self, entry: ListedFile) -> bytes | None:
        """The new contents, if the checkout has them under any name."""
        found = self.repository.read_object(entry.blob) if self.repository and entry.blob.isalnum() else None
        return found[0] if found and found[1] <= MAX_FILE_BYTES else None

    def _mark_unread(self, file: FileChange, entry: ListedFile) -> FileChange:
        forge = self.remote.reader.access.forge
        if entry.is_only_moved:
            return replace(file, left_out=f"only moved, according to {forge}")
        why = f" ({self.remote.obstacle})" if self.remote.obstacle else ""
        return replace(file, failure=f"{forge} gave no patch for it, and its contents could not be had{why}")


def _decode_if_small(data: bytes | None) -> str | None:
    return None if data is None or len(data) > MAX_FILE_BYTES else decode(data)
