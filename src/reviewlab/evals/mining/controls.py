"""Chooses controls: presumed-clean commits so like the faulty cases that only reading the code tells them apart."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import log2
from typing import NamedTuple

from reviewlab.core.paths import language_name
from reviewlab.evals.mining.edits import CodeChange, count_lines, hash_change, read_edits
from reviewlab.evals.mining.head import HeadIndex
from reviewlab.evals.mining.log import CommitStat, GitLog, LogEntry
from reviewlab.evals.mining.messages import is_release
from reviewlab.evals.mining.suspects import SuspectIndex

REACH = 100  # commits on each side of a faulty one, in time, among which its control is first looked for
_TRIED = 16  # candidates read for each control, at most
_READ_AT_ONCE = 4
_CLOSE_ENOUGH = 3
_OTHER_LANGUAGE, _OTHER_TREND, _OTHER_FATE = 100, 4, 8
_SLIGHT = 8  # characters, within which a change neither grows nor shrinks the code
_YEAR = 365 * 24 * 3600


class Form(NamedTuple):
    """What git's listing tells of a change. `trend` is 1 if the code grows, and -1 if it shrinks."""

    language: str
    added: int
    removed: int
    files: int
    adds_file: bool
    trend: int
    time: int

    @classmethod
    def estimate(cls, stat: CommitStat, is_reversed: bool) -> "Form":
        """From git's counts, which are of lines and include comments."""
        counts = sum(file.added for file in stat.sources), sum(file.removed for file in stat.sources)
        added, removed = counts[::-1] if is_reversed else counts
        adds_file = any(file.blobs[is_reversed] is None for file in stat.sources)
        language = language_name(stat.sources[0].path)
        return cls(language, added, removed, len(stat.sources), adds_file, _sign(added - removed), stat.entry.time)

    def distance(self, other: "Form") -> float:
        more, fewer = _ratio(self.added, other.added), _ratio(self.removed, other.removed)
        gap = abs(more) + abs(fewer) + abs(_ratio(self.files, other.files)) + (self.adds_file != other.adds_file)
        gap += _OTHER_TREND * abs(self.trend - other.trend) + abs(self.time - other.time) / _YEAR
        return gap + _OTHER_LANGUAGE * (self.language != other.language)


class Profile(NamedTuple):
    """A change's form, and what today's code shows of it: its added lines that are `gone`, and removed ones `restored`.

    A bug's lines are nearly always gone, so its control must be a commit whose lines were rewritten too.
    """

    form: Form
    is_reversed: bool
    gone: int
    restored: int

    @classmethod
    def of(cls, entry: LogEntry, edit: CodeChange, head: HeadIndex, is_reversed: bool) -> "Profile":
        growth = sum(len(file.after or "") - len(file.before or "") for file in edit)
        adds_file, trend = any(file.before is None for file in edit), _sign(growth) * (abs(growth) > _SLIGHT)
        form = Form(language_name(edit[0].path), *count_lines(edit), len(edit), adds_file, trend, entry.time)
        survival = head.measure(edit)
        return cls(form, is_reversed, survival.added - survival.kept, survival.restored)

    def distance(self, other: "Profile") -> float:
        fate = _compare_fates(self.gone, other.gone) + _compare_fates(self.restored, other.restored)
        return self.form.distance(other.form) + fate


@cache
def _compare_fates(own: int, theirs: int) -> float:
    return abs(_ratio(own, theirs)) + _OTHER_FATE * (bool(own) != bool(theirs))


@cache
def _ratio(one: int, other: int) -> float:
    return log2((one + 1) / (other + 1))


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


@dataclass
class ControlChooser:
    """Matches each faulty case with the nearest commit that is left, in the same direction."""

    log: GitLog
    head: HeadIndex
    suspect_index: SuspectIndex
    _stats: dict[str, CommitStat] = field(default_factory=dict)
    _profiles: dict[tuple[str, bool], Profile | None] = field(default_factory=dict)
    _originals: dict[int, str] = field(default_factory=dict)  # so that a cherry-pick is not a second candidate
    _taken: set[str] = field(default_factory=set)

    def choose(
        self, ordinary: Sequence[LogEntry], wanted: Sequence[Profile]
    ) -> Iterator[tuple[LogEntry, CodeChange, bool]]:
        """Each control with its change, and whether that is reversed. There are fewer only if no commit is left."""
        entries = [entry for entry in ordinary if len(entry.parents) == 1 and not is_release(entry.subject)]
        entries = [entry for entry in entries if entry.id not in self.suspect_index.commits]
        entries.sort(key=lambda entry: (entry.time, entry.id))
        chosen: list[tuple[CommitStat, bool]] = []
        reach, waiting = REACH, sorted(wanted, key=lambda profile: profile.is_reversed)
        while waiting:
            matches = list(zip(waiting, self._match(waiting, entries, reach), strict=True))
            chosen += [(stat, profile.is_reversed) for profile, stat in matches if stat]
            unmatched = [profile for profile, stat in matches if not stat]
            if reach >= len(entries) and len(unmatched) == len(waiting):
                break
            waiting, reach = unmatched, reach * 4
        edits = read_edits(self.log.repository, [stat for stat, _ in chosen])
        for (stat, is_reversed), edit in zip(chosen, edits, strict=True):
            yield stat.entry, [file.reverse() for file in edit] if is_reversed else edit, is_reversed

    def _match(self, wanted: list[Profile], entries: list[LogEntry], reach: int) -> list[CommitStat | None]:
        places = (bisect_left(entries, profile.form.time, key=lambda entry: entry.time) for profile in wanted)
        windows = [entries[max(place - reach, 0) : place + reach] for place in places]
        unread = {entry.id: entry for window in windows for entry in window if entry.id not in self._stats}
        self._stats |= self.log.read_stats(list(unread.values()))
        forms = {
            (commit, is_reversed): Form.estimate(stat, is_reversed)
            for is_reversed in {profile.is_reversed for profile in wanted}
            for commit, stat in self._stats.items()
            if stat.is_reviewable and (not is_reversed or all(all(file.blobs) for file in stat.sources))
        }
        ranked = []
        for profile, window in zip(wanted, windows, strict=True):
            keys = ((entry.id, profile.is_reversed) for entry in window if entry.id not in self._taken)
            usable = (key for key in keys if key in forms and self._profiles.get(key, True))
            ranked.append(sorted(usable, key=lambda key: profile.form.distance(forms[key])))
        unsure = list(zip(wanted, ranked, strict=True))
        for start in range(0, _TRIED, _READ_AT_ONCE):
            unsure = [(profile, keys) for profile, keys in unsure if not self._has_close(profile, keys)]
            self._read_profiles({key for _, keys in unsure for key in keys[start : start + _READ_AT_ONCE]})
        return [self._take(profile, keys) for profile, keys in zip(wanted, ranked, strict=True)]

    def _measure(self, wanted: Profile, keys: list[tuple[str, bool]]) -> Iterator[tuple[float, str]]:
        """The distance to each of these commits that has been read, and is left."""
        for key in filter(self._profiles.get, keys):
            if key[0] not in self._taken and (own := self._profiles[key]):
                yield wanted.distance(own), key[0]

    def _has_close(self, wanted: Profile, keys: list[tuple[str, bool]]) -> bool:
        return any(distance <= _CLOSE_ENOUGH for distance, _ in self._measure(wanted, keys))

    def _take(self, wanted: Profile, keys: list[tuple[str, bool]]) -> CommitStat | None:
        _, commit = min(self._measure(wanted, keys), default=(0, ""))
        self._taken.add(commit)
        return self._stats.get(commit)

    def _read_profiles(self, keys: set[tuple[str, bool]]) -> None:
        unread = sorted(keys - self._profiles.keys(), key=lambda key: self._stats[key[0]].entry.age)
        stats = [self._stats[commit] for commit, _ in unread]
        for key, stat, edit in zip(unread, stats, read_edits(self.log.repository, stats), strict=True):
            is_first = self._originals.setdefault(hash_change(stat.entry.subject, edit), key[0]) == key[0]
            is_usable = edit and is_first and not self.suspect_index.includes(stat.entry, edit)
            shown = [file.reverse() for file in edit] if key[1] else edit
            self._profiles[key] = Profile.of(stat.entry, shown, self.head, key[1]) if is_usable else None
