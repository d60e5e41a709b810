"""Presumed-clean commits, each as like a faulty case in language and size as can be, so that size is no clue."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from reviewlab.evals.mining.edits import Edit, is_telling, language_of, read_edits, size_of
from reviewlab.evals.mining.log import Footprint, GitLog, LogEntry
from reviewlab.evals.mining.messages import is_release

_CHOICE = 3  # commits in hand for each one that is wanted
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
        return cls(language_of(path), added.bit_length(), removed.bit_length(), (growth > 0) - (growth < 0))

    def distance(self, other: "CommitSize") -> int:
        more, fewer = self.added - other.added, self.removed - other.removed
        size = abs(more) + abs(fewer) + abs(more - fewer) + _OTHER_TREND * abs(self.trend - other.trend)
        return size + _OTHER_LANGUAGE * (self.language != other.language)


class Suspicion:
    """The lines that fixes had to mend. A commit that wrote one, or took out one that a fix put back, is not clean."""

    def __init__(self) -> None:
        self.commits: set[str] = set()
        self._youngest_fix: dict[int, int] = {}

    def note(self, fix: LogEntry, edit: Edit) -> None:
        for file in edit:
            keys = [_key(file.old_path, "+", file.old[at - 1]) for at in file.faulty_lines()]
            keys += (_key(file.old_path, "-", x) for block in file.blocks for x in file.added(block) if is_telling(x))
            for key in keys:
                self._youngest_fix[key] = min(fix.age, self._youngest_fix.get(key, fix.age))

    def falls_on(self, entry: LogEntry, edit: Edit) -> bool:
        keys = (
            _key(file.path, mark, line)
            for file in edit
            for block in file.blocks
            for mark, lines in (("+", file.added(block)), ("-", file.removed(block)))
            for line in lines
        )
        return any(self._youngest_fix.get(key, entry.age) < entry.age for key in keys)


def _key(path: str, mark: str, line: str) -> int:
    # By the file's name alone, since files move.
    return hash((path.rpartition("/")[2], mark, line.strip()))


def shape_of(edit: Edit) -> CommitSize:
    growth = sum(len(file.after or "") - len(file.before or "") for file in edit)
    return CommitSize.of(edit[0].path, *size_of(edit), growth if abs(growth) > _SLIGHT else 0)


def choose_controls(
    log: GitLog, ordinary: Collection[LogEntry], shapes: Sequence[CommitSize], oldest: int, suspicion: Suspicion
) -> Iterator[tuple[LogEntry, Edit]]:
    """One for each shape, while they last. Commits no older than `oldest` come first: their fixes have been read."""
    waiting = [each for each in ordinary if len(each.parents) == 1 and each.id not in suspicion.commits]
    waiting.sort(key=lambda entry: (entry.age > oldest, entry.id))
    pool = _Pool(log, waiting, _CHOICE * len(shapes))
    while taken := [(shape, *found) for shape in shapes if (found := pool.take(shape))]:
        taken.sort(key=lambda each: each[2].entry.age)
        shapes, edits = [], read_edits(log.repository, [footprint for *_, footprint in taken])
        for (wanted, guessed, footprint), edit in zip(taken, edits, strict=True):
            if not edit or suspicion.falls_on(footprint.entry, edit):
                shapes.append(wanted)
            elif wanted.distance(actual := shape_of(edit)) > wanted.distance(guessed):
                pool.put(actual, footprint)
                shapes.append(wanted)
            else:
                yield footprint.entry, edit


class _Pool:
    """A commit's shape is first guessed from git's counts, which are of lines and include comments."""

    def __init__(self, log: GitLog, waiting: list[LogEntry], size: int) -> None:
        self._log, self._waiting, self._size = log, waiting, size
        self._by_shape: dict[CommitSize, list[Footprint]] = defaultdict(list)
        self._nearest: dict[CommitSize, list[CommitSize]] = {}

    def take(self, shape: CommitSize) -> tuple[CommitSize, Footprint] | None:
        while self._waiting and not any(held for each, held in self._by_shape.items() if each.trend == shape.trend):
            self._fill()
        if shape not in self._nearest:
            self._nearest[shape] = sorted(self._by_shape, key=shape.distance)
        return next(((each, self._by_shape[each].pop()) for each in self._nearest[shape] if self._by_shape[each]), None)

    def put(self, shape: CommitSize, footprint: Footprint) -> None:
        if shape not in self._by_shape:
            self._nearest.clear()
        self._by_shape[shape].append(footprint)

    def _fill(self) -> None:
        held = 0
        while self._waiting and held < self._size:
            batch, self._waiting = self._waiting[: self._size], self._waiting[self._size :]
            batch = [entry for entry in batch if not is_release(entry.subject)]
            for each in (each for each in self._log.footprints(batch).values() if each.is_one_review):
                added, removed = sum(x.added for x in each.sources), sum(x.removed for x in each.sources)
                self.put(CommitSize.of(each.sources[0].path, added, removed, added - removed), each)
                held += 1
