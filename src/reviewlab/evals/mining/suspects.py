"""The commits that a later fix casts doubt on."""

from reviewlab.evals.mining.edits import CodeChange, is_traceable
from reviewlab.evals.mining.log import LogEntry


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
