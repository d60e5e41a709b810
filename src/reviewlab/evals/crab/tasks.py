"""Which entries of a dataset are tasks. Where a question was never put to a curator, no entry is ruled out by it."""

from collections.abc import Sequence

from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.reasons import FailureReason
from reviewlab.runtime.progress import Logger


def finished(entries: Sequence[DatasetEntry]) -> list[DatasetEntry]:
    return [entry for entry in entries if entry.metadata.reason_for_failure != FailureReason.IN_PROGRESS]


def comment_tasks(entries: Sequence[DatasetEntry], tell: Logger) -> list[DatasetEntry]:
    commented = [entry for entry in finished(entries) if entry.comments]
    if any(entry.metadata.selection for entry in commented) or not commented:
        _tell_unjudged(sum(not entry.metadata.selection for entry in commented), "comment", tell)
        return [entry for entry in commented if entry.suggests_change]
    tell("The dataset is not curated, so every comment is taken to suggest a change.")
    return commented


def refinement_tasks(entries: Sequence[DatasetEntry], tell: Logger) -> list[DatasetEntry]:
    covered = [entry for entry in finished(entries) if entry.comments and entry.metadata.is_covered]
    possible = [entry for entry in covered if entry.suggests_change or not entry.metadata.selection]
    if any(map(_is_revision_judged, covered)):
        _tell_unjudged(sum(not _is_revision_judged(entry) for entry in possible), "refinement", tell)
        return [entry for entry in covered if entry.is_refinement_task]
    if possible:
        tell("The revisions are not curated, so every covered one is taken to address its comment.")
    return possible


def _is_revision_judged(entry: DatasetEntry) -> bool:
    selection = entry.metadata.selection
    return selection is not None and selection.diff_after_address_change is not None


def _tell_unjudged(number: int, mode: str, tell: Logger) -> None:
    if number:
        tell(f"Left out {number:,} that `cases curate --mode {mode}` has yet to ask about.")
