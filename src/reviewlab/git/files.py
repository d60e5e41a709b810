"""Reads the changed files between a base and a commit, the index or the working tree."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from reviewlab.core.diff.parser import kind_of, parse_sections
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.file_change import EXCLUDED, FileChange, Status, is_program
from reviewlab.core.hunks import Hunk
from reviewlab.core.notebooks import size_limit
from reviewlab.core.records import frozen
from reviewlab.core.text import decode, decode_path, is_binary
from reviewlab.git.filters import IN_LFS, LFS_POINTER, find_filters, read_cleaned
from reviewlab.git.repository import Repository, quote_pathspec
from reviewlab.git.trees import read_regular_file

PATCH_FLAGS = (
    "--patch", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/",
    "--diff-algorithm=myers", "--indent-heuristic", "--inter-hunk-context=0", "--submodule=short",
    "--ignore-submodules=dirty",
)  # fmt: skip


def read_patch(patch: bytes) -> dict[str, FileChange]:
    """Each file's section by path. Nothing relies on one being there: a file that is missing is compared afresh."""
    files: dict[str, FileChange] = {}
    for section in re.split(rb"(?m)^(?=diff --git )", patch):
        try:
            files |= {file.path: file for group in parse_sections(section).patches for file in group}
        except ReviewlabError:
            continue
    return files


PathFilter = Callable[[str], bool]

_DIFF = ("diff", "-M", "-l2000", "--no-relative", f"-O{os.devnull}", "--ignore-submodules=dirty")
_FILES_PER_PATCH = 100  # their names must fit on a command line
_STATUSES: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed", "C": "copied", "T": "type_changed"}
_SUBMODULE, _LINK = "160000", "120000"


@frozen
class TreeEntry:
    """One side of a changed file. Git may name a blob for a file on disk without having stored it."""

    path: str
    mode: str
    blob: str = ""
    is_on_disk: bool = False


class ListedFile(NamedTuple):
    """A changed file that has not been read yet."""

    old: TreeEntry | None
    new: TreeEntry | None
    status: Status
    is_unmerged: bool = False

    @property
    def file(self) -> FileChange:
        old, new = self.old, self.new
        kind = kind_of((new.mode if new else old.mode if old else "").encode())
        paths = old.path if old else None, new.path if new else None
        return FileChange(*paths, self.status, kind=kind, old_blob=old.blob if old else "")

    @property
    def needs_patch(self) -> bool:
        return self.old.blob != self.new.blob if self.old and self.new else self.file.kind == "submodule"


def exclude_nothing(_path: str) -> bool:
    return False


def read_changed_files(
    repository: Repository, sides: Sequence[str], wanted: PathFilter, is_excluded: PathFilter = exclude_nothing
) -> list[FileChange]:
    """The files that differ between `sides`, as `git diff` takes them. An excluded file is listed but not read."""
    # No attribute or quoting alters git's raw output.
    arguments = ("--raw", "-z", "--no-abbrev", *sides, "--")
    run = repository.attempt(*_DIFF, *arguments, is_limited=True)
    # Finding inexact renames reads blobs, which a clone may lack.
    raw = repository.run(*_DIFF, "-M100%", *arguments, is_limited=True) if run.returncode else run.stdout
    fields, listing = iter(decode_path(raw).split("\0")[:-1]), []
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, letter = header[1:].split()
        old_path = next(fields)
        new_path = next(fields) if letter[0] in "RC" else old_path
        old = TreeEntry(old_path, old_mode, old_blob)
        new = TreeEntry(new_path, new_mode, new_blob if new_blob.strip("0") else "", len(sides) == 1)
        status = _STATUSES.get(letter[0], "modified")
        listed = ListedFile(None if letter == "A" else old, None if letter == "D" else new, status, letter == "U")
        if any(map(wanted, listed.file.paths)):
            listing.append(listed)
    return read_files(repository, listing, is_excluded, sides)


def list_untracked(repository: Repository, path: str) -> ListedFile:
    mode = _LINK if (repository.root / path).is_symlink() else "100644"
    return ListedFile(None, TreeEntry(path, mode, is_on_disk=True), "added")


def read_files(
    repository: Repository, listing: Sequence[ListedFile], is_excluded: PathFilter, sides: Sequence[str] = ()
) -> list[FileChange]:
    """Reads the listed files. With `sides`, the hunks are git's own where they fit."""
    included = [listed for listed in listing if not all(map(is_excluded, listed.file.paths))]
    filters = find_filters(repository, (listed.file.path for listed in included))
    edited = [listed.file for listed in included if sides and listed.needs_patch]
    hunks: dict[str, tuple[Hunk, ...]] = {}
    for start in range(0, len(edited), _FILES_PER_PATCH):
        names = [quote_pathspec(path) for file in edited[start : start + _FILES_PER_PATCH] for path in file.paths]
        # Git stops at a blob that it lacks. That file then fails alone, and the others are compared afresh.
        patch = repository.attempt(*_DIFF, "-U3", *PATCH_FLAGS, *sides, "--", *names, is_limited=True).stdout
        hunks |= {path: file.hunks for path, file in read_patch(patch).items()}
    files = {
        listed: _read(repository, listed, hunks.get(listed.file.path, ()), filters.get(listed.file.path, ""))
        for listed in included
    }
    return [files.get(listed) or replace(listed.file, left_out=EXCLUDED) for listed in listing]


def _read(repository: Repository, listed: ListedFile, hunks: tuple[Hunk, ...], clean_filter: str) -> FileChange:
    file, old, new = listed.file, listed.old, listed.new
    if listed.is_unmerged:
        return replace(file, failure="it has a merge conflict that is not resolved")
    if all(side.mode == _SUBMODULE for side in (old, new) if side):
        return replace(file, hunks=hunks)
    if clean_filter == "lfs" and not is_program(file.path):
        return replace(file, left_out=IN_LFS, is_filtered=True)
    limit = size_limit(file.path)
    try:
        contents = [_read_side(repository, side, limit, clean_filter) if side else None for side in (old, new)]
    except OSError as error:
        return replace(file, failure=f"it cannot be read: {error.strerror or error}")
    # What counts is what the file has become.
    last, _ = contents[1] or contents[0] or (b"", 0)
    if LFS_POINTER.fullmatch(last):
        return replace(file, left_out=IN_LFS, is_filtered=True)
    if is_binary(last, file.path):
        left_out = f"stored through the filter {clean_filter}" if clean_filter else ""
        return replace(file, binary=True, left_out=left_out, is_filtered=bool(clean_filter))
    if any(content[1] > limit for content in contents if content):
        is_same = bool(old and new and old.blob == (new.blob or hash_file(repository, new.path)))
        return file.as_too_large(decode(last), is_same=is_same)
    before, after = (content[0] if content else None for content in contents)
    return file.with_contents(before, after, hunks)


def hash_file(repository: Repository, path: str) -> str | None:
    """The id that git would give a file on disk."""
    return repository.line("hash-object", "--", path)


def _read_side(repository: Repository, entry: TreeEntry, limit: int, clean_filter: str) -> tuple[bytes, int]:
    if entry.mode == _SUBMODULE:
        data = f"Subproject commit {entry.blob}\n".encode()
    elif entry.blob and (stored := repository.read_object(entry.blob, limit=limit)):
        return stored
    elif not entry.is_on_disk:
        raise OSError("git lacks its contents")
    elif entry.mode == _LINK:
        data = os.fsencode((repository.root / entry.path).readlink())
    elif content := read_regular_file(repository.root, entry.path, limit):
        return content if clean_filter in ("", "lfs") else read_cleaned(repository, entry.path, limit)
    else:
        raise OSError("it is not a regular file")
    return data, len(data)
