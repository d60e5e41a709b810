"""The cases of a run. Their code waits on disk, since a long history has more of it than memory should hold."""

import pickle
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import IO, Any

from reviewlab.core.case import Case, Label
from reviewlab.core.finding import Category
from reviewlab.evals.cases.files import as_record
from reviewlab.evals.cases.splits import split_of
from reviewlab.evals.mining.controls import CommitSize, shape_of
from reviewlab.evals.mining.edits import Edit, language_of
from reviewlab.evals.mining.faults import Fault
from reviewlab.evals.mining.log import LogEntry
from reviewlab.evals.mining.messages import category_of
from reviewlab.grading.places import DiffBlock

_ID_LENGTH = 16


@dataclass
class _Item:
    case: Case
    commit: LogEntry
    shape: CommitSize
    offset: int
    fixes: list[str] = field(default_factory=list)


class CaseSpool:
    """Faulty and clean cases are made in one way, with no title or description, so that only their code differs."""

    def __init__(self, repo: str, spool: IO[bytes]) -> None:
        self._repo, self._spool = repo, spool
        self._items: dict[int, _Item] = {}

    def __len__(self) -> int:
        return len(self._items)

    @property
    def shapes(self) -> list[CommitSize]:
        return [item.shape for item in self._items.values()]

    @property
    def oldest(self) -> int:
        return max(item.commit.age for item in self._items.values())

    @property
    def bases(self) -> Counter[str]:
        return Counter(str(item.case.basis) for item in self._items.values())

    def add_fault(self, fault: Fault) -> None:
        """A commit with several bugs is one case, of the weaker basis. Mere blame gives way to any other."""
        item = self._item(fault.commit, fault.edit, is_reversed=fault.commit is fault.fix)
        earlier = item.case.basis
        if item.commit is not fault.commit or (fault.basis == "blame-only" and earlier not in (None, "blame-only")):
            return
        if earlier == "blame-only" != fault.basis:
            item.case, item.fixes, earlier = replace(item.case, labels=()), [], None
        category = category_of(fault.fix.message)
        labels = (*item.case.labels, *(_label(path, block, category) for path, block in fault.places))
        basis = fault.basis if earlier in (None, fault.basis) else "human"
        item.case = replace(item.case, decision="reject", basis=basis, labels=tuple(dict.fromkeys(labels)))
        item.fixes.append(fault.fix.id)

    def add_clean(self, commit: LogEntry, edit: Edit) -> None:
        if (item := self._item(commit, edit, is_reversed=False)).case.basis is None:
            item.case = replace(item.case, decision="approve", basis="presumed-clean")

    def records(self) -> Iterator[dict[str, Any]]:
        """In the order of their ids, which are hashes. `origin` is for a person who checks a case."""
        for item in sorted(self._items.values(), key=lambda item: item.case.id):
            self._spool.seek(item.offset)
            origin = {"commit": item.commit.id, "fixes": item.fixes}
            yield as_record(item.case) | {"files": pickle.load(self._spool), "origin": origin}

    def _item(self, commit: LogEntry, edit: Edit, *, is_reversed: bool) -> _Item:
        """A cherry-pick has the subject and the changed lines of its original, and is taken for it."""
        lines = (line for file in edit for x in file.blocks for line in (*file.removed(x), file.path, *file.added(x)))
        if (key := hash((commit.subject, *lines))) not in self._items:
            name = sha256(f"{commit.id} {is_reversed}".encode()).hexdigest()[:_ID_LENGTH]
            case = Case(name, {}, self._repo, language_of(edit[0].path), split=split_of(edit[0].path))
            self._items[key] = _Item(case, commit, shape_of(edit), self._spool.tell())
            pickle.dump({file.path: {"before": file.before, "after": file.after} for file in edit}, self._spool)
        return self._items[key]


def _label(path: str, block: DiffBlock, category: Category) -> Label:
    """A place with no text: a fix's message seldom says what a reviewer should have said."""
    if block.new_start == block.new_end:
        return Label(path, "old", block.old_start, block.old_end - 1, category)
    return Label(path, "new", block.new_start, block.new_end - 1, category)
