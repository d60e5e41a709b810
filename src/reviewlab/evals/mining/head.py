"""What became of a change by the newest commit that is mined."""

from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from reviewlab.core.text import split_lines
from reviewlab.evals.mining.edits import CodeChange, FileEdit, is_traceable
from reviewlab.evals.mining.log import GitLog
from reviewlab.evals.mining.paths import is_product
from reviewlab.git.trees import CommitTree
from reviewlab.grading.places import DiffBlock


class Survival(NamedTuple):
    """The numbers of lines that a change added and removed, and of those that are there now."""

    added: int
    kept: int
    removed: int
    restored: int


class HeadIndex:
    """The lines of the newest commit's files. A file that has moved is found by its name."""

    def __init__(self, log: GitLog) -> None:
        self._tree = CommitTree(log.repository, log.head)
        self._read_lines = lru_cache(maxsize=512)(self._read)

    def measure(self, edit: CodeChange) -> Survival:
        counts = [0, 0, 0, 0]
        for file in edit:
            now = set(self._read_lines(file.path))
            old, new = (set(map(str.strip, side)) for side in (file.old, file.new))
            added, removed = (set(filter(is_traceable, lines)) for lines in (new - old, old - new))
            for index, lines in enumerate((added, added & now, removed, removed & now)):
                counts[index] += len(lines)
        return Survival(*counts)

    def is_undone(self, edit: CodeChange) -> bool:
        """Whether the code is again as this change found it."""
        survival = self.measure(edit)
        if survival.kept or survival.restored < survival.removed:
            return False
        return bool(survival.removed) or all(self._has_old_side(file, block) for file in edit for block in file.blocks)

    def _has_old_side(self, file: FileEdit, block: DiffBlock) -> bool:
        """With a line on each side, since an insertion has no old lines of its own."""
        above, below = _strip(file.old[: block.old_start - 1])[-1:], _strip(file.old[block.old_end - 1 :])[:1]
        wanted = "\n".join(["", *above, *_strip(file.removed(block)), *below, ""])
        now = "\n".join(["", *self._read_lines(file.path), ""])
        return wanted in now if below else now.endswith(wanted)

    def _read(self, path: str) -> list[str]:
        namesakes = self._by_name.get(path.rpartition("/")[2], [])
        paths = [path] if path in namesakes else namesakes[:3]
        return [line for found in paths for line in _strip(split_lines(self._tree.read(found) or ""))]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in filter(is_product, self._tree.blob_ids()):
            paths[path.rpartition("/")[2]].append(path)
        return paths


def _strip(lines: list[str]) -> list[str]:
    return list(filter(None, map(str.strip, lines)))
