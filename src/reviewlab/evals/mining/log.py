"""A history's commits and the files that they touch. Git is asked about many commits at once, never one by one."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from typing import NamedTuple

from reviewlab.core.paths import is_test, suffix
from reviewlab.core.text import decode_line, decode_path
from reviewlab.evals.cases.clones import commit_named
from reviewlab.evals.mining.comments import LANGUAGES
from reviewlab.git.repository import Repository
from reviewlab.runtime.workers.pool import core_count

MAX_FILES = 20
MAX_LINES = 400

_NOT_THE_PRODUCT = re.compile(
    r"(^|/)(docs?|examples?|samples?|demos?|benchmarks?|vendor|third_party|node_modules|specs?|testing)/"
    r"|(^|/)(setup|noxfile|_?version)\.py$|\.min\.js$"
)
_JAVA_PACKAGE = re.compile(r"(?<=src/main/)(java|kotlin)/.*/")
_LISTING = ("diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--numstat", "-M", "-l100", "--no-textconv")
_LEAST_SHARE = 500  # of commits, for a git process to be worth its start
_FILE_MODES = ("100644", "100755", "000000")


class LogEntry(NamedTuple):
    """A commit. Its `age` is its place in the log, where the newest is 0."""

    id: str
    parents: list[str]
    subject: str
    message: str
    age: int


class Touch(NamedTuple):
    """A changed file of the product's code. `blobs` are the old and the new, with None for an absent side."""

    path: str
    old_path: str
    blobs: tuple[str | None, str | None]
    added: int
    removed: int


class Footprint(NamedTuple):
    """`tests` are the files of test code that the commit wrote."""

    entry: LogEntry
    sources: list[Touch]
    tests: list[str]

    @property
    def is_one_review(self) -> bool:
        lines = sum(each.added + each.removed for each in self.sources)
        return 0 < len(self.sources) <= MAX_FILES and lines <= MAX_LINES


class GitLog:
    def __init__(self, repository: Repository, revision: str, limit: int | None) -> None:
        self.repository = repository
        head = commit_named(repository, revision)
        listing = repository.run("rev-list", "--format=%P%n%B%x00", f"--max-count={limit or -1}", head, "--")
        self.entries = [_entry(text, age) for age, text in enumerate(decode_line(listing).split("\0\n")[:-1])]

    def find(self, start: str) -> LogEntry | None:
        """By its id, which may be abbreviated."""
        at = bisect_left(self._by_id, start, key=lambda entry: entry.id)
        found = [entry for entry in self._by_id[at : at + 2] if entry.id.startswith(start)]
        return found[0] if len(found) == 1 else None

    def footprints(self, entries: Sequence[LogEntry]) -> dict[str, Footprint]:
        """By id. A merge is compared with its first parent, and the edge of a shallow clone with nothing at all."""
        prints = {entry.id: Footprint(entry, [], []) for entry in entries}
        known = [each.entry for each in prints.values() if each.entry.parents or not self.repository.is_shallow]
        known.sort(key=lambda entry: entry.age)  # neighbours are packed together
        share = max(len(known) // (cores := core_count()) + 1, _LEAST_SHARE)
        with ThreadPoolExecutor(cores) as threads:
            shares = (known[at : at + share] for at in range(0, len(known), share))
            listing = "".join(threads.map(self._listing, shares))
        for commit, old_path, path, raw, counts in _changed_files(listing):
            old_mode, new_mode, old_blob, new_blob, status = raw[1:].split()
            if is_product(path) and old_mode in _FILE_MODES and new_mode in _FILE_MODES:
                # Git gives no counts for a file that an attribute calls binary.
                added, removed = (int(each.replace("-", "0")) for each in counts.split("\t", 2)[:2])
                sides = None if status == "A" else old_blob, None if status == "D" else new_blob
                prints[commit].sources.append(Touch(path, old_path, sides, added, removed))
            elif status != "D" and _holds_tests(path):
                prints[commit].tests.append(path)
        return prints

    def _listing(self, entries: Sequence[LogEntry]) -> str:
        asked = "".join(f"{' '.join([entry.id, *entry.parents[:1]])}\n" for entry in entries)
        return decode_path(self.repository.run(*_LISTING, stdin=asked.encode()))

    @cached_property
    def _by_id(self) -> list[LogEntry]:
        return sorted(self.entries)


@lru_cache(maxsize=1 << 14)
def is_product(path: str) -> bool:
    # A package may well be called `com.example`.
    return suffix(path) in LANGUAGES and not (is_test(path) or _NOT_THE_PRODUCT.search(_JAVA_PACKAGE.sub("", path)))


@lru_cache(maxsize=1 << 14)
def _holds_tests(path: str) -> bool:
    name = path.rpartition("/")[2]
    return suffix(name) in LANGUAGES and is_test(name) and name != "conftest.py"


def _entry(text: str, age: int) -> LogEntry:
    heading, parents, message = text.split("\n", 2)
    return LogEntry(heading.removeprefix("commit "), parents.split(), message.partition("\n")[0].strip(), message, age)


def _changed_files(listing: str) -> Iterator[tuple[str, str, str, str, str]]:
    """A commit's id is followed by a raw line and a path for each file, and then by each file's counts.

    A file that was moved has both its paths after its raw line, and again after its counts.
    """
    fields, at = listing.split("\0"), 0
    while commit := fields[at]:
        at, files = at + 1, []
        while (raw := fields[at]).startswith(":"):
            is_moved = " R" in raw
            files.append((fields[at + 1], fields[at + 1 + is_moved], raw))
            at += 2 + is_moved
        for old_path, path, raw in files:
            yield commit, old_path, path, raw, fields[at]
            at += 1 if old_path == path else 3
