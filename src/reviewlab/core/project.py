"""The project around a change, as reviewers may see it. `git` supplies one; `TextTree` stands in without it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import sha1
from typing import Protocol

from reviewlab.core.change import Change
from reviewlab.core.file_change import FileChange
from reviewlab.core.paths import suffix
from reviewlab.core.records import frozen
from reviewlab.core.secrets.files import mask_file


class Tree(Protocol):
    """The files of one revision. Links are never followed, and what git ignores is never listed or searched."""

    def read(self, path: str) -> str | None:
        """A file's text; None for one that is missing, binary, too large or not a regular file."""

    def blob_ids(self) -> Mapping[str, str]:
        """Git's id for the contents of each regular file, by path."""

    def paths_under(self, folder: str) -> list[str]:
        """All that is in a folder at any depth, links too, or else the file of that name."""

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        """The files with one of these endings in which any of `words` stands as a whole word."""


@frozen
class Commit:
    """A commit in the history. `date` is the author's, as YYYY-MM-DD."""

    id: str
    subject: str
    date: str


class History(Protocol):
    """The commits that lead up to a change's base."""

    def recent(self, limit: int) -> list[Commit]:
        """The newest commits that are not merges."""

    def edits(self, commits: Sequence[Commit], paths: Collection[str]) -> Iterator[tuple[Commit, FileChange]]:
        """What each of `commits` did to each of `paths`, as hunks with no context."""

    def blame(self, path: str, lines: Iterable[int]) -> dict[int, Commit]:
        """The commit that wrote each of these lines of the base."""


@frozen
class Project:
    """The versions of a project that a review reads. `base` is without the change, and `head` with it.

    `committed` is `head` without the user's own uncommitted edits. `working` is the files on their disk, and
    `latest` the commit that they have checked out. `target` is the tip of the branch that a pull request is for.
    """

    base: Tree
    head: Tree
    committed: Tree
    working: Tree | None = None
    latest: Tree | None = None
    history: History | None = None
    target: Tree | None = None

    @property
    def policy_tree(self) -> Tree:
        """Where the policy comes from. Were it the merge base, a branch from an old commit would escape newer rules."""
        return self.target or self.base

    @property
    def is_snapshot(self) -> bool:
        """Whether one revision is reviewed whole, so that nothing in it is the change's doing."""
        return self.base is self.head

    @classmethod
    def of(cls, change: Change, context: Mapping[str, str] | None = None) -> "Project":
        """A project that holds only the change's own files, and any unchanged ones in `context`."""
        before = {file.old_path: file.before for file in change.files if file.old_path and file.before is not None}
        after = {file.new_path: file.after for file in change.files if file.new_path and file.after is not None}
        head = TextTree({**(context or {}), **after})
        return cls(TextTree({**(context or {}), **before}), head, committed=head)


@frozen
class TextTree:
    """Texts in memory, over an optional tree `below`. A text of None hides the file below."""

    texts: Mapping[str, str | None]
    below: Tree | None = None

    def read(self, path: str) -> str | None:
        return self.texts[path] if path in self.texts else self.below.read(path) if self.below else None

    def blob_ids(self) -> Mapping[str, str]:
        below = self.below.blob_ids() if self.below else {}
        own = {path: blob_id(text.encode(errors="replace")) for path, text in self.texts.items() if text is not None}
        return {path: id_ for path, id_ in below.items() if path not in self.texts} | own

    def paths_under(self, folder: str) -> list[str]:
        below = self.below.paths_under(folder) if self.below else []
        own = select_under(folder, (path for path, text in self.texts.items() if text is not None))
        return sorted([*own, *(path for path in below if path not in self.texts)])

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        below = self.below.paths_with(words, suffixes) if self.below else []
        wanted = set(words)
        found = [path for path, held in self._words.items() if suffix(path) in suffixes and not held.isdisjoint(wanted)]
        return [path for path in below if path not in self.texts] + found

    @cached_property
    def _words(self) -> dict[str, set[str]]:
        return {path: set(re.findall(r"\w+", text)) for path, text in self.texts.items() if text}


@frozen
class MaskedTree:
    """A tree whose files are read masked."""

    unmasked: Tree

    def read(self, path: str) -> str | None:
        text = self.unmasked.read(path)
        return text and mask_file(path, text)

    def blob_ids(self) -> Mapping[str, str]:
        return self.unmasked.blob_ids()

    def paths_under(self, folder: str) -> list[str]:
        return self.unmasked.paths_under(folder)

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        return self.unmasked.paths_with(words, suffixes)


def select_under(folder: str, paths: Iterable[str]) -> list[str]:
    prefix = f"{folder}/"
    return sorted(path for path in paths if path == folder or path.startswith(prefix))


def blob_id(data: bytes) -> str:
    """The id that git gives these contents."""
    return sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
