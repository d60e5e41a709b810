"""From the last review to the fixes that can be offered, and the reason for each that cannot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Finding
from reviewlab.engine.dismissals.stored import dismissal_path
from reviewlab.engine.fix.checks import check_statically, check_with_tests
from reviewlab.engine.fix.dropped_code import describe_loss
from reviewlab.engine.fix.edits import FixedFile, LocatedFix, group_by_file, make_edit, relocate
from reviewlab.engine.fix.file_bytes import FileBytes, FixRefused, read_branch
from reviewlab.engine.fix.undo import write_fixes
from reviewlab.engine.last_review import (
    FileSnapshot,
    find_by_fingerprint,
    is_older_than_review,
    load_last_findings,
    load_snapshots,
)
from reviewlab.engine.policy import EffectiveConfig, load_own_config
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.runner import open_runner
from reviewlab.git.bases import at_head, find_merge_base
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree, WorkingTree
from reviewlab.telemetry import span


@dataclass(frozen=True)
class FixOffer:
    """The fixes that passed every check, by file, and each refused finding with the reason."""

    repository: Repository
    fixed_files: Sequence[FixedFile]
    refused: Sequence[tuple[Finding, str]]
    is_tested: bool


def offer_fixes(folder: Path, fingerprints: Sequence[str], request: RunRequest, config: Path | None = None) -> FixOffer:
    """Checks the last review's fixes. Of two that overlap, the one named first wins, or else the more severe."""
    with span("check fixes") as current_span, Repository.containing(folder) as repository:
        if repository.bare:
            raise ReviewlabError("a bare repository has no files to fix", "Go to a working tree.")
        if (findings := load_last_findings(repository.root)) is None:
            raise ReviewlabError("there is no review of this repository yet", "Run `reviewlab review` first.")
        named = [find_by_fingerprint(fingerprint, findings) for fingerprint in fingerprints]
        chosen = named or [finding for finding in findings if finding.fix]
        tree = WorkingTree(repository)
        in_force = load_own_config(tree, config)
        edits, refused = _prepare_edits(list(dict.fromkeys(chosen)), findings, tree, in_force)
        is_tested = bool(request.test_command or in_force.settings.test_command)
        if edits and is_tested:
            runner = open_runner(repository.root, tree.blob_ids(), in_force.settings, request)
            try:  # the base that a plain review would take
                base = CommitTree(repository, find_merge_base(repository, None).revision)
            except ReviewlabError:
                base = CommitTree(repository, at_head(repository).revision)
            for edit, reason in list(check_with_tests(edits, tree, runner, base)):
                edits.remove(edit)
                refused.append((edit.finding, reason))
        current_span.set({"reviewlab.fixes.offered": len(edits), "reviewlab.fixes.refused": len(refused)})
    return FixOffer(repository, group_by_file(edits), refused, is_tested)


def apply_offer(offer: FixOffer) -> Iterator[tuple[FixedFile, str]]:
    """Writes one file at a time, and yields each with what kept it from being written, if anything did."""
    with span("write fix"):
        yield from write_fixes(offer.repository, offer.fixed_files)


def _prepare_edits(
    chosen: Sequence[Finding], findings: Sequence[Finding], tree: WorkingTree, config: EffectiveConfig
) -> tuple[list[LocatedFix], list[tuple[Finding, str]]]:
    sources: dict[str, FileBytes] = {}
    edits: list[LocatedFix] = []
    refused = []
    root, branch = tree.repository.root, read_branch(tree.repository)
    snapshots = load_snapshots(root)
    for finding in chosen:
        try:
            if tree.read(dismissal_path(finding.fingerprint)) is not None:
                raise FixRefused("the finding has been dismissed")
            if finding.path not in sources:
                sources[finding.path] = FileBytes.read(root, finding.path)
            source = sources[finding.path]
            if finding.path not in snapshots and is_older_than_review(root, finding.path):
                snapshots[finding.path] = FileSnapshot(source.masked_lines, branch)
            if finding.reviewers != ("builtin",) and (loss := describe_loss(finding)):
                raise FixRefused(loss)
            edit = make_edit(finding, source, _locate(finding, findings, snapshots.get(finding.path), source, branch))
            check_statically(edit, edits, tree, config)
            edits.append(edit)
        except FixRefused as refusal:
            refused.append((finding, str(refusal)))
    return edits, refused


def _locate(
    finding: Finding, findings: Sequence[Finding], snapshot: FileSnapshot | None, source: FileBytes, branch: str | None
) -> range:
    if not (fix := finding.fix):
        raise FixRefused("the finding has no fix")
    if snapshot is None:
        raise FixRefused("the file has changed since the review; review again")
    fixes = [other.fix for other in findings if other.fix and other.path == finding.path]
    try:
        return relocate(range(fix.start_line - 1, fix.end_line), snapshot, source, branch, fixes)
    except FixRefused as refusal:
        raise FixRefused(f"{refusal}; review again") from None
