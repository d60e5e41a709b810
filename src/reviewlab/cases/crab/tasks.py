"""Which entries of a dataset are tasks. Where a question was never put to a curator, no entry is ruled out by it."""

from collections.abc import Sequence

from reviewlab.cases.crab.entry import Entry
from reviewlab.cases.crab.reasons import Reason
from reviewlab.cases.progress import Tell


def finished(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.metadata.reason_for_failure != Reason.IN_PROGRESS]


def comment_tasks(entries: Sequence[Entry], tell: Tell) -> list[Entry]:
    commented = [entry for entry in finished(entries) if entry.comments]
    if any(entry.metadata.selection for entry in commented) or not commented:
        _tell_unjudged(sum(not entry.metadata.selection for entry in commented), "comment", tell)
        return [entry for entry in commented if entry.suggests_change]
    tell("The dataset is not curated, so every comment is taken to suggest a change.")
    return commented


def refinement_tasks(entries: Sequence[Entry], tell: Tell) -> list[Entry]:
    covered = [entry for entry in finished(entries) if entry.comments and entry.metadata.is_covered]
    possible = [entry for entry in covered if entry.suggests_change or not entry.metadata.selection]
    if any(map(_is_revision_judged, covered)):
        _tell_unjudged(sum(not _is_revision_judged(entry) for entry in possible), "refinement", tell)
        return [entry for entry in covered if entry.is_refinement_task]
    if possible:
        tell("The revisions are not curated, so every covered one is taken to address its comment.")
    return possible


def _is_revision_judged(entry: Entry) -> bool:
    selection = entry.metadata.selection
    return selection is not None and selection.diff_after_address_change is not None


def _tell_unjudged(number: int, mode: str, tell: Tell) -> None:
    if number:
        tell(f"Left out {number:,} that `cases curate --mode {mode}` has yet to ask about.")
