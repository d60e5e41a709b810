"""The newest commit that `git blame -w` names for some lines, mostly found without starting git.

Blame's first steps are usually plain: a commit leaves the file alone, or changes it away from the lines. Those are
taken here, and git is asked from the first commit at which the answer would depend on how a diff is drawn.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from itertools import accumulate

from reviewlab.evals.mining.edits import count_common_ends
from reviewlab.evals.mining.log import GitLog, LogEntry
from reviewlab.evals.mining.paths import is_product
from reviewlab.git.history import GitHistory


class Blamer:
    """Follows lines back through a log."""

    def __init__(self, log: GitLog) -> None:
        self.log = log
        self._ages = ages = {entry.id: entry.age for entry in log.entries}
        self._first_parents = [ages.get(entry.parents[0]) if entry.parents else None for entry in log.entries]
        self._latest_times = list(accumulate((entry.time for entry in reversed(log.entries)), max))

    def find_horizon(self, since: int) -> int:
        """The age from which all commits were authored before this time."""
        return len(self._latest_times) - bisect_right(self._latest_times, since - 1)

    def find_newest(self, start: str, path: str, numbers: Collection[int], since: int) -> LogEntry | None:
        """None if it is not in the log. For one authored before the time `since`, any such commit may be given."""
        log, horizon = self.log, self.find_horizon(since)
        age, lines = self._ages.get(start), self._read_lines(f"{start}:{path}")
        while age is not None and is_product(path) and max(numbers) <= len(lines):
            if (age := self._find_change(age, path, horizon)) is None:
                break
            commit, change = log.entries[age], log.changes[age].sources.get(path)
            if not change or age >= horizon:
                return commit
            if len(commit.parents) > 1:
                # As in git, a file that a merge took whole is followed into that parent.
                merged, other = (log.repository.read_object(f"{id_}:{path}") for id_ in (commit.id, commit.parents[1]))
                if merged != other:
                    break
                age = self._ages.get(commit.parents[1])
                continue
            if change.is_new:
                return commit
            if not (change.old_blob and (old := self._read_lines(change.old_blob))):
                break
            if any(lines[number - 1] not in old for number in numbers):
                return commit
            if len(moved := list(_follow(numbers, old, lines))) < len(numbers):
                break
            age, numbers, lines = self._first_parents[age], moved, old
        return None if age is None else self._ask_git(age, path, numbers, horizon)

    def _find_change(self, age: int | None, path: str | None, horizon: int) -> int | None:
        """Goes down first parents to a commit that changes the file, or is too old."""
        changes, first_parents = self.log.changes, self._first_parents
        while age is not None and age < horizon and path not in changes[age].sources:
            age = first_parents[age]
        return age

    def _ask_git(self, age: int, path: str, numbers: Collection[int], horizon: int) -> LogEntry | None:
        log, end = self.log, self._find_change(self._first_parents[age], None, horizon)
        commits = log.entries[age].id if end is None else f"{log.entries[end].id}..{log.entries[age].id}"
        blamed = GitHistory(log.repository, commits).blame(path, numbers).values()
        ages = [self._ages[commit.id] for commit in blamed if commit.id in self._ages]
        return log.entries[min(ages)] if ages else None

    def _read_lines(self, name: str) -> list[bytes]:
        """Without their spaces, as `-w` compares them. There are none if the file cannot be read."""
        data, size = self.log.repository.read_object(name) or (b"", 0)
        return data.removesuffix(b"\n").translate(None, b" \t\r").split(b"\n") if 0 < size == len(data) else []


def _follow(numbers: Collection[int], old: list[bytes], new: list[bytes]) -> Iterator[int]:
    """The old numbers of those lines that any diff keeps: they are like none from the first change to the last."""
    head, tail = count_common_ends(old, new)
    changed = {*old[head : len(old) - tail], *new[head : len(new) - tail]}
    for number in numbers:
        if new[number - 1] not in changed:
            yield number if number <= head else number + len(old) - len(new)
