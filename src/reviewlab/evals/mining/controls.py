"""Chooses controls: presumed-clean commits that match the faulty cases in language and size, so neither is a clue."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from reviewlab.core.paths import language_name
from reviewlab.evals.mining.edits import CodeChange, count_lines, is_traceable, read_edits
from reviewlab.evals.mining.log import CommitStat, GitLog, LogEntry
from reviewlab.evals.mining.messages import is_release

_OVERSAMPLING = 3  # candidates read for each control that is wanted
_OTHER_LANGUAGE, _OTHER_TREND = 100, 6
_SLIGHT = 8  # characters, within which a change neither grows nor shrinks the code


class CommitSize(NamedTuple):
    """The numbers of added and removed lines, to the nearest power of two.

    `trend` is 1 if the code grows and -1 if it shrinks. Most undone fixes shrink it, and most commits do not.
    """

    language: str
    added: int
    removed: int
    trend: int

    @classmethod
    def of(cls, path: str, added: int, removed: int, growth: int) -> "CommitSize":
        return cls(language_name(path), added.bit_length(), removed.bit_length(), (growth > 0) - (growth < 0))

    def distance(self, other: "CommitSize") -> int:
        more, fewer = self.added - other.added, self.removed - other.removed
        gap = abs(more) + abs(fewer) + abs(more - fewer) + _OTHER_TREND * abs(self.trend - other.trend)
        return gap + _OTHER_LANGUAGE * (self.language != other.language)


class SuspectIndex:
    """The commits that cannot be controls: culprits, and those whose lines a later fix changed or restored."""

    def __init__(self) -> None:
        self.commits: set[str] = set()
        self._youngest_fix: dict[int, int] = {}

    def add_fix(self, fix: LogEntry, edit: CodeChange) -> None:
        for file in edit:
            keys = [_hash_line(file.old_path, "+", file.old[number - 1]) for number in file.find_faulty_lines()]
            added = (line for block in file.blocks for line in file.added(block))
            keys += (_hash_line(file.old_path, "-", line) for line in added if is_traceable(line))
            for key in keys:
                self._youngest_fix[key] = min(fix.age, self._youngest_fix.get(key, fix.age))

    def includes(self, entry: LogEntry, edit: CodeChange) -> bool:
        keys = (
            _hash_line(file.path, mark, line)
            for file in edit
            for block in file.blocks
            for mark, lines in (("+", file.added(block)), ("-", file.removed(block)))
            for line in lines
        )
        return any(self._youngest_fix.get(key, entry.age) < entry.age for key in keys)


def _hash_line(path: str, mark: str, line: str) -> int:
    # By the file's name alone, since files move.
    return hash((path.rpartition("/")[2], mark, line.strip()))


def measure_size(edit: CodeChange) -> CommitSize:
    growth = sum(len(file.after or "") - len(file.before or "") for file in edit)
    return CommitSize.of(edit[0].path, *count_lines(edit), growth if abs(growth) > _SLIGHT else 0)


def choose_controls(
    log: GitLog, ordinary: Collection[LogEntry], sizes: Sequence[CommitSize], oldest: int, suspect_index: SuspectIndex
) -> Iterator[tuple[LogEntry, CodeChange]]:
    """Chooses one control for each size, while there are any.

    Commits no older than `oldest` come first, since every fix after them has been read.
    """
    waiting = [entry for entry in ordinary if len(entry.parents) == 1 and entry.id not in suspect_index.commits]
    waiting.sort(key=lambda entry: (entry.age > oldest, entry.id))
    pool = _ControlPool(log, waiting, _OVERSAMPLING * len(sizes))
    while taken := [(size, *found) for size in sizes if (found := pool.take(size))]:
        taken.sort(key=lambda choice: choice[2].entry.age)
        sizes, edits = [], read_edits(log.repository, [stat for *_, stat in taken])
        for (wanted, guessed, stat), edit in zip(taken, edits, strict=True):
            if not edit or suspect_index.includes(stat.entry, edit):
                sizes.append(wanted)
            elif wanted.distance(actual := measure_size(edit)) > wanted.distance(guessed):
                pool.put(actual, stat)
                sizes.append(wanted)
            else:
                yield stat.entry, edit


class _ControlPool:
    """Candidates by size. That is first estimated from git's counts, which are of lines and include comments."""

    def __init__(self, log: GitLog, waiting: list[LogEntry], capacity: int) -> None:
        self._log, self._waiting, self._capacity = log, waiting, capacity
        self._by_size: dict[CommitSize, list[CommitStat]] = defaultdict(list)
        self._nearest: dict[CommitSize, list[CommitSize]] = {}

    def take(self, size: CommitSize) -> tuple[CommitSize, CommitStat] | None:
        while self._waiting and not any(held for other, held in self._by_size.items() if other.trend == size.trend):
            self._fill()
        if size not in self._nearest:
            self._nearest[size] = sorted(self._by_size, key=size.distance)
        nearest = next((other for other in self._nearest[size] if self._by_size[other]), None)
        return nearest and (nearest, self._by_size[nearest].pop())

    def put(self, size: CommitSize, stat: CommitStat) -> None:
        if size not in self._by_size:
            self._nearest.clear()
        self._by_size[size].append(stat)

    def _fill(self) -> None:
        held = 0
        while self._waiting and held < self._capacity:
            batch, self._waiting = self._waiting[: self._capacity], self._waiting[self._capacity :]
            batch = [entry for entry in batch if not is_release(entry.subject)]
            for stat in (stat for stat in self._log.read_stats(batch).values() if stat.is_reviewable):
                added, removed = sum(file.added for file in stat.sources), sum(file.removed for file in stat.sources)
                self.put(CommitSize.of(stat.sources[0].path, added, removed, added - removed), stat)
                held += 1
