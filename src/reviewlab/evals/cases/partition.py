"""Divides cases into a train and a test split that share no code, with as few as possible left out of both."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import reduce
from hashlib import sha256
from operator import or_
from typing import NamedTuple

from reviewlab.evals.cases.overlap import FileKey, OverlapIndex

MIXED = "mixed"  # the split of a case that shares code with both of the others

_TEST_SHARE, _MAX_TEST_SHARE = 0.2, 0.27
_ROUNDS = 100  # candidates are ranked again once this fraction of the cases has moved


def split_by_name(name: str) -> str:
    """`train` or `test` by a hash, for what shares nothing with the rest of its set."""
    digest = sha256(name.casefold().encode(errors="replace")).digest()
    return "test" if int.from_bytes(digest[:8]) % round(1 / _TEST_SHARE) == 0 else "train"


class _Candidate(NamedTuple):
    """Cases that can move to the test split together, and all that must then stay out of the train split."""

    cases: int
    conflicts: int
    name: str


class Partitioner:
    """Finds the splits of the cases in an index. A set of cases is the bits of an integer, in the order of `ids`."""

    def __init__(self, index: OverlapIndex) -> None:
        self._index = index
        self._ids: list[str] = []
        self._members: list[int] = []
        self._holding: dict[FileKey, int] = defaultdict(int)
        related_to: dict[FileKey, int] = defaultdict(int)
        related = [index.find_related(group) for group in index.groups]
        for group, files in zip(index.groups, related, strict=True):
            self._members.append(members := ((1 << len(group.ids)) - 1) << len(self._ids))
            self._ids += group.ids
            for file in group.files:
                self._holding[file] |= members
            for file in files:
                related_to[file] |= members
        self._conflicts = [
            members | _unite(self._holding[file] for file in files) | _unite(related_to[file] for file in group.files)
            for group, files, members in zip(index.groups, related, self._members, strict=True)
        ]
        self._projects = self._find_projects()
        self._is_by_repo = len(self._projects) > 1

    def assign(self) -> dict[str, str]:
        """Each case's split. All are `train` if no two of them are free of each other's code."""
        everything, test, conflicts = (1 << len(self._ids)) - 1, 0, 0
        candidates = [one for one in self._list_candidates() if one.conflicts != everything]
        candidates.sort(key=lambda one: sha256(one.name.encode(errors="replace")).digest())
        while (grown := self._grow(test, conflicts, candidates)) != (test, conflicts):
            test, conflicts = grown
        if candidates and not test:
            test, conflicts, _ = min(candidates, key=lambda one: self._measure_miss(one.cases, one.conflicts))
        splits = dict.fromkeys(self._ids, "train") | dict.fromkeys(self._list_ids(conflicts), MIXED)
        return splits | dict.fromkeys(self._list_ids(test), "test")

    def complete(self, chosen: dict[str, str]) -> dict[str, str]:
        """Adds the cases that have no split, each on the side with which it shares code."""
        sides = {name: self._select(chosen, name) for name in ("train", "test")}
        splits = self.assign() | chosen
        for group, members, conflicts in zip(self._index.groups, self._members, self._conflicts, strict=True):
            if group.ids[0] not in chosen:
                conflicts |= _unite(one.cases for one in self._projects if one.cases & members and self._is_by_repo)
                near = [name for name, cases in sides.items() if cases & conflicts] or [splits[group.ids[0]]]
                split = near[0] if len(near) == 1 else MIXED
                splits |= dict.fromkeys(group.ids, split)
                if split in sides:
                    sides[split] |= members
        return splits

    def find_leaks(self, splits: dict[str, str]) -> list[str]:
        """The test cases that share code with a train case."""
        train, test = (self._select(splits, name) for name in ("train", "test"))
        pairs = zip(self._members, self._conflicts, strict=True)
        return self._list_ids(test & _unite(members for members, conflicts in pairs if conflicts & train))

    def is_sound(self, splits: dict[str, str]) -> bool:
        """Whether these splits share no code, nor a repository where there are several."""
        train, test = (self._select(splits, name) for name in ("train", "test"))
        is_cut = self._is_by_repo and any(one.cases & train and one.cases & test for one in self._projects)
        return not is_cut and not self.find_leaks(splits)

    def _grow(self, test: int, conflicts: int, candidates: list[_Candidate]) -> tuple[int, int]:
        """Adds a few of the candidates that take least from the train split for each test case that they bring."""
        goal = test.bit_count() + len(self._ids) / _ROUNDS
        costs = {
            one: (one.conflicts & ~conflicts).bit_count() / gain
            for one in candidates
            if (gain := (one.cases & ~test).bit_count())
        }
        for candidate in sorted(costs, key=costs.__getitem__):
            more, barred = test | candidate.cases, conflicts | candidate.conflicts
            is_small = self._measure_share(more, barred) <= _MAX_TEST_SHARE
            if is_small and self._measure_miss(more, barred) < self._measure_miss(test, conflicts):
                test, conflicts = more, barred
                if test.bit_count() >= goal:
                    break
        return test, conflicts

    def _list_candidates(self) -> list[_Candidate]:
        """Whole repositories if there are several. Otherwise all cases within one's files, or those and their like."""
        groups, by_repo = self._index.groups, self._is_by_repo
        candidates = list(self._projects) if by_repo else []
        exact: dict[frozenset[FileKey], _Candidate] = {}
        for group, members, conflicts in zip(groups, self._members, self._conflicts, strict=True):
            if not (by_repo and group.repo):
                files = frozenset(group.files or [FileKey("", min(group.ids))])
                own = _Candidate(members, conflicts, " ".join(sorted(file.path for file in files)))
                exact[files] = _join([exact.get(files, own), own])
        # A set of files is inside another only if its rarest file is.
        by_rarest: dict[FileKey, list[frozenset[FileKey]]] = defaultdict(list)
        for files in exact:
            by_rarest[min(files, key=lambda file: self._holding[file].bit_count())].append(files)
        for files, own in exact.items():
            for wider in {files, files.union(*(self._index.similar[file] for file in files))}:
                inside = (exact[other] for file in wider for other in by_rarest[file] if other <= wider)
                candidates.append(_join(inside)._replace(name=f"{own.name} {len(wider)}"))
        return candidates

    def _find_projects(self) -> list[_Candidate]:
        """The named repositories. A fork, or a clone under another name, is one with its original."""
        files = [file for file in self._holding if file.repo]
        sizes = Counter(file.repo for file in files)
        shared = Counter(
            (file.repo, repo) for file in files for repo in {other.repo for other in self._index.similar[file]}
        )
        project = {group.repo: group.repo for group in self._index.groups if group.repo}
        for (repo, other), number in sorted(shared.items()):
            if other and number * 2 >= sizes[repo] and project[repo] != project[other]:
                project = {name: project[other] if own == project[repo] else own for name, own in project.items()}
        parts = defaultdict(list)
        for group, members, conflicts in zip(self._index.groups, self._members, self._conflicts, strict=True):
            if group.repo:
                parts[project[group.repo]].append(_Candidate(members, conflicts, group.repo))
        return [_join(part) for part in parts.values()]

    def _measure_share(self, test: int, conflicts: int) -> float:
        return test.bit_count() / (test.bit_count() + len(self._ids) - conflicts.bit_count())

    def _measure_miss(self, test: int, conflicts: int) -> float:
        return abs(self._measure_share(test, conflicts) - _TEST_SHARE)

    def _select(self, splits: dict[str, str], name: str) -> int:
        return int("0" + "".join("1" if splits.get(id_) == name else "0" for id_ in reversed(self._ids)), 2)

    def _list_ids(self, cases: int) -> list[str]:
        return [id_ for id_, bit in zip(self._ids, reversed(f"{cases:b}"), strict=False) if bit == "1"]


def _unite(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def _join(candidates: Iterable[_Candidate]) -> _Candidate:
    cases, conflicts, names = zip(*candidates, strict=True)
    return _Candidate(_unite(cases), _unite(conflicts), min(names))
