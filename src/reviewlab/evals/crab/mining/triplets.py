"""From a pull request and its comment to an entry and its archives. All of it is read from the clone."""

from dataclasses import dataclass, replace
from pathlib import Path

from reviewlab.core.text import split_lines
from reviewlab.evals.crab.archives import State, archive_path
from reviewlab.evals.crab.entry import STAND_INS, CrabComment, DatasetEntry, Facts, File, Metadata, stable_id
from reviewlab.evals.crab.mining.anchors import find_anchor, follow, side_of
from reviewlab.evals.crab.mining.clones import Clone
from reviewlab.evals.crab.mining.diffs import Changed, changes
from reviewlab.evals.crab.mining.listing import ClosedPullRequest, ReviewComment
from reviewlab.evals.crab.mining.outcomes import MiningError
from reviewlab.evals.crab.mining.revisions import Revisions, find_revisions
from reviewlab.evals.crab.mining.snapshots import Snapshot
from reviewlab.evals.crab.reasons import FailureReason
from reviewlab.git.repository import GitError, Repository

_CODE = (".java", ".py")


@dataclass(frozen=True)
class Triplet:
    """An entry that is whole but for its builds. `path` and `lines` are the comment's place in the revised code."""

    entry: DatasetEntry
    reviewed: Snapshot
    revised: Snapshot
    path: str | None
    lines: list[int]


def concluded(entry: DatasetEntry, reason: str, detail: str = "") -> DatasetEntry:
    is_valid = reason.startswith(FailureReason.VALID)
    metadata = replace(entry.metadata, successful=is_valid, reason_for_failure=str(reason), last_cmd_error_msg=detail)
    return replace(entry, metadata=metadata)


def extract(
    repo: str, pull: ClosedPullRequest, comment: ReviewComment, clone: Clone, archives: Path
) -> Triplet | DatasetEntry:
    """An entry alone has come to its end. One that failed here has no comment, so that it is never taken for a task."""
    metadata = Metadata(stable_id(repo, pull.number), repo, pull.number, pull.title, pull.body, pull.merge_commit_sha)
    entry = DatasetEntry(
        metadata, reviewlab=Facts(reviewed_commit=comment.original_commit_id or None, head_commit=pull.head or None)
    )
    try:
        revisions = find_revisions(clone, pull, comment.original_commit_id)
        return _extract(entry, comment, clone.open(), revisions, archives)
    except MiningError as failure:
        return concluded(entry, failure.reason, failure.detail)
    except GitError as error:
        return concluded(entry, FailureReason.CANNOT_CHECK_OUT, error.cause)


def _extract(
    entry: DatasetEntry, comment: ReviewComment, repository: Repository, revisions: Revisions, archives: Path
) -> Triplet | DatasetEntry:
    submitted = changes(repository, revisions.base, revisions.reviewed, renames=True)
    answered = changes(repository, revisions.reviewed, revisions.revised, renames=False)
    file = submitted.get(comment.path) or next(
        (changed for changed in submitted.values() if changed.old_path == comment.path), None
    )
    if file is None:
        raise MiningError(FailureReason.FILE_NOT_IN_PR)
    text = (file.before if side_of(comment) == "old" else file.after) or ""
    lines = [] if text in STAND_INS else split_lines(text)
    anchor = find_anchor(comment, lines)
    entry = _filled(entry, submitted, answered, CrabComment(comment.body, file.path, anchor.first, anchor.last))
    entry = replace(entry, reviewlab=replace(entry.facts, side=anchor.side, merge_base=revisions.base))

    states: dict[State, str] = {"base": revisions.base, "merged": revisions.merged}
    if not all(changed.is_exact for changed in submitted.values()):
        states["reviewed"] = revisions.reviewed
    for state, revision in states.items():
        Snapshot.of(repository, revision).archive(archive_path(archives, entry.metadata, state))

    if not entry.metadata.is_code_related:
        return concluded(entry, FailureReason.VALID_NOT_CODE)
    reviewed, revised = (Snapshot.of(repository, revision) for revision in (revisions.reviewed, revisions.revised))
    reviewed.share_with(revised)
    path = file.path if file.path in revised.files else _new_name(repository, revisions, file.path)
    followed = follow(anchor, lines, split_lines(entry.files[path].content_after_pr)) if path else []
    return Triplet(entry, reviewed, revised, path, followed)


def _filled(
    entry: DatasetEntry, submitted: dict[str, Changed], answered: dict[str, Changed], comment: CrabComment
) -> DatasetEntry:
    first, last = answered | submitted, submitted | answered
    files = {path: File(path.endswith(_CODE), {}, first[path].before or "", last[path].after or "") for path in last}
    facts = replace(
        entry.facts,
        coverage="unknown",
        reviewed_paths=list(submitted),
        added=[path for path, file in submitted.items() if file.before is None],
        deleted=[path for path, file in submitted.items() if file.after is None],
        renamed={path: file.old_path for path, file in submitted.items() if file.old_path != path},
    )
    return DatasetEntry(
        replace(entry.metadata, is_code_related=files[comment.file].is_code_related),
        files,
        {path: file.patch for path, file in submitted.items()},
        [comment],
        {path: file.patch for path, file in answered.items()},
        facts,
    )


def _new_name(repository: Repository, revisions: Revisions, path: str) -> str | None:
    moved = changes(repository, revisions.reviewed, revisions.revised, renames=True).values()
    return next((file.path for file in moved if file.old_path == path != file.path), None)
