"""Reads a history's commits and the files that they change, many commits to a git process."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from reviewlab.core.text import decode_line, decode_path
from reviewlab.evals.cases.clones import format_date, resolve_commit
from reviewlab.evals.mining.paths import CODE_PATHSPECS, is_product, is_test_file, lists_dependencies
from reviewlab.git.repository import GitError, Repository
from reviewlab.runtime.workers.pool import core_count

MAX_FILES = 20
MAX_LINES = 400

_LISTING = ("diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--numstat", "-M", "-l100", "--no-textconv")
_TREE_LISTING = ("diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--no-renames")
_MIN_BATCH = 500  # of commits, for a git process to be worth its start
_FILE_MODES = ("100644", "100755", "000000")


class LogEntry(NamedTuple):
    """A commit. Its `age` is its place in the log, where the newest is 0, and `time` is when it was authored."""

    id: str
    parents: list[str]
    subject: str
    message: str
    age: int
    time: int

    @property
    def date(self) -> str:
        return format_date(self.time)


class SourceStat(NamedTuple):
    """A changed file of the product's code. `blobs` are the old and the new, with None for an absent side."""

    path: str
    old_path: str
    blobs: tuple[str | None, str | None]
    added: int
    removed: int


class SourceChange(NamedTuple):
    """A changed file, before any diff. It has an `old_blob` if edited in place, and `is_new` if it cannot be a move."""

    old_blob: str | None
    is_new: bool


class ChangedPaths(NamedTuple):
    """What the trees alone tell of a commit: the `sources` that it changed, and the `tests` that it wrote."""

    sources: dict[str, SourceChange]
    tests: list[str]
    has_dependencies: bool

    @classmethod
    def of(cls, files: list[tuple[str, str]]) -> "ChangedPaths":
        """From a commit's raw lines, which end in a status, and their paths."""
        deletes = any(raw[-1] == "D" for raw, _ in files)
        sources = {
            path: SourceChange(raw.split()[2] if raw[-1] == "M" else None, raw[-1] == "A" and not deletes)
            for raw, path in files
            if is_product(path)
        }
        tests = [path for raw, path in files if raw[-1] != "D" and is_test_file(path)]
        return cls(sources, tests, any(lists_dependencies(path) for _, path in files))


class CommitStat(NamedTuple):
    """The files that a commit changed: `sources` of the product, and the `tests` that it wrote."""

    entry: LogEntry
    sources: list[SourceStat]
    tests: list[str]

    @property
    def is_reviewable(self) -> bool:
        lines = sum(source.added + source.removed for source in self.sources)
        return 0 < len(self.sources) <= MAX_FILES and lines <= MAX_LINES


class GitLog:
    """The commits of a history, newest first, and the `changes` of each from its first parent."""

    def __init__(self, repository: Repository, revision: str, limit: int | None) -> None:
        self.repository = repository
        self.head = head = resolve_commit(repository, revision)
        listing = repository.run("rev-list", "--format=%at %P%n%B%x00", f"--max-count={limit or -1}", head, "--")
        self.entries: list[LogEntry] = []
        for age, text in enumerate(decode_line(listing).split("\0\n")[:-1]):
            heading, facts, message = text.split("\n", 2)
            time, _, parents = facts.partition(" ")
            subject = message.partition("\n")[0].strip()
            commit = heading.removeprefix("commit ")
            self.entries.append(LogEntry(commit, parents.split(), subject, message, age, int(time or 0)))
        self.changes = self._read_changes()

    @contextmanager
    def use_commit_graph(self) -> Iterator[None]:
        """Makes `git blame` several times as fast. The graph is kept outside the clone, which is only read."""
        plain, name = self.repository, "GIT_ALTERNATE_OBJECT_DIRECTORIES"
        with TemporaryDirectory() as folder:
            Path(folder, "info").mkdir()
            folders = os.pathsep.join(filter(None, [folder, os.environ.get(name)]))
            with Repository(plain.root, bare=plain.bare, variables={name: folders}) as self.repository:
                write = ("commit-graph", "write", "--object-dir", folder, "--stdin-commits", "--changed-paths")
                self.repository.attempt(*write, f"--max-new-filters={len(self.entries)}", stdin=self.head.encode())
                yield
        self.repository = plain

    def find(self, start: str) -> LogEntry | None:
        """Finds a commit by its id, which may be abbreviated."""
        index = bisect_left(self._by_id, start, key=lambda entry: entry.id)
        found = [entry for entry in self._by_id[index : index + 2] if entry.id.startswith(start)]
        return found[0] if len(found) == 1 else None

    def read_stats(self, entries: Sequence[LogEntry]) -> dict[str, CommitStat]:
        """The files of each commit, by id. A merge is diffed with its first parent; a shallow root has none."""
        stats = {entry.id: CommitStat(entry, [], self.changes[entry.age].tests) for entry in entries}
        edits, others, pathspecs = [], [], set[str]()
        for entry in sorted((stat.entry for stat in stats.values()), key=lambda entry: entry.age):  # as they are packed
            sources = self.changes[entry.age].sources
            if sources and all(change.old_blob for change in sources.values()):
                edits.append(entry)
                pathspecs.update(map(_widen, sources))
            elif sources and (entry.parents or not self.repository.is_shallow):
                others.append(entry)  # it may have moved a file, from anywhere
        narrow = sorted(pathspecs) if len(pathspecs) <= len(CODE_PATHSPECS) else CODE_PATHSPECS
        listing = _list_in_batches(partial(self._list_files, narrow), edits)
        listing += _list_in_batches(partial(self._list_files, CODE_PATHSPECS), others)
        for commit, old_path, path, raw, counts in _parse_listing(listing):
            old_mode, new_mode, old_blob, new_blob, status = raw[1:].split()
            if is_product(path) and old_mode in _FILE_MODES and new_mode in _FILE_MODES:
                # Git gives no counts for a file that an attribute calls binary.
                added, removed = (int(number.replace("-", "0")) for number in counts.split("\t", 2)[:2])
                sides = None if status == "A" else old_blob, None if status == "D" else new_blob
                stats[commit].sources.append(SourceStat(path, old_path, sides, added, removed))
        return stats

    def _read_changes(self) -> list[ChangedPaths]:
        def list_files(entries: Sequence[LogEntry]) -> str:
            return decode_path(self.repository.run(*_TREE_LISTING, stdin=_ask(entries)))

        files: dict[str, list[tuple[str, str]]] = {entry.id: [] for entry in self.entries}
        fields = iter(_list_in_batches(list_files, self.entries).split("\0")[:-1])
        for field in fields:
            if field[0] != ":":
                current = files[field]
            else:
                current.append((field, next(fields)))
        return list(map(ChangedPaths.of, files.values()))

    def _list_files(self, pathspecs: list[str], entries: Sequence[LogEntry]) -> str:
        """A commit is left out if the clone lacks one of its blobs, as a copy without large files does."""
        try:
            return decode_path(self.repository.run(*_LISTING, "--", *pathspecs, stdin=_ask(entries)))
        except GitError as error:
            if "unable to read" not in error.cause:
                raise
        half = len(entries) // 2
        return "".join(self._list_files(pathspecs, part) for part in (entries[:half], entries[half:])) if half else ""

    @cached_property
    def _by_id(self) -> list[LogEntry]:
        return sorted(self.entries)


def _list_in_batches(list_files: Callable[[Sequence[LogEntry]], str], entries: Sequence[LogEntry]) -> str:
    size = max(len(entries) // (cores := core_count()) + 1, _MIN_BATCH)
    with ThreadPoolExecutor(cores) as threads:
        return "".join(threads.map(list_files, (entries[at : at + size] for at in range(0, len(entries), size))))


@lru_cache(maxsize=1 << 14)
def _widen(path: str) -> str:
    """A pathspec for this file and those like it. Git is slow with many, and tests are seldom in the same folder."""
    folder = re.match(r"(src/main/|\w[\w.-]*/)?", path)
    return f"{folder[0] if folder else ''}*.{path.rpartition('.')[2]}"


def _ask(entries: Sequence[LogEntry]) -> bytes:
    return "".join(f"{' '.join([entry.id, *entry.parents[:1]])}\n" for entry in entries).encode()


def _parse_listing(listing: str) -> Iterator[tuple[str, str, str, str, str]]:
    """Parses `git diff-tree --stdin --raw --numstat -z`.

    A commit's id is followed by a raw line and a path for each file, and then by each file's counts. A moved file
    has both its paths after its raw line, and again after its counts.
    """
    fields, index = listing.split("\0"), 0
    while commit := fields[index]:
        index, files = index + 1, []
        while (raw := fields[index]).startswith(":"):
            is_moved = " R" in raw
            files.append((fields[index + 1], fields[index + 1 + is_moved], raw))
            index += 2 + is_moved
        for old_path, path, raw in files:
            yield commit, old_path, path, raw, fields[index]
            index += 1 if old_path == path else 3
