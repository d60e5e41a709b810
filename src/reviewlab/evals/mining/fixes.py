"""Reads a history's fixes, newest first."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from reviewlab.evals.mining.edits import CodeChange, read_edits
from reviewlab.evals.mining.log import CommitStat, GitLog, LogEntry
from reviewlab.evals.mining.messages import is_corrective, is_fix, is_revert, takes_back
from reviewlab.evals.mining.suspects import SuspectIndex
from reviewlab.evals.mining.szz import find_named_culprits

_BATCH = 2000


class Fix(NamedTuple):
    """A commit that reads as a fix, its change, and the commits that it has `stated` to be at fault."""

    stat: CommitStat
    edit: CodeChange
    stated: list[LogEntry]
    changes_dependencies: bool


def read_fixes(log: GitLog, candidates: Sequence[LogEntry], suspects: SuspectIndex) -> Generator[Fix, None, None]:
    """What each casts doubt on is added to `suspects` as it is read."""
    stated = find_named_culprits(log, candidates)
    suspects.commits.update(culprit.id for culprits in stated.values() for culprit in culprits)
    reverts = (entry for entry in candidates if is_revert(entry.subject))
    reverted = {culprit.id for revert in reverts for culprit in stated.get(revert.id, ())}
    # A squashed pull request may revert a commit in passing, and fix something else.
    in_passing = {entry.id for entry in candidates if takes_back(entry.message) and not is_revert(entry.subject)}
    stated = {commit: culprits for commit, culprits in stated.items() if commit not in in_passing}
    fixes = [entry for entry in candidates if len(entry.parents) == 1 and entry.id not in reverted]
    declared = {entry.id for entry in fixes if stated.get(entry.id) or is_fix(entry.subject, entry.message)}
    fixes = [
        entry
        for entry in fixes
        if entry.id in declared or (log.changes[entry.age].tests and is_corrective(entry.subject))
    ]
    for start in range(0, len(fixes), _BATCH):
        stats = list(log.read_stats(fixes[start : start + _BATCH]).values())
        for stat, edit in zip(stats, read_edits(log.repository, stats), strict=True):
            suspects.add_fix(stat.entry, edit)
            yield Fix(stat, edit, stated.get(stat.entry.id, []), log.changes[stat.entry.age].has_dependencies)
