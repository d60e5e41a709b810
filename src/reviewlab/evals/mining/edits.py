"""What a commit did to the product's code, with its tests, prose and changed comments left out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import compress, count, filterfalse
from operator import ne
from typing import NamedTuple

from reviewlab.core.change import FileChange
from reviewlab.core.hunks import make_hunks
from reviewlab.core.paths import suffix
from reviewlab.core.text import decode, is_binary, split_lines
from reviewlab.evals.mining.comments import LANGUAGES, without_changed_comments, without_pragma
from reviewlab.evals.mining.log import Footprint, Touch
from reviewlab.git.repository import Repository
from reviewlab.grading.places import DiffBlock, changed_blocks

_IMPORT = re.compile(r"\s*(import |from \S+ import |#include\b|using [\w.]+;|$)")
_NOT_CODE = re.compile(r"\s*$|package [\w.]+;?\s*$|__(version|date|author|licen[sc]e|copyright)__ = ")
_SAYS_LITTLE = re.compile(r"\s*(#|//|/?\*)|\W*(else|try|finally|pass|break|continue|return|)\W*$")


class FileEdit(NamedTuple):
    """`old` and `new` are the lines of `before` and `after`. `blocks` leave out changes of layout or metadata alone.

    A file that was moved stands under its new `path` on both sides. `old_path` is for looking further back.
    """

    path: str
    old_path: str
    before: str | None
    after: str | None
    old: list[str]
    new: list[str]
    blocks: list[DiffBlock]

    @classmethod
    def between(cls, path: str, old_path: str, before: str | None, after: str | None) -> "FileEdit":
        old, new = split_lines(before or ""), split_lines(after or "")
        whole = cls(path, old_path, before, after, old, new, [])
        return whole._replace(blocks=[block for block in blocks_between(old, new) if not whole._is_layout(block)])

    def reversed(self) -> "FileEdit":
        blocks = [DiffBlock(*block[2:], *block[:2]) for block in self.blocks]
        return self._replace(before=self.after, after=self.before, old=self.new, new=self.old, blocks=blocks)

    def removed(self, block: DiffBlock) -> list[str]:
        return self.old[block.old_start - 1 : block.old_end - 1]

    def added(self, block: DiffBlock) -> list[str]:
        return self.new[block.new_start - 1 : block.new_end - 1]

    def is_imports(self, block: DiffBlock) -> bool:
        return all(map(_IMPORT.match, self.removed(block) + self.added(block)))

    def faulty_lines(self) -> Iterator[int]:
        """Of a fix: the old lines that it replaced, and those on each side of where it only added."""
        for block in self.blocks:
            lines = range(block.old_start, block.old_end) or (block.old_start - 1, block.old_start)
            if not self.is_imports(block):
                yield from (at for at in lines if 0 < at <= len(self.old) and is_telling(self.old[at - 1]))

    def _is_layout(self, block: DiffBlock) -> bool:
        old, new = (
            "".join(map(without_pragma, filterfalse(_NOT_CODE.match, side)))
            for side in (self.removed(block), self.added(block))
        )
        is_reindented = self.path.endswith(".py") and _indent(old) != _indent(new)
        return _squeezed(old) == _squeezed(new) and not is_reindented


Edit = list[FileEdit]


def read_edits(repository: Repository, footprints: Sequence[Footprint]) -> Iterator[Edit]:
    """One for each. It is empty where no code changed, too much did, or a file cannot be read as text."""
    sources = [each.sources if each.is_one_review else [] for each in footprints]
    ids = (blob for touches in sources for touch in touches for blob in touch.blobs if blob)
    with closing(repository.read_blobs(ids)) as blobs:
        for touches in sources:
            files = [_file_edit(touch, [next(blobs) if blob else b"" for blob in touch.blobs]) for touch in touches]
            yield [file for file in files if file and file.blocks] if all(files) else []


def _file_edit(touch: Touch, contents: Sequence[bytes | None]) -> FileEdit | None:
    if any(data is None or is_binary(data) for data in contents):
        return None
    before, after = (blob and decode(data or b"") for blob, data in zip(touch.blobs, contents, strict=True))
    before, after = without_changed_comments(before, after, language_of(touch.path))
    return FileEdit.between(touch.path, touch.old_path, before, after)


def language_of(path: str) -> str:
    return LANGUAGES[suffix(path)]


def size_of(edit: Edit) -> tuple[int, int]:
    """The numbers of added and of removed lines."""
    blocks = [block for file in edit for block in file.blocks]
    return sum(x.new_end - x.new_start for x in blocks), sum(x.old_end - x.old_start for x in blocks)


def is_telling(line: str) -> bool:
    """Whether a line could be traced: a comment, a bracket or an `else` stands in too many places."""
    return not _SAYS_LITTLE.match(line)


def blocks_between(old: list[str], new: list[str]) -> list[DiffBlock]:
    """Only what lies between the first and the last difference is compared, which is seldom much."""
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    if (removed or added) and set(removed).isdisjoint(added):
        return [DiffBlock(head + 1, head + 1 + len(removed), head + 1, head + 1 + len(added))]
    hunks = make_hunks(removed, added)
    return [DiffBlock(*(at + head for at in block)) for block in changed_blocks(FileChange("", "", "modified", hunks))]


def _alike(old: list[str], new: list[str]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _squeezed(code: str) -> list[str]:
    """Without the spaces that are outside strings."""
    return [part if at % 2 else "".join(part.split()) for at, part in enumerate(re.split("[\"']", code))]
