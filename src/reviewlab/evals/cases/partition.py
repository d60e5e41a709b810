"""Divides cases into a train and a test split that share no code, with as few as possible left out of both."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from reviewlab.evals.cases.cutting import MAX_TEST_SHARE, TEST_SHARE, choose_by_files, hash_name
from reviewlab.evals.cases.overlap import CaseGroup, FileKey, OverlapIndex

MIXED = "mixed"  # the split of a case that shares code with both of the others

_MIN_TEST_SHARE = 0.17
_Group = TypeVar("_Group")


def split_by_name(name: str) -> str:
    """`train` or `test` by a hash, for what shares nothing with the rest of its set."""
    return "test" if hash_name(name) % round(1 / TEST_SHARE) == 0 else "train"


@dataclass
class _Side:
    """What the cases of one split hold, and which repositories they are from."""

    files: set[FileKey] = field(default_factory=set)
    related: set[FileKey] = field(default_factory=set)
    projects: set[Hashable] = field(default_factory=set)

    def shares_code(self, group: CaseGroup) -> bool:
        return not (self.files.isdisjoint(group.related) and self.related.isdisjoint(group.files))


class Partitioner:
    """Finds and checks the splits of the cases in an index. Splits are given by case id."""

    def __init__(self, index: OverlapIndex) -> None:
        self._index, self._groups = index, index.relate()
        projects = self._find_projects()
        self._projects = projects if len(set(projects.values())) > 1 else {}

    def assign(self) -> dict[str, str]:
        """Takes whole repositories, or else whole sets of cases that share nothing, or else cuts between files."""
        test = choose_whole(self._list_clusters(), lambda group: group.ids)
        splits = self._label(test)
        sizes = Counter(splits.values())
        is_near = _MIN_TEST_SHARE <= sizes["test"] / max(len(splits), 1) <= MAX_TEST_SHARE
        if sizes["train"] and (self._projects or is_near):
            return splits
        return self._label(choose_by_files(self._groups, self._index.similar))

    def complete(self, chosen: dict[str, str]) -> dict[str, str]:
        """Adds the cases that have no split, each on the side with which it shares code or a repository."""
        if not (missing := [group for group in self._groups if group.ids[0] not in chosen]):
            return chosen
        sides = {name: self._gather(self._select(chosen, name)) for name in ("train", "test")}
        splits = self.assign() | chosen
        for group in missing:
            project = self._projects.get(group.repo)
            near = [name for name, side in sides.items() if side.shares_code(group) or project in side.projects]
            split = MIXED if len(near) > 1 else near[0] if near else splits[group.ids[0]]
            splits |= dict.fromkeys(group.ids, split)
            if split in sides:
                self._gather([group], sides[split])
        return splits

    def find_leaks(self, splits: dict[str, str]) -> list[str]:
        """The test cases that share code with a train case."""
        train = self._gather(self._select(splits, "train"))
        leaking = filter(train.shares_code, self._select(splits, "test"))
        return [id_ for group in leaking for id_ in group.ids if splits[id_] == "test"]

    def is_sound(self, splits: dict[str, str]) -> bool:
        """Whether these splits share no code, nor a repository where there are several."""
        train, test = (self._gather(self._select(splits, name)).projects for name in ("train", "test"))
        return train.isdisjoint(test) and not self.find_leaks(splits) and not (train and not test and self._is_uncut())

    def _is_uncut(self) -> bool:
        """Whether no repository could have had a test split of its own, which is then why none has one."""
        return not any(choose_by_files(groups, self._index.similar) for groups in self._list_clusters())

    def _label(self, test: Sequence[CaseGroup]) -> dict[str, str]:
        side = self._gather(test)
        splits = {id_: MIXED if side.shares_code(group) else "train" for group in self._groups for id_ in group.ids}
        return splits | {id_: "test" for group in test for id_ in group.ids}

    def _select(self, splits: dict[str, str], name: str) -> list[CaseGroup]:
        return [group for group in self._groups if any(splits.get(id_) == name for id_ in group.ids)]

    def _gather(self, groups: Iterable[CaseGroup], side: _Side | None = None) -> _Side:
        side = side or _Side()
        for group in groups:
            side.files |= group.files
            side.related |= group.related
            if group.repo in self._projects:
                side.projects.add(self._projects[group.repo])
        return side

    def _list_clusters(self) -> list[list[CaseGroup]]:
        """The cases by repository, where there are several, and otherwise by the code that connects them."""
        sets = DisjointSets()
        for group in self._groups:
            for link in [("repo", self._projects[group.repo])] if group.repo in self._projects else group.related:
                sets.join(group.ids[0], link)
        clusters = defaultdict(list)
        for group in self._groups:
            clusters[sets.find(group.ids[0])].append(group)
        return list(clusters.values())

    def _find_projects(self) -> dict[str, Hashable]:
        """A key for each named repository. A fork, or a clone under another name, has its original's."""
        files = {file for group in self._groups for file in group.files if file.repo}
        sizes, sets = Counter(file.repo for file in files), DisjointSets()
        alike = ((file.repo, repo) for file in files for repo in {other.repo for other in self._index.similar[file]})
        for (repo, other), number in Counter(alike).items():
            if other and number * 2 >= sizes[repo]:
                sets.join(repo, other)
        return {group.repo: sets.find(group.repo) for group in self._groups if group.repo}


class DisjointSets:
    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}

    def find(self, item: Hashable) -> Hashable:
        while (parent := self._parents.get(item, item)) != item:
            self._parents[item] = self._parents.get(parent, parent)
            item = parent
        return item

    def join(self, one: Hashable, other: Hashable) -> None:
        self._parents[self.find(one)] = self.find(other)


def choose_whole(clusters: list[list[_Group]], list_ids: Callable[[_Group], Sequence[str]]) -> list[_Group]:
    """Takes clusters in the order of a hash while they fit a fifth, or else the smallest."""
    clusters.sort(key=lambda groups: hash_name(min(id_ for group in groups for id_ in list_ids(group))))
    sizes = [sum(len(list_ids(group)) for group in groups) for groups in clusters]
    goal, most, taken = sum(sizes) * TEST_SHARE, sum(sizes) * MAX_TEST_SHARE, 0
    test: list[_Group] = []
    for groups, size in zip(clusters, sizes, strict=True):
        if taken + size <= most and abs(taken + size - goal) < abs(taken - goal):
            test += groups
            taken += size
    return test or (clusters[sizes.index(min(sizes))] if clusters else [])
