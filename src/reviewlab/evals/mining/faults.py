"""Finds the bug that a fix mends, and gives it the strongest basis that it has."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from reviewlab.core.case import Basis, Label
from reviewlab.evals.mining.behaviour import Behaviour, compare_behaviour
from reviewlab.evals.mining.blame import Blamer
from reviewlab.evals.mining.edits import CodeChange, count_lines, read_edits
from reviewlab.evals.mining.fixes import Fix
from reviewlab.evals.mining.head import HeadIndex
from reviewlab.evals.mining.labels import label_culprit, label_reversal, label_whole
from reviewlab.evals.mining.log import GitLog, LogEntry
from reviewlab.evals.mining.messages import (
    is_adaptation,
    is_improvement,
    is_revert,
    names_a_failure,
    takes_back,
)
from reviewlab.evals.mining.szz import blame_fix
from reviewlab.evals.mining.tracing import (
    TOO_LARGE,
    TOO_LATE,
    AuthorFinder,
    check_author,
    is_small_enough,
    overlay_commits,
)
from reviewlab.evals.mining.verification import FixVerifier

# In a larger fix, most lines have nothing to do with the bug.
MAX_FIX_FILES = 3
MAX_FIX_LINES = 40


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


class _Lead(NamedTuple):
    """A fix to trace, and the commit that last wrote its lines or why there is none."""

    fix: Fix
    behaviour: Behaviour
    author: LogEntry | str


@dataclass
class FaultFinder:
    """Turns fixes into faults. With no `verifier`, it can be sent to a worker."""

    log: GitLog
    verifier: FixVerifier | None
    wanted: Wanted

    @cached_property
    def _head(self) -> HeadIndex:
        return HeadIndex(self.log)

    @cached_property
    def _blamer(self) -> Blamer:
        return Blamer(self.log)

    def __call__(self, fixes: list[Fix]) -> list[tuple[int, list[MinedFault] | str]]:
        """Each fix's age, and the faults that it shows or why it shows none. Their authors are read together."""
        results = [self._examine(fix) for fix in fixes]
        authors = [lead.author for lead in results if isinstance(lead, _Lead) and isinstance(lead.author, LogEntry)]
        stats = self.log.read_stats(authors)
        written = dict(zip(stats, read_edits(self.log.repository, list(stats.values())), strict=True)) if stats else {}
        return [
            (fix.stat.entry.age, self._trace(result, written) if isinstance(result, _Lead) else result)
            for fix, result in zip(fixes, results, strict=True)
        ]

    def _examine(self, found: Fix) -> list[MinedFault] | str | _Lead:
        stat, edit, stated, fix = found.stat, found.edit, found.stated, found.stat.entry
        if stat.sources and not stat.is_reviewable:
            return "it is too large"
        if not edit:
            return "it changes no code outside tests, comments and layout"
        if (problem := _find_obstacle(fix, edit)) and not stated:
            return problem
        if doubt := self._find_doubt(found):
            return doubt
        authors = AuthorFinder(self._blamer, fix, edit)
        if not (stated or self.verifier or self.wanted.reversed_fixes or self.wanted.blame_only):
            if not is_small_enough(edit):
                return TOO_LARGE
            if authors.is_too_late():
                return TOO_LATE
        if (behaviour := compare_behaviour(edit, may_add=bool(stated or self.verifier))).doubt:
            return behaviour.doubt
        faults = self._locate("human", stated if _is_evidence(fix, edit) else [], fix, edit, behaviour)
        if self.verifier:
            doubt, culprit = self.verifier.verify(stat, cache(lambda: self._find_suspects(found)))
            proven = [entry] if culprit and (entry := self.log.find(culprit)) else []
            faults = self._locate("proven-regression", proven, fix, edit, behaviour) or faults
            problem = doubt or problem
        if faults or problem:
            return faults or problem
        return _Lead(found, behaviour, authors.find(behaviour))

    def _trace(self, lead: _Lead, written: dict[str, CodeChange]) -> list[MinedFault] | str:
        fix, edit, behaviour, author = lead.fix.stat.entry, lead.fix.edit, lead.behaviour, lead.author
        if isinstance(author, str):
            why = author
        elif isinstance(traced := check_author(self.log, author, written[author.id], fix, edit, behaviour), str):
            why = traced
        elif traced.commit.date < self.wanted.since:
            why = f"its bug was written before {self.wanted.since}"
        else:
            return [MinedFault("bug-introducing", traced.commit, fix, traced.edit, traced.labels)]
        faults = []
        if self.wanted.reversed_fixes:
            backwards = [file.reverse() for file in edit]
            faults.append(MinedFault("reversed-fix", fix, fix, backwards, label_reversal(behaviour.files)))
        if self.wanted.blame_only:
            faults += self._locate("blame-only", self._find_suspects(lead.fix)[:1], fix, edit, behaviour)
        return faults or why

    def _find_suspects(self, found: Fix) -> list[LogEntry]:
        return found.stated or blame_fix(self.log, found.stat.entry, found.edit)

    def _find_doubt(self, found: Fix) -> str:
        """What speaks against a fix, apart from its syntax."""
        fix, edit = found.stat.entry, found.edit
        if self._head.is_undone(edit):
            return "it was undone later"
        if is_revert(fix.subject) and not (self.verifier or _is_evidence(fix, edit)):
            return "it is a revert that is large, or names no failure"
        if found.stated:
            return ""
        if is_adaptation(fix.message) or found.changes_dependencies:
            return "it follows a change in a dependency"
        return "it says that it extends, tunes or restyles" if is_improvement(fix.subject) else ""

    def _locate(
        self, basis: Basis, culprits: list[LogEntry], fix: LogEntry, fix_change: CodeChange, behaviour: Behaviour
    ) -> list[MinedFault]:
        """Finds the lines that the fix changed in each culprit."""
        faults = []
        for culprit in (culprit for culprit in culprits if culprit.date >= self.wanted.since):
            stat = self.log.read_stats([culprit])[culprit.id]
            [edit] = read_edits(self.log.repository, [stat])
            if takes_back(culprit.message) or (is_revert(fix.subject) and self._was_put_back(culprit, fix)):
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


def _is_evidence(fix: LogEntry, edit: CodeChange) -> bool:
    """Most reverts are a change of mind. One shows a bug only if it says so, and is small enough to place it."""
    return not is_revert(fix.subject) or (names_a_failure(fix.message) and is_small_enough(edit))


def _find_obstacle(fix: LogEntry, edit: CodeChange) -> str:
    """Why a fix can be neither traced nor reversed, if so."""
    if is_revert(fix.subject):
        return "what it reverts is too large, was put back, has since changed, or broke no test"
    if not _is_small(edit):
        return "it is too large"
    return "it adds or deletes a file" if any(file.before is None or file.after is None for file in edit) else ""


def _is_small(edit: CodeChange) -> bool:
    return len(edit) <= MAX_FIX_FILES and sum(count_lines(edit)) <= MAX_FIX_LINES
