"""Divides repository tasks into a train and a test split, by repository or by the files that hold their bugs."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Literal

from reviewlab.core.case import RepositoryTask
from reviewlab.core.diff.parser import parse_sections
from reviewlab.core.text import encode_path
from reviewlab.evals.cases.partition import DisjointSets, choose_whole

SplitBy = Literal["file", "repository"]


def split_tasks(tasks: Sequence[RepositoryTask], by: SplitBy | None = None) -> list[RepositoryTask]:
    """About one in five become `test`: whole repositories if there are several, or else whole sets of files.

    If a file or a repository connects them all, all are `train`.
    """
    projects, files = DisjointSets(), DisjointSets()
    for task in tasks:  # A clone under another name has the same commits.
        projects.join(task.repo, ("commit", task.commit))
    names = [projects.find(task.repo) for task in tasks]
    if (by or ("repository" if len(set(names)) > 1 else "file")) == "file":
        for task, project in zip(tasks, names, strict=True):
            for path in _list_fixed_paths(task):
                files.join(task.id, (project, path))
        names = [files.find(task.id) for task in tasks]
    clusters: dict[Hashable, list[str]] = defaultdict(list)
    for task, name in zip(tasks, names, strict=True):
        clusters[name].append(task.id)
    test = set(choose_whole(list(clusters.values()), lambda id_: [id_])) if len(clusters) > 1 else set()
    return [replace(task, split="test" if task.id in test else "train") for task in tasks]


def _list_fixed_paths(task: RepositoryTask) -> Iterable[str]:
    changes = (change for patch in parse_sections(encode_path(task.solution)).patches for change in patch)
    return {path for change in changes for path in (change.old_path, change.new_path) if path}
