"""Changed files with their patches, byte for byte: a text and its patch must give the next text, line ends and all."""

from collections.abc import Iterator
from dataclasses import dataclass

from reviewlab.core.text import MAX_FILE_BYTES, decode_line, decode_path
from reviewlab.evals.crab.entry import BINARY_FROM_DISK, STAND_INS, SUBMODULE
from reviewlab.git.patches import PATCH_FLAGS
from reviewlab.git.repository import Repository

_ABSENT, _FILE, _SUBMODULE = "000000", "100644", "160000"


@dataclass(frozen=True)
class Changed:
    """An absent side is None. `is_exact` says that the patch alone makes the new file of the old one."""

    path: str
    old_path: str
    before: str | None
    after: str | None
    patch: str | None
    is_exact: bool


def changes(repository: Repository, old: str, new: str, *, renames: bool) -> dict[str, Changed]:
    return {file.path: file for file in _changes(repository, old, new, "-M" if renames else "--no-renames")}


def _changes(repository: Repository, old: str, new: str, renames: str) -> Iterator[Changed]:
    listing = repository.run("diff-tree", "-r", "-z", "--raw", "--no-abbrev", renames, old, new)
    fields = iter(decode_path(listing).split("\0")[:-1])
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, letter = header[1:].split()
        old_path = next(fields)
        path = next(fields) if letter[0] == "R" else old_path
        before, was_utf8 = _content(repository, old_mode, old_blob)
        after, is_utf8 = _content(repository, new_mode, new_blob)
        patch = _patch(repository, old_blob, new_blob) if STAND_INS.isdisjoint({before, after}) else None
        is_exact = bool(patch) and was_utf8 and is_utf8 and {old_mode, new_mode} <= {_ABSENT, _FILE}
        yield Changed(path, old_path, before, after, patch, is_exact)


def _content(repository: Repository, mode: str, blob: str) -> tuple[str | None, bool]:
    """The text or a stand-in for it, and whether it is UTF-8."""
    if mode == _ABSENT:
        return None, True
    if mode == _SUBMODULE:
        return SUBMODULE, False
    data, size = repository.read_object(blob) or (b"\0", 0)
    if size > MAX_FILE_BYTES or b"\0" in data:
        return BINARY_FROM_DISK, False
    text = decode_line(data)
    return text, text.encode() == data


def _patch(repository: Repository, *blobs: str) -> str | None:
    """Blobs have no path, so no attribute applies to them."""
    sides = [
        blob if blob.strip("0") else repository.run("hash-object", "-w", "--stdin").decode().strip() for blob in blobs
    ]
    _, mark, hunks = repository.run("diff", *PATCH_FLAGS, "--text", "-U3", *sides).partition(b"\n@@ ")
    return decode_line(b"@@ " + hunks.removesuffix(b"\n")) if mark else None
