"""Reads the changed files between a base and a commit, the index or the working tree."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from reviewlab.core.change import TOO_LARGE, FileChange, Status
from reviewlab.core.diff.parser import kind_of
from reviewlab.core.hunks import Hunk, apply_hunks, make_hunks
from reviewlab.core.text import MAX_FILE_BYTES, decode, decode_path, is_binary, split_lines
from reviewlab.git.patches import PATCH_FLAGS, read_patch
from reviewlab.git.repository import Repository
from reviewlab.git.trees import read_regular_file

_STATUSES: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed", "C": "copied", "T": "type_changed"}
_SUBMODULE, _LINK = "160000", "120000"


@dataclass(frozen=True)
class Entry:
    """One side of a changed file. Git may name a blob for a file on disk without having stored it."""

    path: str
    mode: str
    blob: str = ""
    is_on_disk: bool = False


def changed_files(repository: Repository, sides: Sequence[str], wanted: Callable[[str], bool]) -> Iterator[FileChange]:
    """`sides` are what `git diff` compares. Names come from its raw listing, which no attribute or quoting alters."""
    flags = ("--raw", "-z", "--no-abbrev", "-U3", "-M", "-l2000", "--no-relative", f"-O{os.devnull}", *PATCH_FLAGS)
    listing, _, patch = repository.run("diff", *flags, *sides, "--").partition(b"\0\0")
    sections = read_patch(patch)
    fields = iter(decode_path(listing).removesuffix("\0").split("\0") if listing else ())
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, letter = header[1:].split()
        old_path = next(fields)
        new_path = next(fields) if letter[0] in "RC" else old_path
        if not (wanted(old_path) or wanted(new_path)):
            continue
        if letter == "U":
            yield FileChange(old_path, new_path, "modified", failure="it has a merge conflict that is not resolved")
            continue
        old = None if letter == "A" else Entry(old_path, old_mode, old_blob)
        new = (
            None
            if letter == "D"
            else Entry(new_path, new_mode, new_blob if new_blob.strip("0") else "", len(sides) == 1)
        )
        section = sections.get(new_path)
        yield read_file(repository, old, new, _STATUSES.get(letter[0], "modified"), section.hunks if section else ())


def entry_on_disk(repository: Repository, path: str) -> Entry:
    return Entry(path, _LINK if (repository.root / path).is_symlink() else "100644", is_on_disk=True)


def read_file(
    repository: Repository, old: Entry | None, new: Entry | None, status: Status, hunks: tuple[Hunk, ...] = ()
) -> FileChange:
    present = [side for side in (old, new) if side]
    kind = kind_of(present[-1].mode.encode())
    file = FileChange(
        old.path if old else None, new.path if new else None, status, kind=kind, old_blob=old.blob if old else ""
    )
    if all(side.mode == _SUBMODULE for side in present):
        return replace(file, hunks=hunks)
    try:
        contents = [_content(repository, side) if side else None for side in (old, new)]
    except OSError as error:
        return replace(file, failure=f"it cannot be read: {error.strerror or error}")
    # What counts is what the file has become.
    last, size = contents[1] or contents[0] or (b"", 0)
    if is_binary(last, file.path):
        return replace(file, binary=True)
    if size > MAX_FILE_BYTES:
        return replace(file, failure=TOO_LARGE)
    if contents[0] and contents[0][1] > MAX_FILE_BYTES:
        return replace(file, failure=f"it was {TOO_LARGE}")
    before, after = (decode(content[0]) if content else None for content in contents)
    old_lines, new_lines = split_lines(before or ""), split_lines(after or "")
    # Attributes and filters can hide or alter git's hunks, so they are used only if they explain the two texts.
    if apply_hunks(old_lines, hunks) != new_lines:
        hunks = make_hunks(old_lines, new_lines)
    return replace(file, hunks=hunks, before=before, after=after)


def _content(repository: Repository, entry: Entry) -> tuple[bytes, int]:
    if entry.mode == _SUBMODULE:
        data = f"Subproject commit {entry.blob}\n".encode()
    elif entry.blob and (stored := repository.read_object(entry.blob)):
        return stored
    elif not entry.is_on_disk:
        raise OSError("git lacks its contents")
    elif entry.mode == _LINK:
        data = os.fsencode((repository.root / entry.path).readlink())
    elif content := read_regular_file(repository.root, entry.path):
        return content
    else:
        raise OSError("it is not a regular file")
    return data, len(data)
