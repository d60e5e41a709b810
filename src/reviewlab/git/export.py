"""Writes a tree into a folder as git stores it: no attribute, filter or hook has a say, and ignored files stay out."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple, Protocol

from reviewlab.core.project import TextTree, Tree
from reviewlab.core.text import decode, decode_path, find_encoding, split_lines
from reviewlab.git.files import PathFilter
from reviewlab.git.repository import GitError, Repository
from reviewlab.git.trees import CommitTree, IndexTree, WorkingTree, is_plain

_FILE, _PROGRAM, _LINK, _SUBMODULE = "100644", "100755", "120000", "160000"


class Folder(Protocol):
    """Where files go. It must replace a link on the way to a name, and never follow it."""

    def write(self, name: str, data: bytes, *, executable: bool = False) -> None: ...

    def link(self, name: str, target: str) -> None: ...


class _Entry(NamedTuple):
    path: str
    mode: str
    id: str


class _File(NamedTuple):
    path: str
    mode: str
    data: bytes


def export(tree: Tree, folder: Folder, wanted: PathFilter = lambda path: True) -> None:
    """Writes the wanted files. A submodule is included if the user's own copy of it has the commit."""
    for path, mode, data in _read_tree(tree, lambda path: is_plain(path.lower()) and wanted(path)):
        if mode == _LINK:
            folder.link(path, decode_path(data))
        else:
            folder.write(path, data, executable=mode == _PROGRAM)


def _read_tree(tree: Tree, wanted: PathFilter) -> Iterator[_File]:
    if isinstance(tree, TextTree):
        return _read_overlay(tree, wanted)
    if isinstance(tree, WorkingTree):
        return _read_working_tree(tree, wanted)
    if isinstance(tree, IndexTree):
        return _read_stored(tree.repository, [entry for _, entry in _list_index(tree.repository)], wanted)
    assert isinstance(tree, CommitTree)
    rows = (row.partition("\t") for row in tree.repository.paths("ls-tree", "-r", "-z", tree.revision))
    return _read_stored(tree.repository, [_Entry(path, *about.split()[::2]) for about, _, path in rows], wanted)


def _read_overlay(tree: TextTree, wanted: PathFilter) -> Iterator[_File]:
    covered = {}
    for file in _read_tree(tree.below, wanted) if tree.below else ():
        if file.path not in tree.texts:
            yield file
        elif file.mode != _LINK:
            covered[file.path] = file
    for path, text in tree.texts.items():
        if text is not None and wanted(path):
            file = covered.get(path, _File(path, _FILE, b""))
            yield file._replace(data=_encode_like(file.data, text))


def _encode_like(original: bytes, text: str) -> bytes:
    """Encodes `text` with the encoding, byte-order mark and line ends of the file that it replaces."""
    known, encoding = decode(original), find_encoding(original, legacy="latin-1")
    if split_lines(known) == split_lines(text):
        return original
    if "\r\n" in known and "\r\n" not in text:
        text = text.replace("\n", "\r\n")
    mark = "\ufeff" if original.decode(encoding, "replace").startswith("\ufeff") else ""
    return (mark + text).encode(encoding, "replace")


def _list_index(repository: Repository) -> Iterator[tuple[str, _Entry]]:
    for row in repository.paths("ls-files", "--stage", "-t", "-z"):
        about, _, path = row.partition("\t")
        tag, mode, id_, _ = about.split()
        yield tag, _Entry(path, mode, id_)


def _read_working_tree(tree: WorkingTree, wanted: PathFilter) -> Iterator[_File]:
    repository, index = tree.repository, list(_list_index(tree.repository))
    # What a sparse checkout leaves off the disk has not been deleted.
    stored = [entry for tag, entry in index if tag == "S" and not os.path.lexists(repository.root / entry.path)]
    stored += (entry for _, entry in index if entry.mode == _SUBMODULE)
    yield from _read_stored(repository, stored, wanted)
    for path in filter(wanted, dict.fromkeys([*(entry.path for _, entry in index), *tree.untracked])):
        file = repository.root / path
        if not os.path.lexists(file) or not _is_direct(repository, path.rpartition("/")[0]):
            continue
        if stat.S_ISLNK(mode := file.lstat().st_mode):
            yield _File(path, _LINK, os.fsencode(file.readlink()))
        elif stat.S_ISREG(mode):
            yield _File(path, _PROGRAM if mode & stat.S_IXUSR else _FILE, file.read_bytes())


def _is_direct(repository: Repository, folder: str) -> bool:
    return (repository.root / folder).resolve() == repository.root.resolve() / folder


def _read_stored(repository: Repository, entries: Sequence[_Entry], wanted: PathFilter) -> Iterator[_File]:
    files = [entry for entry in entries if entry.mode != _SUBMODULE and wanted(entry.path)]
    with closing(repository.read_blobs((entry.id for entry in files), limit=sys.maxsize)) as blobs:
        for entry, data in zip(files, blobs, strict=True):
            if data is None:
                raise GitError(f"git lacks the contents of {entry.path}", "Fetch the rest of this clone.")
            yield _File(entry.path, entry.mode, data)
    for entry in entries:
        if entry.mode == _SUBMODULE and is_plain(entry.path) and _is_direct(repository, entry.path):
            yield from _read_submodule(Repository(repository.root / entry.path), entry, wanted)


def _read_submodule(inner: Repository, entry: _Entry, wanted: PathFilter) -> Iterator[_File]:
    if (inner.root / ".git").exists() and inner.commit_id(entry.id):
        for file in _read_tree(CommitTree(inner, entry.id), lambda path: wanted(f"{entry.path}/{path}")):
            yield file._replace(path=f"{entry.path}/{file.path}")
