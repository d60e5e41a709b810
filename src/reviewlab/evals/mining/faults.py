"""Finds the bugs that a history fixes, newest first, and gives each the strongest basis that it has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from reviewlab.core.case import Basis
from reviewlab.evals.mining.controls import SuspectIndex
from reviewlab.evals.mining.edits import CodeChange, count_lines, read_edits
from reviewlab.evals.mining.log import CommitStat, GitLog, LogEntry
from reviewlab.evals.mining.messages import is_fix, is_revert
from reviewlab.evals.mining.szz import (
    Places,
    blame_fix,
    find_fixed_places,
    find_former_names,
    find_named_culprits,
    list_places,
)
from reviewlab.evals.mining.verification import FixVerifier

# In a larger fix, most lines have nothing to do with the bug.
MAX_FIX_FILES = 3
MAX_FIX_LINES = 40

_BATCH = 2000


class MinedFault(NamedTuple):
    """A bug. `edit` is the change to review: the `commit` as it was, or in reverse if that is the `fix` itself."""

    basis: Basis
    commit: LogEntry
    fix: LogEntry
    edit: CodeChange
    places: Places


@dataclass
class FaultFinder:
    """Turns fixes into faults. `skipped` counts the fixes that gave none, by reason."""

    log: GitLog
    verifier: FixVerifier | None
    with_blame: bool
    suspect_index: SuspectIndex = field(default_factory=SuspectIndex)
    skipped: Counter[str] = field(default_factory=Counter)
    _stats: dict[str, CommitStat] = field(default_factory=dict)

    def find(self, candidates: Sequence[LogEntry]) -> Iterator[MinedFault]:
        stated = find_named_culprits(self.log, candidates)
        self.suspect_index.commits.update(culprit.id for culprits in stated.values() for culprit in culprits)
        reverts = (entry for entry in candidates if is_revert(entry.subject))
        reverted = {culprit.id for revert in reverts for culprit in stated.get(revert.id, ())}
        fixes = [entry for entry in candidates if len(entry.parents) == 1 and entry.id not in reverted]
        fixes = [entry for entry in fixes if stated.get(entry.id) or is_fix(entry.subject, entry.message)]
        for start in range(0, len(fixes), _BATCH):
            batch = fixes[start : start + _BATCH]
            culprits = [culprit for fix in batch for culprit in stated.get(fix.id, ())]
            self._stats = self.log.read_stats([*batch, *culprits])
            stats = [self._stats[fix.id] for fix in batch]
            for stat, edit in zip(stats, read_edits(self.log.repository, stats), strict=True):
                yield from self._find_faults(stat, edit, stated.get(stat.entry.id, []))

    def _find_faults(self, stat: CommitStat, edit: CodeChange, stated: list[LogEntry]) -> list[MinedFault]:
        fix = stat.entry
        if stat.sources and not stat.is_reviewable:
            return self._skip("it is too large")
        if not edit:
            return self._skip("it changes no code outside tests, comments and layout")
        self.suspect_index.add_fix(fix, edit)
        problem = ""  # why the fix cannot be reversed
        if is_revert(fix.subject):
            problem = "what it reverts is too large, or has since changed"
        elif not _is_small(edit):
            problem = "it is too large"
        elif any(file.before is None or file.after is None for file in edit):
            problem = "it adds or deletes a file"
        if problem and not stated:
            return self._skip(problem)

        @cache
        def suspects() -> list[LogEntry]:
            return stated or blame_fix(self.log, fix, edit)

        faults = self._locate("human", stated, fix, edit)
        if self.verifier:
            doubt, culprit = self.verifier.verify(stat, suspects)
            proven = [found] if culprit and (found := self.log.find(culprit)) else []
            faults = self._locate("proven-regression", proven, fix, edit) or faults
            problem = doubt or problem
        if faults or problem:
            return faults or self._skip(problem)
        backwards = [file.reverse() for file in edit]
        blamed = self._locate("blame-only", suspects()[:1], fix, edit) if self.with_blame else []
        return [MinedFault("reversed-fix", fix, fix, backwards, list_places(backwards)), *blamed]

    def _locate(
        self, basis: Basis, culprits: list[LogEntry], fix: LogEntry, fix_change: CodeChange
    ) -> list[MinedFault]:
        """Finds the lines that the fix changed in each culprit."""
        faults = []
        for culprit in culprits:
            self.suspect_index.commits.add(culprit.id)
            stat = self._stats.get(culprit.id) or self.log.read_stats([culprit])[culprit.id]
            [edit] = read_edits(self.log.repository, [stat])
            may_have_moved = edit and {file.old_path for file in fix_change} - {file.path for file in edit}
            former_names = find_former_names(self.log, culprit, fix) if may_have_moved else {}
            places = find_fixed_places(edit, fix_change, former_names)
            if not places and basis != "blame-only" and _is_small(edit):
                places = list_places(edit)  # it is known to be at fault, though the fix was made elsewhere
            if places:
                faults.append(MinedFault(basis, culprit, fix, edit, places))
        return faults

    def _skip(self, reason: str) -> list[MinedFault]:
        self.skipped[reason] += 1
        return []


def _is_small(edit: CodeChange) -> bool:
    return len(edit) <= MAX_FIX_FILES and sum(count_lines(edit)) <= MAX_FIX_LINES
