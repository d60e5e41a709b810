"""What a commit did to the product's code, with its tests, prose and changed comments left out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import compress, count, filterfalse, pairwise
from operator import ne
from typing import NamedTuple

from reviewlab.analysis.languages.registry import language_of
from reviewlab.core.hunks import match_lines
from reviewlab.core.text import decode, is_binary, split_lines
from reviewlab.evals.mining.comments import strip_changed_comments, strip_pragma
from reviewlab.evals.mining.log import CommitStat, SourceStat
from reviewlab.git.repository import Repository
from reviewlab.grading.places import DiffBlock

_IMPORT = re.compile(r"\s*(import |from \S+ import |#include\b|using [\w.]+;|$)")
_NOT_CODE = re.compile(r"\s*$|package [\w.]+;?\s*$|__(version|date|author|licen[sc]e|copyright)__ = ")
_UNTRACEABLE = re.compile(r"\s*(#|//|/?\*)|\W*(else|try|finally|pass|break|continue|return|)\W*$")


class FileEdit(NamedTuple):
    """The change to one file. `old` and `new` are its lines; `blocks` leave out changes of layout or metadata alone.

    A moved file has its new `path` on both sides. `old_path` is for looking further back.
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
        return whole._replace(blocks=[block for block in diff_lines(old, new) if not whole._is_layout(block)])

    def reverse(self) -> "FileEdit":
        blocks = [DiffBlock(*block[2:], *block[:2]) for block in self.blocks]
        return self._replace(before=self.after, after=self.before, old=self.new, new=self.old, blocks=blocks)

    def removed(self, block: DiffBlock) -> list[str]:
        return self.old[block.old_start - 1 : block.old_end - 1]

    def added(self, block: DiffBlock) -> list[str]:
        return self.new[block.new_start - 1 : block.new_end - 1]

    def is_imports(self, block: DiffBlock) -> bool:
        return all(map(_IMPORT.match, self.removed(block) + self.added(block)))

    def find_faulty_lines(self) -> Iterator[int]:
        """The old lines that a fix replaced, and those on each side of where it only added."""
        for block in self.blocks:
            lines = range(block.old_start, block.old_end) or (block.old_start - 1, block.old_start)
            if not self.is_imports(block):
                inside = (number for number in lines if 0 < number <= len(self.old))
                yield from (number for number in inside if is_traceable(self.old[number - 1]))

    def _is_layout(self, block: DiffBlock) -> bool:
        old, new = (
            "".join(map(strip_pragma, filterfalse(_NOT_CODE.match, side)))
            for side in (self.removed(block), self.added(block))
        )
        language = language_of(self.path)
        old_indent, new_indent = (len(text) - len(text.lstrip()) for text in (old, new))
        is_reindented = language and language.lexicon.is_indented and old_indent != new_indent
        return _strip_spaces(old) == _strip_spaces(new) and not is_reindented


CodeChange = list[FileEdit]


def read_edits(repository: Repository, stats: Sequence[CommitStat]) -> Iterator[CodeChange]:
    """Reads each commit's change. It is empty if no code changed, too much did, or a file is not text."""
    sources = [stat.sources if stat.is_reviewable else [] for stat in stats]
    ids = (blob for changed in sources for source in changed for blob in source.blobs if blob)
    with closing(repository.read_blobs(ids)) as blobs:
        for changed in sources:
            files = [
                _read_file_edit(source, [next(blobs) if blob else b"" for blob in source.blobs]) for source in changed
            ]
            yield [file for file in files if file and file.blocks] if all(files) else []


def _read_file_edit(source: SourceStat, contents: Sequence[bytes | None]) -> FileEdit | None:
    if any(data is None or is_binary(data) for data in contents):
        return None
    before, after = (blob and decode(data or b"") for blob, data in zip(source.blobs, contents, strict=True))
    before, after = strip_changed_comments(before, after, source.path)
    return FileEdit.between(source.path, source.old_path, before, after)


def count_lines(edit: CodeChange) -> tuple[int, int]:
    """The numbers of added and of removed lines."""
    blocks = [block for file in edit for block in file.blocks]
    added = sum(block.new_end - block.new_start for block in blocks)
    return added, sum(block.old_end - block.old_start for block in blocks)


def hash_change(subject: str, edit: CodeChange) -> int:
    """The same for a cherry-pick as for its original."""
    blocks = ((file, block) for file in edit for block in file.blocks)
    lines = (line for file, block in blocks for line in (*file.removed(block), file.path, *file.added(block)))
    return hash((subject, *lines))


def is_traceable(line: str) -> bool:
    """Whether a line could be traced: a comment, a bracket or an `else` stands in too many places."""
    return not _UNTRACEABLE.match(line)


def diff_lines(old: list[str], new: list[str]) -> list[DiffBlock]:
    """Diffs two lists of lines. Their common prefix and suffix, usually most of a file, are skipped."""
    head, tail = count_common_ends(old, new)
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    if (removed or added) and set(removed).isdisjoint(added):
        return [DiffBlock(head + 1, head + 1 + len(removed), head + 1, head + 1 + len(added))]
    kept = pairwise([(-1, -1), *match_lines(removed, added), (len(removed), len(added))])
    gaps = ((i + 1, next_i, j + 1, next_j) for (i, j), (next_i, next_j) in kept if next_i + next_j > i + j + 2)
    return [DiffBlock(*(index + head + 1 for index in gap)) for gap in gaps]


def count_common_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """The lengths of the common prefix, and of the common suffix of the rest."""
    head = _count_common_prefix(old, new)
    return head, _count_common_prefix(old[head:][::-1], new[head:][::-1])


def _count_common_prefix(old: Sequence[object], new: Sequence[object]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _strip_spaces(code: str) -> list[str]:
    """Without the spaces that are outside strings."""
    return [part if number % 2 else "".join(part.split()) for number, part in enumerate(re.split("[\"']", code))]
