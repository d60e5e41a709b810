"""A bug as edits to a commit's files."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256

from reviewlab.core.case import Edit
from reviewlab.evals.tasks.snapshots import Snapshot, read_text


@dataclass(frozen=True)
class Bug:
    """Edits to the commit, in the `functions` named. `likely_tests` are test files that were written against it."""

    edits: tuple[Edit, ...]
    functions: tuple[str, ...] = ()
    likely_tests: tuple[str, ...] = ()

    @classmethod
    def join(cls, bugs: Iterable["Bug"]) -> "Bug":
        bugs = list(bugs)
        return cls(tuple(e for bug in bugs for e in bug.edits), tuple(f for bug in bugs for f in bug.functions))

    @property
    def paths(self) -> list[str]:
        return sorted({edit.path for edit in self.edits})

    def apply(self, files: Snapshot) -> Snapshot:
        lines = {path: (read_text(files, path) or "").split("\n") for path in self.paths}
        for edit in sorted(self.edits, key=lambda edit: (edit.start_line, edit.end_line), reverse=True):
            lines[edit.path][edit.start_line - 1 : edit.end_line] = [] if edit.text is None else [edit.text]
        return {**files, **{path: files[path].edited("\n".join(lines[path])) for path in lines}}


def draw(*facts: object) -> bytes:
    """A sort key that shuffles, and is the same in every process."""
    return sha256(repr(facts).encode(errors="replace")).digest()
