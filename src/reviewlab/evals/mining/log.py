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

from reviewlab.analysis.languages.registry import LANGUAGES
from reviewlab.core.paths import is_lock_file, is_test, suffix
from reviewlab.core.text import decode_line, decode_path
from reviewlab.evals.cases.clones import format_date, resolve_commit
from reviewlab.git.repository import GitError, Repository
from reviewlab.runtime.workers.pool import core_count

MAX_FILES = 20
MAX_LINES = 400

_UNPARSED_SUFFIXES = {"kt", "rs", "c", "h", "cc", "cpp", "hpp"}  # no parser here, but C's comments and strings
_SUFFIXES = {ending for entry in LANGUAGES for ending in entry.suffixes} - {"pyi", "pyw"} | _UNPARSED_SUFFIXES
CODE_PATHSPECS = [f":(icase)*.{ending}" for ending in sorted(_SUFFIXES)]
_REQUIREMENTS = re.compile(r"(^|/)(requirements[\w-]*\.txt|go\.mod|composer\.json|Directory\.Packages\.props)$")
_NOT_THE_PRODUCT = re.compile(
    r"(^|/)(docs?|examples?|samples?|demos?|benchmarks?|vendor|third_party|node_modules|specs?|testing)/"
    r"|(^|/)(setup|noxfile|_?version)\.py$|\.(min\.js|d\.ts|pb\.go|[dD]esigner\.cs|(config|stories)\.[cm]?[jt]sx?)$"
    r"|(^|/)((\w+_)?dist|[lL]ocales?|lang|i18n|translations)/"
)
_JAVA_PACKAGE = re.compile(r"(?<=src/main/)(java|kotlin)/.*/")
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
    """The commits of a history, newest first, and the `changes` of each to the product, from its first parent."""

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

    def _read_changes(self) -> list[dict[str, SourceChange]]:
        """Only trees are read for this, which is quick."""

        def list_files(entries: Sequence[LogEntry]) -> str:
            return decode_path(self.repository.run(*_TREE_LISTING, stdin=_ask(entries)))

        files: dict[str, list[tuple[str, str]]] = {entry.id: [] for entry in self.entries}
        fields = iter(_list_in_batches(list_files, self.entries).split("\0")[:-1])
        for field in fields:
            if field[0] != ":":
                current = files[field]
            else:
                current.append((field, next(fields)))
        return [dict(_find_source_changes(listed)) for listed in files.values()]

    def read_sources(self, entries: Sequence[LogEntry]) -> dict[str, CommitStat]:
        """As `read_stats`, but `tests` may be left out, which spares git most of its diffs."""
        edited, others, pathspecs = [], [], set[str]()
        for entry in entries:
            if not all(change.old_blob for change in self.changes[entry.age].values()):
                others.append(entry)  # it may have moved a file, from anywhere
            elif self.changes[entry.age]:
                edited.append(entry)
                pathspecs.update(map(_widen, self.changes[entry.age]))
        empty = {entry.id: CommitStat(entry, [], []) for entry in entries}
        narrow = sorted(pathspecs) if len(pathspecs) <= len(CODE_PATHSPECS) else CODE_PATHSPECS
        return empty | self.read_stats(edited, narrow) | self.read_stats(others)

    def read_stats(self, entries: Sequence[LogEntry], pathspecs: list[str] = CODE_PATHSPECS) -> dict[str, CommitStat]:
        """The files of each commit, by id. A merge is diffed with its first parent; a shallow root has none."""
        stats = {entry.id: CommitStat(entry, [], []) for entry in entries}
        known = [stat.entry for stat in stats.values() if stat.entry.parents or not self.repository.is_shallow]
        known.sort(key=lambda entry: entry.age)  # neighbours are packed together
        listing = _list_in_batches(partial(self._list_files, pathspecs), known)
        for commit, old_path, path, raw, counts in _parse_listing(listing):
            old_mode, new_mode, old_blob, new_blob, status = raw[1:].split()
            if is_product(path) and old_mode in _FILE_MODES and new_mode in _FILE_MODES:
                # Git gives no counts for a file that an attribute calls binary.
                added, removed = (int(number.replace("-", "0")) for number in counts.split("\t", 2)[:2])
                sides = None if status == "A" else old_blob, None if status == "D" else new_blob
                stats[commit].sources.append(SourceStat(path, old_path, sides, added, removed))
            elif status != "D" and _is_test_file(path):
                stats[commit].tests.append(path)
        return stats

    def find_dependency_changes(self, entries: Sequence[LogEntry]) -> set[str]:
        """The ids of those that change a lock file or a list of requirements."""
        listing = ("diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-renames")
        commits, current, ids = set(), "", {entry.id for entry in entries}
        for field in decode_path(self.repository.run(*listing, stdin=_ask(entries))).split("\0"):
            if field in ids:
                current = field
            elif is_lock_file(field) or _REQUIREMENTS.search(field):
                commits.add(current)
        return commits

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


def _find_source_changes(files: list[tuple[str, str]]) -> Iterator[tuple[str, SourceChange]]:
    """From a commit's raw lines, which end in a status, and their paths."""
    deletes = any(raw[-1] == "D" for raw, _ in files)
    for raw, path in files:
        if is_product(path):
            yield path, SourceChange(raw.split()[2] if raw[-1] == "M" else None, raw[-1] == "A" and not deletes)


@lru_cache(maxsize=1 << 14)
def _widen(path: str) -> str:
    """A pathspec for this file and those like it. Git is slow with many, and tests are seldom in the same folder."""
    folder = re.match(r"(src/main/|\w[\w.-]*/)?", path)
    return f"{folder[0] if folder else ''}*.{path.rpartition('.')[2]}"


def _ask(entries: Sequence[LogEntry]) -> bytes:
    return "".join(f"{' '.join([entry.id, *entry.parents[:1]])}\n" for entry in entries).encode()


@lru_cache(maxsize=1 << 14)
def is_product(path: str) -> bool:
    # A package may well be called `com.example`.
    return suffix(path) in _SUFFIXES and not (is_test(path) or _NOT_THE_PRODUCT.search(_JAVA_PACKAGE.sub("", path)))


@lru_cache(maxsize=1 << 14)
def _is_test_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return suffix(name) in _SUFFIXES and is_test(name) and name != "conftest.py"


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
