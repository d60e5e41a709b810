"""Goes through a history's fixes, newest first, and gives each bug the best basis that it has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.core.case import Basis
from reviewlab.evals.mining.controls import Suspicion
from reviewlab.evals.mining.edits import Edit, read_edits, size_of
from reviewlab.evals.mining.log import Footprint, GitLog, LogEntry
from reviewlab.evals.mining.messages import is_fix, is_revert
from reviewlab.evals.mining.szz import (
    Places,
    all_places,
    blamed_commits,
    former_names,
    places_mended,
    stated_culprits,
)

if TYPE_CHECKING:
    from reviewlab.evals.mining.proof import FixVerifier

# In a larger fix, most lines have nothing to do with the bug.
MAX_FIX_FILES = 3
MAX_FIX_LINES = 40

_BATCH = 2000


class Fault(NamedTuple):
    """`edit` is the change to review: the `commit` as it was, or in reverse if that is the `fix` itself."""

    basis: Basis
    commit: LogEntry
    fix: LogEntry
    edit: Edit
    places: Places


@dataclass
class FaultFinder:
    """`passed_over` counts the fixes that gave no case, by reason."""

    log: GitLog
    prover: "FixVerifier | None"
    with_blame: bool
    suspicion: Suspicion = field(default_factory=Suspicion)
    passed_over: Counter[str] = field(default_factory=Counter)
    _footprints: dict[str, Footprint] = field(default_factory=dict)

    def faults(self, doubtful: Sequence[LogEntry]) -> Iterator[Fault]:
        stated = stated_culprits(self.log, doubtful)
        self.suspicion.commits.update(each.id for named in stated.values() for each in named)
        fixes = [x for x in doubtful if len(x.parents) == 1 and (stated.get(x.id) or is_fix(x.subject, x.message))]
        reverted = {each.id for x in doubtful if is_revert(x.subject) for each in stated.get(x.id, ())}
        fixes = [fix for fix in fixes if fix.id not in reverted]
        for start in range(0, len(fixes), _BATCH):
            batch = fixes[start : start + _BATCH]
            self._footprints = self.log.footprints([*batch, *(y for x in batch for y in stated.get(x.id, ()))])
            footprints = [self._footprints[fix.id] for fix in batch]
            for footprint, edit in zip(footprints, read_edits(self.log.repository, footprints), strict=True):
                yield from self._faults_of(footprint, edit, stated.get(footprint.entry.id, []))

    def _faults_of(self, footprint: Footprint, edit: Edit, stated: list[LogEntry]) -> list[Fault]:
        fix = footprint.entry
        if footprint.sources and not footprint.is_one_review:
            return self._pass_over("it is too large")
        if not edit:
            return self._pass_over("it changes no code outside tests, comments and layout")
        self.suspicion.note(fix, edit)
        flaw = _why_not_reversed(fix, edit)
        if flaw and not stated:
            return self._pass_over(flaw)

        @cache
        def suspects() -> list[LogEntry]:
            return stated or blamed_commits(self.log, fix, edit)

        faults = self._at_culprits("human", stated, fix, edit)
        if self.prover:
            doubt, culprit = self.prover.verdict(footprint, suspects)
            proven = [found] if culprit and (found := self.log.find(culprit)) else []
            faults = self._at_culprits("proven-regression", proven, fix, edit) or faults
            flaw = doubt or flaw
        if faults or flaw:
            return faults or self._pass_over(flaw)
        backwards = [file.reversed() for file in edit]
        blamed = self._at_culprits("blame-only", suspects()[:1], fix, edit) if self.with_blame else []
        return [Fault("reversed-fix", fix, fix, backwards, all_places(backwards)), *blamed]

    def _at_culprits(self, basis: Basis, culprits: list[LogEntry], fix: LogEntry, mend: Edit) -> list[Fault]:
        faults = []
        for culprit in culprits:
            self.suspicion.commits.add(culprit.id)
            footprint = self._footprints.get(culprit.id) or self.log.footprints([culprit])[culprit.id]
            [edit] = read_edits(self.log.repository, [footprint])
            may_have_moved = edit and {file.old_path for file in mend} - {file.path for file in edit}
            places = places_mended(edit, mend, former_names(self.log, culprit, fix) if may_have_moved else {})
            if not places and basis != "blame-only" and _is_small(edit):
                places = all_places(edit)  # it is known to be at fault, though the fix was made elsewhere
            if places:
                faults.append(Fault(basis, culprit, fix, edit, places))
        return faults

    def _pass_over(self, reason: str) -> list[Fault]:
        self.passed_over[reason] += 1
        return []


def _is_small(edit: Edit) -> bool:
    return len(edit) <= MAX_FIX_FILES and sum(size_of(edit)) <= MAX_FIX_LINES


def _why_not_reversed(fix: LogEntry, edit: Edit) -> str:
    if is_revert(fix.subject):
        return "what it reverts is too large, or has since changed"
    if not _is_small(edit):
        return "it is too large"
    if any(file.before is None or file.after is None for file in edit):
        return "it adds or deletes a file"
    return ""
