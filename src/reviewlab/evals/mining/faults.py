"""Finds the bugs that a history fixes, newest first, and gives each the strongest basis that it has."""

import re
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from reviewlab.core.case import Basis, Label
from reviewlab.core.paths import is_lock_file
from reviewlab.evals.mining.behaviour import Behaviour, compare_behaviour
from reviewlab.evals.mining.edits import CodeChange, count_lines, read_edits
from reviewlab.evals.mining.head import HeadIndex
from reviewlab.evals.mining.labels import label_culprit, label_reversal, label_whole
from reviewlab.evals.mining.log import CommitStat, GitLog, LogEntry
from reviewlab.evals.mining.messages import (
    is_adaptation,
    is_corrective,
    is_fix,
    is_improvement,
    is_revert,
    names_a_failure,
    takes_back,
)
from reviewlab.evals.mining.suspects import SuspectIndex
from reviewlab.evals.mining.szz import blame_fix, find_named_culprits
from reviewlab.evals.mining.tracing import TOO_LARGE, is_small_enough, overlay_commits, trace_fix
from reviewlab.evals.mining.verification import FixVerifier

# In a larger fix, most lines have nothing to do with the bug.
MAX_FIX_FILES = 3
MAX_FIX_LINES = 40

_BATCH = 2000
_DEPENDENCIES = re.compile(r"(^|/)(requirements[\w-]*\.txt|go\.mod|composer\.json|Directory\.Packages\.props)$")


class MinedFault(NamedTuple):
    """A bug. `edit` is the change to review: the `commit` as it was, or in reverse if that is the `fix` itself."""

    basis: Basis
    commit: LogEntry
    fix: LogEntry
    edit: CodeChange
    labels: list[Label]


class Wanted(NamedTuple):
    """The weaker kinds of case to make too, and the earliest date of any."""

    reversed_fixes: bool = False
    blame_only: bool = False
    since: str = ""


@dataclass
class FaultFinder:
    """Turns fixes into faults. `skipped` counts the fixes that gave none, by reason."""

    log: GitLog
    head: HeadIndex
    verifier: FixVerifier | None
    wanted: Wanted
    suspect_index: SuspectIndex = field(default_factory=SuspectIndex)
    skipped: Counter[str] = field(default_factory=Counter)
    _stats: dict[str, CommitStat] = field(default_factory=dict)

    def read_fixes(
        self, candidates: Sequence[LogEntry]
    ) -> Generator[tuple[CommitStat, CodeChange, list[LogEntry]], None, None]:
        """Each fix with its change and the commits that it names as at fault. What it casts doubt on is noted."""
        stated = find_named_culprits(self.log, candidates)
        self.suspect_index.commits.update(culprit.id for culprits in stated.values() for culprit in culprits)
        reverts = (entry for entry in candidates if is_revert(entry.subject))
        reverted = {culprit.id for revert in reverts for culprit in stated.get(revert.id, ())}
        fixes = [entry for entry in candidates if len(entry.parents) == 1 and entry.id not in reverted]
        declared = {entry.id for entry in fixes if stated.get(entry.id) or is_fix(entry.subject, entry.message)}
        fixes = [entry for entry in fixes if entry.id in declared or is_corrective(entry.subject)]
        for start in range(0, len(fixes), _BATCH):
            batch = fixes[start : start + _BATCH]
            culprits = [culprit for fix in batch for culprit in stated.get(fix.id, ())]
            self._stats = self.log.read_stats([*batch, *culprits])
            stats = [self._stats[fix.id] for fix in batch if fix.id in declared or self._stats[fix.id].tests]
            for stat, edit in zip(stats, read_edits(self.log.repository, stats), strict=True):
                self.suspect_index.add_fix(stat.entry, edit)
                yield stat, edit, stated.get(stat.entry.id, [])

    def find_faults(self, stat: CommitStat, edit: CodeChange, stated: list[LogEntry]) -> list[MinedFault]:
        found = self._examine(stat, edit, stated)
        if isinstance(found, str):
            self.skipped[found] += 1
            return []
        return found

    def _examine(self, stat: CommitStat, edit: CodeChange, stated: list[LogEntry]) -> list[MinedFault] | str:
        """The faults that a fix shows, or why it shows none."""
        fix = stat.entry
        if stat.sources and not stat.is_reviewable:
            return "it is too large"
        if not edit:
            return "it changes no code outside tests, comments and layout"
        if (problem := _find_obstacle(fix, edit)) and not stated:
            return problem
        if doubt := self._find_doubt(stat, edit, is_stated=bool(stated)):
            return doubt
        if not (
            stated or self.verifier or self.wanted.reversed_fixes or self.wanted.blame_only or is_small_enough(edit)
        ):
            return TOO_LARGE
        if (behaviour := compare_behaviour(edit, may_add=bool(stated or self.verifier))).doubt:
            return behaviour.doubt

        @cache
        def suspects() -> list[LogEntry]:
            return stated or blame_fix(self.log, fix, edit)

        faults = self._locate("human", stated, fix, edit, behaviour)
        if self.verifier:
            doubt, culprit = self.verifier.verify(stat, suspects)
            proven = [found] if culprit and (found := self.log.find(culprit)) else []
            faults = self._locate("proven-regression", proven, fix, edit, behaviour) or faults
            problem = doubt or problem
        if faults or problem:
            return faults or problem
        if isinstance(traced := trace_fix(self.log, fix, edit, behaviour), str):
            why = traced
        elif traced.commit.date < self.wanted.since:
            why = f"its bug was written before {self.wanted.since}"
        else:
            self.suspect_index.commits.add(traced.commit.id)
            return [MinedFault("bug-introducing", traced.commit, fix, traced.edit, traced.labels)]
        if self.wanted.reversed_fixes:
            backwards = [file.reverse() for file in edit]
            faults.append(MinedFault("reversed-fix", fix, fix, backwards, label_reversal(behaviour.files)))
        if self.wanted.blame_only:
            faults += self._locate("blame-only", suspects()[:1], fix, edit, behaviour)
        return faults or why

    def _find_doubt(self, stat: CommitStat, edit: CodeChange, *, is_stated: bool) -> str:
        """What speaks against a fix, apart from its syntax."""
        fix = stat.entry
        if self.head.is_undone(edit):
            return "it was undone later"
        if takes_back(fix.message) and not (names_a_failure(fix.message) or (_is_small(edit) and count_lines(edit)[0])):
            return "it takes back a feature or a large change, and names no failure"
        if is_stated:
            return ""
        if is_adaptation(fix.message) or any(is_lock_file(path) or _DEPENDENCIES.search(path) for path in stat.others):
            return "it follows a change in a dependency"
        return "it says that it extends, tunes or restyles" if is_improvement(fix.subject) else ""

    def _locate(
        self, basis: Basis, culprits: list[LogEntry], fix: LogEntry, fix_change: CodeChange, behaviour: Behaviour
    ) -> list[MinedFault]:
        """Finds the lines that the fix changed in each culprit."""
        faults = []
        for culprit in (culprit for culprit in culprits if culprit.date >= self.wanted.since):
            self.suspect_index.commits.add(culprit.id)
            stat = self._stats.get(culprit.id) or self.log.read_stats([culprit])[culprit.id]
            [edit] = read_edits(self.log.repository, [stat])
            if takes_back(fix.message) and self._was_put_back(culprit, fix):
                continue
            labels = label_culprit(overlay_commits(self.log, culprit, edit, fix, fix_change), behaviour.files)
            if not labels and basis != "blame-only" and _is_small(edit):
                labels = label_whole(edit)  # it is known to be at fault, though the fix was made elsewhere
            if labels:
                faults.append(MinedFault(basis, culprit, fix, edit, labels))
        return faults

    def _was_put_back(self, culprit: LogEntry, revert: LogEntry) -> bool:
        later = (entry.subject for entry in self.log.entries[: revert.age] if entry.subject != revert.subject)
        return any(culprit.subject in subject for subject in later)


def _find_obstacle(fix: LogEntry, edit: CodeChange) -> str:
    """Why a fix can be neither traced nor reversed, if so."""
    if is_revert(fix.subject):
        return "what it reverts is too large, was put back, or has since changed"
    if not _is_small(edit):
        return "it is too large"
    return "it adds or deletes a file" if any(file.before is None or file.after is None for file in edit) else ""


def _is_small(edit: CodeChange) -> bool:
    return len(edit) <= MAX_FIX_FILES and sum(count_lines(edit)) <= MAX_FIX_LINES
