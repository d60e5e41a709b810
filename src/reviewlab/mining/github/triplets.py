"""From a pull request and its comment to an entry and its archives. All of it is read from the clone."""

from dataclasses import dataclass, replace
from pathlib import Path

from reviewlab.cases.crab.archives import State, archive_path
from reviewlab.cases.crab.entry import STAND_INS, Comment, Entry, Facts, File, Metadata, stable_id
from reviewlab.cases.crab.reasons import Reason
from reviewlab.core.text import split_lines
from reviewlab.git.repository import GitError, Repository
from reviewlab.mining.github.anchors import find_anchor, follow, side_of
from reviewlab.mining.github.clones import Clone
from reviewlab.mining.github.diffs import Changed, changes
from reviewlab.mining.github.listing import Pull, ReviewComment
from reviewlab.mining.github.outcomes import Failed
from reviewlab.mining.github.revisions import Revisions, find_revisions
from reviewlab.mining.github.snapshots import Snapshot

_CODE = (".java", ".py")


@dataclass(frozen=True)
class Triplet:
    """An entry that is whole but for its builds. `path` and `lines` are the comment's place in the revised code."""

    entry: Entry
    reviewed: Snapshot
    revised: Snapshot
    path: str | None
    lines: list[int]


def concluded(entry: Entry, reason: str, detail: str = "") -> Entry:
    is_valid = reason.startswith(Reason.VALID)
    metadata = replace(entry.metadata, successful=is_valid, reason_for_failure=str(reason), last_cmd_error_msg=detail)
    return replace(entry, metadata=metadata)


def extract(repo: str, pull: Pull, comment: ReviewComment, clone: Clone, archives: Path) -> Triplet | Entry:
    """An entry alone has come to its end. One that failed here has no comment, so that it is never taken for a task."""
    metadata = Metadata(stable_id(repo, pull.number), repo, pull.number, pull.title, pull.body, pull.merge_commit_sha)
    entry = Entry(
        metadata, reviewlab=Facts(reviewed_commit=comment.original_commit_id or None, head_commit=pull.head or None)
    )
    try:
        revisions = find_revisions(clone, pull, comment.original_commit_id)
        return _extract(entry, comment, clone.open(), revisions, archives)
    except Failed as failure:
        return concluded(entry, failure.reason, failure.detail)
    except GitError as error:
        return concluded(entry, Reason.CANNOT_CHECK_OUT, error.cause)


def _extract(
    entry: Entry, comment: ReviewComment, repository: Repository, revisions: Revisions, archives: Path
) -> Triplet | Entry:
    submitted = changes(repository, revisions.base, revisions.reviewed, renames=True)
    answered = changes(repository, revisions.reviewed, revisions.revised, renames=False)
    file = submitted.get(comment.path) or next((x for x in submitted.values() if x.old_path == comment.path), None)
    if file is None:
        raise Failed(Reason.FILE_NOT_IN_PR)
    text = (file.before if side_of(comment) == "old" else file.after) or ""
    lines = [] if text in STAND_INS else split_lines(text)
    anchor = find_anchor(comment, lines)
    entry = _filled(entry, submitted, answered, Comment(comment.body, file.path, anchor.first, anchor.last))
    entry = replace(entry, reviewlab=replace(entry.facts, side=anchor.side, merge_base=revisions.base))

    states: dict[State, str] = {"base": revisions.base, "merged": revisions.merged}
    if not all(each.is_exact for each in submitted.values()):
        states["reviewed"] = revisions.reviewed
    for state, revision in states.items():
        Snapshot.of(repository, revision).archive(archive_path(archives, entry.metadata, state))

    if not entry.metadata.is_code_related:
        return concluded(entry, Reason.VALID_NOT_CODE)
    reviewed, revised = (Snapshot.of(repository, each) for each in (revisions.reviewed, revisions.revised))
    reviewed.share_with(revised)
    path = file.path if file.path in revised.files else _new_name(repository, revisions, file.path)
    followed = follow(anchor, lines, split_lines(entry.files[path].content_after_pr)) if path else []
    return Triplet(entry, reviewed, revised, path, followed)


def _filled(entry: Entry, submitted: dict[str, Changed], answered: dict[str, Changed], comment: Comment) -> Entry:
    first, last = answered | submitted, submitted | answered
    files = {path: File(path.endswith(_CODE), {}, first[path].before or "", last[path].after or "") for path in last}
    facts = replace(
        entry.facts,
        coverage="unknown",
        reviewed_paths=list(submitted),
        added=[path for path, each in submitted.items() if each.before is None],
        deleted=[path for path, each in submitted.items() if each.after is None],
        renamed={path: each.old_path for path, each in submitted.items() if each.old_path != path},
    )
    return Entry(
        replace(entry.metadata, is_code_related=files[comment.file].is_code_related),
        files,
        {path: each.patch for path, each in submitted.items()},
        [comment],
        {path: each.patch for path, each in answered.items()},
        facts,
    )


def _new_name(repository: Repository, revisions: Revisions, path: str) -> str | None:
    moved = changes(repository, revisions.reviewed, revisions.revised, renames=True).values()
    return next((each.path for each in moved if each.old_path == path != each.path), None)
