"""Writes a tree into a folder as git stores it: no attribute, filter or hook has a say, and ignored files stay out."""

import codecs
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from reviewlab.core.project import TextTree, Tree
from reviewlab.core.text import decode, decode_path, find_declared_encoding, split_lines, wide_encoding
from reviewlab.git.repository import GitError, Repository
from reviewlab.git.trees import CommitTree, IndexTree, WorkingTree, is_plain

_FILE, _PROGRAM, _LINK, _SUBMODULE = "100644", "100755", "120000", "160000"
_BATCH_BYTES = 32 << 20

Wanted = Callable[[str], bool]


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


def export(tree: Tree, folder: Folder, wanted: Wanted = lambda path: True) -> None:
    """A submodule is included where the user's own copy of it has the commit."""
    for path, mode, data in _files(tree, lambda path: is_plain(path.lower()) and wanted(path)):
        if mode == _LINK:
            folder.link(path, decode_path(data))
        else:
            folder.write(path, data, executable=mode == _PROGRAM)


def _files(tree: Tree, wanted: Wanted) -> Iterator[_File]:
    if isinstance(tree, TextTree):
        return _overlaid(tree, wanted)
    if isinstance(tree, WorkingTree):
        return _on_disk(tree, wanted)
    if isinstance(tree, IndexTree):
        return _stored(tree.repository, [entry for _, entry in _index(tree.repository)], wanted)
    assert isinstance(tree, CommitTree)
    rows = (row.partition("\t") for row in tree.repository.paths("ls-tree", "-r", "-z", tree.revision))
    return _stored(tree.repository, [_Entry(path, *about.split()[::2]) for about, _, path in rows], wanted)


def _overlaid(tree: TextTree, wanted: Wanted) -> Iterator[_File]:
    covered = {}
    for file in _files(tree.below, wanted) if tree.below else ():
        if file.path not in tree.texts:
            yield file
        elif file.mode != _LINK:
            covered[file.path] = file
    for path, text in tree.texts.items():
        if text is not None and wanted(path):
            file = covered.get(path, _File(path, _FILE, b""))
            yield file._replace(data=_encoded_like(file.data, text))


def _encoded_like(model: bytes, text: str) -> bytes:
    """A text has lost its encoding and perhaps its line ends, so it takes those of the file that it covers."""
    known = decode(model)
    if split_lines(known) == split_lines(text):
        return model
    if "\r\n" in known and "\r\n" not in text:
        text = text.replace("\n", "\r\n")
    if encoding := wide_encoding(model) or find_declared_encoding(model):
        return text.encode(encoding, errors="replace")
    if model.startswith(codecs.BOM_UTF8):
        return text.encode("utf-8-sig", errors="replace")
    return text.encode("utf-8" if known.encode() == model else "latin-1", errors="replace")


def _index(repository: Repository) -> Iterator[tuple[str, _Entry]]:
    for row in repository.paths("ls-files", "--stage", "-t", "-z"):
        about, _, path = row.partition("\t")
        tag, mode, id_, _ = about.split()
        yield tag, _Entry(path, mode, id_)


def _on_disk(tree: WorkingTree, wanted: Wanted) -> Iterator[_File]:
    repository, index = tree.repository, list(_index(tree.repository))
    # What a sparse checkout leaves off the disk has not been deleted.
    stored = [entry for tag, entry in index if tag == "S" and not os.path.lexists(repository.root / entry.path)]
    stored += (entry for _, entry in index if entry.mode == _SUBMODULE)
    yield from _stored(repository, stored, wanted)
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


def _stored(repository: Repository, entries: Sequence[_Entry], wanted: Wanted) -> Iterator[_File]:
    for batch in _batches(repository, [entry for entry in entries if entry.mode != _SUBMODULE and wanted(entry.path)]):
        output, at = repository.run("cat-file", "--batch", stdin=_ids(batch)), 0
        for entry in batch:
            start = output.index(b"\n", at) + 1
            end = start + int(output[at:start].split()[2])
            yield _File(entry.path, entry.mode, output[start:end])
            at = end + 1
    for entry in entries:
        if entry.mode == _SUBMODULE:
            yield from _submodule(repository, entry, wanted)


def _batches(repository: Repository, entries: Sequence[_Entry]) -> Iterator[list[_Entry]]:
    """So that a large project is never in memory all at once."""
    if not entries:
        return
    sizes = repository.run("cat-file", "--batch-check=%(objectsize)", stdin=_ids(entries)).splitlines()
    batch: list[_Entry] = []
    total = 0
    for entry, size in zip(entries, sizes, strict=True):
        if not size.isdigit():
            raise GitError(f"git lacks the contents of {entry.path}", "Fetch the rest of this clone.")
        if batch and total + int(size) > _BATCH_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(entry)
        total += int(size)
    yield batch


def _ids(entries: Sequence[_Entry]) -> bytes:
    return "".join(f"{entry.id}\n" for entry in entries).encode()


def _submodule(repository: Repository, entry: _Entry, wanted: Wanted) -> Iterator[_File]:
    inner = Repository(repository.root / entry.path)
    is_there = is_plain(entry.path) and _is_direct(repository, entry.path) and (inner.root / ".git").exists()
    if is_there and inner.commit_id(entry.id):
        for file in _files(CommitTree(inner, entry.id), lambda path: wanted(f"{entry.path}/{path}")):
            yield file._replace(path=f"{entry.path}/{file.path}")
