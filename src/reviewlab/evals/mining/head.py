"""What became of a change by the newest commit that is mined."""

from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from reviewlab.core.text import split_lines
from reviewlab.evals.mining.edits import CodeChange, is_traceable
from reviewlab.evals.mining.log import GitLog, is_product
from reviewlab.git.trees import CommitTree


class Survival(NamedTuple):
    """Of the lines that only one side of a change has: how many it `added` and `removed`, and how many are there now."""

    added: int
    kept: int
    removed: int
    restored: int

    @property
    def is_undone(self) -> bool:
        return self.restored == self.removed and not self.kept and bool(self.removed)

    @property
    def is_in_place(self) -> bool:
        return self.kept == self.added and not self.restored and bool(self.added)


class HeadIndex:
    """The lines of the newest commit's files. A file that has moved is found by its name."""

    def __init__(self, log: GitLog) -> None:
        self._tree = CommitTree(log.repository, log.head)
        self._read_lines = lru_cache(maxsize=512)(self._read)

    def measure(self, edit: CodeChange) -> Survival:
        counts = [0, 0, 0, 0]
        for file in edit:
            now, (old, new) = self._read_lines(file.path), (set(map(str.strip, side)) for side in (file.old, file.new))
            added, removed = (set(filter(is_traceable, lines)) for lines in (new - old, old - new))
            for index, lines in enumerate((added, added & now, removed, removed & now)):
                counts[index] += len(lines)
        return Survival(*counts)

    def _read(self, path: str) -> set[str]:
        namesakes = self._by_name.get(path.rpartition("/")[2], [])
        paths = [path] if path in namesakes else namesakes[:3]
        return {line.strip() for found in paths for line in split_lines(self._tree.read(found) or "")}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in filter(is_product, self._tree.blob_ids()):
            paths[path.rpartition("/")[2]].append(path)
        return paths
