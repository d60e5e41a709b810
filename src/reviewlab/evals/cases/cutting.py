"""Chooses test cases among those that shared files connect. A set of cases is the bits of an integer here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from hashlib import sha256
from operator import or_
from typing import NamedTuple

from reviewlab.evals.cases.overlap import CaseGroup, FileKey

TEST_SHARE, MAX_TEST_SHARE = 0.2, 0.27

_ROUNDS = 50  # candidates are ranked again whenever one in so many cases has moved


class _Choice(NamedTuple):
    """Some test `cases`, and the `conflicts` that they keep out of the train split, themselves among them."""

    cases: int = 0
    conflicts: int = 0

    def join(self, other: "_Choice") -> "_Choice":
        return _Choice(self.cases | other.cases, self.conflicts | other.conflicts)

    def measure_share(self, total: int) -> float:
        return self.cases.bit_count() / (self.cases.bit_count() + total - self.conflicts.bit_count())

    def measure_miss(self, total: int) -> float:
        return abs(self.measure_share(total) - TEST_SHARE)


def hash_name(name: str) -> int:
    return int.from_bytes(sha256(name.casefold().encode(errors="replace")).digest()[:8])


def choose_by_files(groups: Sequence[CaseGroup], similar: Mapping[FileKey, set[FileKey]]) -> list[CaseGroup]:
    """The test cases, chosen greedily. There are none if each case shares code with all the others."""
    members, total = [], 0
    for group in groups:
        members.append(((1 << len(group.ids)) - 1) << total)
        total += len(group.ids)
    candidates = [one for one in _list_candidates(groups, members, similar) if one.conflicts.bit_count() < total]
    chosen = _Choice()
    while (grown := _grow(chosen, candidates, total)) != chosen:
        chosen = grown
    if not chosen.cases:
        chosen = min(candidates, key=lambda one: one.measure_miss(total), default=chosen)
    return [group for group, bits in zip(groups, members, strict=True) if bits & chosen.cases]


def _grow(chosen: _Choice, candidates: list[_Choice], total: int) -> _Choice:
    """Adds a few of the candidates that take least from the train split for each test case that they bring."""
    goal, free, untested = chosen.cases.bit_count() + total / _ROUNDS, ~chosen.conflicts, ~chosen.cases
    costs = [
        ((one.conflicts & free).bit_count() / gain, index)
        for index, one in enumerate(candidates)
        if (gain := (one.cases & untested).bit_count())
    ]
    for _, index in sorted(costs):
        more = chosen.join(candidates[index])
        if more.measure_share(total) <= MAX_TEST_SHARE and more.measure_miss(total) < chosen.measure_miss(total):
            chosen = more
            if chosen.cases.bit_count() >= goal:
                break
    return chosen


def _list_candidates(
    groups: Sequence[CaseGroup], members: list[int], similar: Mapping[FileKey, set[FileKey]]
) -> list[_Choice]:
    """All the cases within one case's files, or within those and their like, in the order of a hash."""
    holding: dict[FileKey, int] = defaultdict(int)
    related_to: dict[FileKey, int] = defaultdict(int)
    for group, bits in zip(groups, members, strict=True):
        for file in group.files:
            holding[file] |= bits
        for file in group.related:
            related_to[file] |= bits
    exact: dict[frozenset[FileKey], _Choice] = defaultdict(_Choice)
    names: dict[frozenset[FileKey], str] = {}
    for group, bits in zip(groups, members, strict=True):
        conflicts = _unite(holding[file] for file in group.related) | _unite(related_to[file] for file in group.files)
        files = frozenset(group.files or [FileKey("", min(group.ids))])
        exact[files] = exact[files].join(_Choice(bits, bits | conflicts))
        names[files] = min(names.get(files, group.ids[0]), *group.ids)
    # A set of files is inside another only if its rarest file is.
    by_rarest: dict[FileKey, list[frozenset[FileKey]]] = defaultdict(list)
    for files in exact:
        by_rarest[min(files, key=lambda file: holding[file].bit_count())].append(files)
    candidates = []
    for files in sorted(exact, key=lambda files: hash_name(names[files])):
        for wider in dict.fromkeys([files, files.union(*(similar[file] for file in files))]):
            inside = (exact[other] for file in wider for other in by_rarest[file] if other <= wider)
            candidates.append(reduce(_Choice.join, inside))
    return candidates


def _unite(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)
