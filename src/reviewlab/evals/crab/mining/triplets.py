"""From a pull request and its comment to a dataset entry: its files, archives, builds and coverage."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reviewlab.core.text import split_lines
from reviewlab.evals.crab.archives import State, archive_path
from reviewlab.evals.crab.builds.build import BuildResult
from reviewlab.evals.crab.entry import (
    PLACEHOLDERS,
    CrabComment,
    DatasetEntry,
    Facts,
    File,
    LineCoverage,
    Metadata,
    stable_id,
)
from reviewlab.evals.crab.mining.anchors import find_anchor, side_of, track_lines
from reviewlab.evals.crab.mining.clones import Clone
from reviewlab.evals.crab.mining.listing import ClosedPullRequest, ReviewComment
from reviewlab.evals.crab.mining.revisions import ChangedFile, Revisions, diff_revisions, find_revisions
from reviewlab.evals.crab.mining.snapshots import Snapshot, SnapshotBuilder, detect_system, require_passing
from reviewlab.evals.crab.reasons import TRANSIENT, FailureReason, MiningError
from reviewlab.git.repository import GitError, Repository

_CODE = (".java", ".py")


@dataclass(frozen=True)
class Triplet:
    """An entry that lacks only its builds. `path` and `lines` are the comment's place in the revised code."""

    entry: DatasetEntry
    reviewed: Snapshot
    revised: Snapshot
    path: str | None
    lines: list[int]


def with_outcome(entry: DatasetEntry, reason: str, detail: str = "") -> DatasetEntry:
    is_valid = reason.startswith(FailureReason.VALID)
    metadata = replace(entry.metadata, successful=is_valid, reason_for_failure=str(reason), last_cmd_error_msg=detail)
    return replace(entry, metadata=metadata)


def extract_triplet(
    repo: str, pull: ClosedPullRequest, comment: ReviewComment, clone: Clone, archives: Path
) -> Triplet | DatasetEntry:
    """Reads a triplet from the clone, or returns a finished entry if there is nothing to build.

    A failed one has no comment, so that it is never taken for a task.
    """
    metadata = Metadata(stable_id(repo, pull.number), repo, pull.number, pull.title, pull.body, pull.merge_commit_sha)
    entry = DatasetEntry(
        metadata, reviewlab=Facts(reviewed_commit=comment.original_commit_id or None, head_commit=pull.head or None)
    )
    try:
        revisions = find_revisions(clone, pull, comment.original_commit_id)
        return _extract(entry, comment, clone.open(), revisions, archives)
    except MiningError as failure:
        return with_outcome(entry, failure.reason, failure.detail)
    except GitError as error:
        return with_outcome(entry, FailureReason.CANNOT_CHECK_OUT, error.cause)


def _extract(
    entry: DatasetEntry, comment: ReviewComment, repository: Repository, revisions: Revisions, archives: Path
) -> Triplet | DatasetEntry:
    submitted = diff_revisions(repository, revisions.base, revisions.reviewed, renames=True)
    revised_files = diff_revisions(repository, revisions.reviewed, revisions.revised, renames=False)
    file = submitted.get(comment.path) or next(
        (changed for changed in submitted.values() if changed.old_path == comment.path), None
    )
    if file is None:
        raise MiningError(FailureReason.FILE_NOT_IN_PR)
    text = (file.before if side_of(comment) == "old" else file.after) or ""
    lines = [] if text in PLACEHOLDERS else split_lines(text)
    anchor = find_anchor(comment, lines)
    entry = _fill_entry(
        entry, submitted, revised_files, CrabComment(comment.body, file.path, anchor.first, anchor.last)
    )
    entry = replace(entry, reviewlab=replace(entry.facts, side=anchor.side, merge_base=revisions.base))

    states: dict[State, str] = {"base": revisions.base, "merged": revisions.merged}
    if not all(changed.is_exact for changed in submitted.values()):
        states["reviewed"] = revisions.reviewed
    for state, revision in states.items():
        Snapshot.of(repository, revision).archive(archive_path(archives, entry.metadata, state))

    if not entry.metadata.is_code_related:
        return with_outcome(entry, FailureReason.VALID_NOT_CODE)
    reviewed, revised = (Snapshot.of(repository, revision) for revision in (revisions.reviewed, revisions.revised))
    reviewed.share_with(revised)
    path: str | None = file.path
    if path not in revised.files:
        moved = diff_revisions(repository, revisions.reviewed, revisions.revised, renames=True).values()
        path = next((changed.path for changed in moved if changed.old_path == file.path != changed.path), None)
    followed = track_lines(anchor, lines, split_lines(entry.files[path].content_after_pr)) if path else []
    return Triplet(entry, reviewed, revised, path, followed)


def _fill_entry(
    entry: DatasetEntry, submitted: dict[str, ChangedFile], revised_files: dict[str, ChangedFile], comment: CrabComment
) -> DatasetEntry:
    first, last = revised_files | submitted, submitted | revised_files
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
        {path: file.patch for path, file in revised_files.items()},
        facts,
    )


def build_triplet(builder: SnapshotBuilder, triplet: Triplet) -> DatasetEntry:
    """Builds both snapshots. Only the revised one must pass, since the comment may be about the other's failure."""
    entry = triplet.entry
    reviewed, before = _build(builder, entry, "reviewed", triplet.reviewed, None)
    if before and before.reason in TRANSIENT:
        return with_outcome(entry, before.reason, before.detail)
    revised, after = _build(builder, entry, "revised", triplet.revised, triplet.path)
    entry = _with_facts(
        entry, builds={"reviewed": _summarize_build(reviewed, before), "revised": _summarize_build(revised, after)}
    )
    with suppress(MiningError):
        system = detect_system(triplet.revised.files, entry.comments[0].file)
        entry = replace(entry, metadata=replace(entry.metadata, build_system=system.name))
    if after:
        return with_outcome(entry, after.reason, after.detail)
    assert revised
    return _record_coverage(entry, triplet, revised)


def _build(
    builder: SnapshotBuilder, entry: DatasetEntry, state: str, snapshot: Snapshot, measured: str | None
) -> tuple[BuildResult | None, MiningError | None]:
    tested, metadata = None, entry.metadata
    try:
        system = detect_system(snapshot.files, entry.comments[0].file)
        label = f"{metadata.repo}#{metadata.pr_number}, as {state}"
        tested = builder.build(metadata.repo, label, snapshot, system, measured)
        require_passing(tested)
    except MiningError as failure:
        return tested, failure
    return tested, None


def _summarize_build(tested: BuildResult | None, failure: MiningError | None) -> dict[str, Any]:
    outcomes = Counter(str(result.outcome) for result in tested.run.results.values()) if tested else {}
    return {"result": str(failure.reason) if failure else "passed", "tests": dict(sorted(outcomes.items()))}


def _record_coverage(entry: DatasetEntry, triplet: Triplet, tested: BuildResult) -> DatasetEntry:
    if triplet.path is None:
        return with_outcome(entry, FailureReason.FILE_GONE)
    if (ran := tested.lines) is None:
        reason = FailureReason.NO_COVERAGE_REPORT if tested.coverage_error else FailureReason.FILE_NOT_IN_REPORT
        return with_outcome(entry, reason, tested.coverage_error)
    by_line: dict[str, LineCoverage] = {
        str(line): "not executable" if line not in ran else "covered" if ran[line] else "missed"
        for line in triplet.lines
    }
    verdicts, commented = by_line.values(), entry.comments[0].file
    coverage: LineCoverage = (
        "covered" if "covered" in verdicts else "missed" if "missed" in verdicts else "not executable"
    )
    report = "coverage.json" if commented.endswith(".py") else "jacoco.xml"
    share = {report: round(100 * sum(ran.values()) / len(ran), 2)} if ran else {}
    entry = replace(
        _with_facts(entry, revised_path=triplet.path, revised_lines=by_line),
        metadata=replace(entry.metadata, is_covered=coverage == "covered"),
        files=entry.files | {commented: replace(entry.files[commented], coverage=share)},
    )
    entry = replace(entry, reviewlab=replace(entry.facts, coverage=coverage))
    return with_outcome(entry, FailureReason.VALID if coverage == "covered" else FailureReason.VALID_NOT_COVERED)


def _with_facts(entry: DatasetEntry, **facts: object) -> DatasetEntry:
    return replace(entry, reviewlab=replace(entry.facts, extra=entry.facts.extra | facts))
