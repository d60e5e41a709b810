"""Builds the mined cases, and holds them until they are written."""

import pickle
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import IO, Any

from reviewlab.core.case import Basis, Case, Label
from reviewlab.core.paths import language_name
from reviewlab.evals.cases.files import to_record
from reviewlab.evals.mining.controls import Profile
from reviewlab.evals.mining.edits import CodeChange, hash_change
from reviewlab.evals.mining.faults import MinedFault
from reviewlab.evals.mining.head import HeadIndex
from reviewlab.evals.mining.log import LogEntry
from reviewlab.evals.mining.messages import categorise_fix

_STRONGEST_FIRST = ("proven-regression", "human", "bug-introducing", "reversed-fix", "blame-only")


@dataclass
class _SpooledCase:
    case: Case
    commit: LogEntry
    profile: Profile
    offset: int
    fixes: list[str] = field(default_factory=list)


class CaseSpool:
    """The mined cases, with their code in a temporary file, since a long history has too much for memory.

    Faulty and clean cases are built alike, with no title or description, so that only their code differs.
    """

    def __init__(self, repo: str, head: HeadIndex, spool: IO[bytes]) -> None:
        self._repo, self._head, self._spool = repo, head, spool
        self._items: dict[int, _SpooledCase] = {}

    def __len__(self) -> int:
        return len(self._items)

    @property
    def profiles(self) -> list[Profile]:
        return [item.profile for item in self._items.values()]

    @property
    def bases(self) -> Counter[str]:
        return Counter(str(item.case.basis) for item in self._items.values())

    def add_fault(self, fault: MinedFault) -> None:
        """Adds a bug. A commit with several is one case, of the weaker basis; `blame-only` gives way to any other."""
        item = self._get_or_add(fault.commit, fault.edit, is_reversed=fault.commit is fault.fix)
        earlier = item.case.basis
        if item.commit.id != fault.commit.id or (fault.basis == "blame-only" and earlier not in (None, "blame-only")):
            return
        if earlier == "blame-only" != fault.basis:
            item.case, item.fixes, earlier = replace(item.case, labels=()), [], None
        category = categorise_fix(fault.fix.message)
        # With no text: a fix's message seldom says what a reviewer should have said.
        added = [replace(label, category=category, fix_subject=fault.fix.subject) for label in fault.labels]
        if any(_overlap(label, other) for label in added for other in item.case.labels):
            return  # the same fix, made again on another branch
        basis = max(fault.basis, earlier or fault.basis, key=_STRONGEST_FIRST.index)
        item.case = replace(item.case, decision="reject", basis=basis, labels=(*item.case.labels, *added))
        item.fixes.append(fault.fix.id)

    def add_clean(self, commit: LogEntry, edit: CodeChange, is_reversed: bool) -> None:
        if (item := self._get_or_add(commit, edit, is_reversed=is_reversed)).case.basis is None:
            basis: Basis = "reversed-clean" if is_reversed else "presumed-clean"
            item.case = replace(item.case, decision="approve", basis=basis)

    def read_records(self) -> Iterator[dict[str, Any]]:
        """The cases as JSON objects, sorted by their ids, which are hashes. `origin` is for checking a case by hand."""
        for item in sorted(self._items.values(), key=lambda item: item.case.id):
            self._spool.seek(item.offset)
            origin = {"commit": item.commit.id, "fixes": item.fixes}
            yield to_record(item.case) | {"files": pickle.load(self._spool), "origin": origin}

    def _get_or_add(self, commit: LogEntry, edit: CodeChange, *, is_reversed: bool) -> _SpooledCase:
        """The case for a commit. A cherry-pick, with the same subject and changed lines, shares its original's."""
        if (key := hash_change(commit.subject, edit)) not in self._items:
            name = sha256(f"{commit.id} {is_reversed}".encode()).hexdigest()[:16]
            tree = commit.parents[0] if is_reversed else commit.id  # the one that the change leaves
            case = Case(name, {}, self._repo, language_name(edit[0].path).lower(), commit=tree, date=commit.date)
            profile = Profile.of(commit, edit, self._head, is_reversed)
            self._items[key] = _SpooledCase(case, commit, profile, self._spool.tell())
            pickle.dump({file.path: {"before": file.before, "after": file.after} for file in edit}, self._spool)
        return self._items[key]


def _overlap(one: Label, other: Label) -> bool:
    starts, ends = (one.start_line or 0, other.start_line or 0), (one.end_line or 0, other.end_line or 0)
    return (one.path, one.side) == (other.path, other.side) and max(starts) <= min(ends)
