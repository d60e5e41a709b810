"""From the last review to the fixes that can be offered, and the reason for each that cannot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Finding
from reviewlab.core.text import decode_path
from reviewlab.engine.dismissals import dismissal_path
from reviewlab.engine.fixes.checks import check_reading, refused_by_tests
from reviewlab.engine.fixes.drafts import Draft, Edit, drafts_of, locate
from reviewlab.engine.fixes.lookalikes import check_identity
from reviewlab.engine.fixes.source import Refusal, Source
from reviewlab.engine.fixes.writing import write_draft
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.runner import open_runner
from reviewlab.engine.terms import settings_in
from reviewlab.git.bases import at_head, merge_base
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree, WorkingTree
from reviewlab.settings.schema import Settings
from reviewlab.storage.last_review import finding_named, recall
from reviewlab.tracing import span


@dataclass(frozen=True)
class Offer:
    repository: Repository
    drafts: Sequence[Draft]
    refused: Sequence[tuple[Finding, str]]
    is_tested: bool


def offer_fixes(folder: Path, fingerprints: Sequence[str], request: RunRequest, config: Path | None = None) -> Offer:
    """Of two fixes that overlap, the graver finding's wins, or the one that was named first."""
    with span("check fixes") as timed, Repository.containing(folder) as repository:
        if repository.bare:
            raise ReviewlabError("a bare repository has no files to fix", "Go to a working tree.")
        if (findings := recall(repository.root)) is None:
            raise ReviewlabError("there is no review of this repository yet", "Run `reviewlab review` first.")
        chosen = [finding_named(each, findings) for each in fingerprints] or [each for each in findings if each.fix]
        tree = WorkingTree(repository)
        settings = settings_in(tree, config)
        edits, refused = _sound_edits(list(dict.fromkeys(chosen)), findings, tree, settings)
        is_tested = bool(request.test_command or settings.test_command)
        if edits and is_tested:
            runner = open_runner(repository.root, tree.blob_ids(), settings, request)
            for edit, reason in list(refused_by_tests(edits, tree, runner, _earlier_trees(repository)[0])):
                edits.remove(edit)
                refused.append((edit.finding, reason))
        timed.set({"reviewlab.fixes.offered": len(edits), "reviewlab.fixes.refused": len(refused)})
    return Offer(repository, drafts_of(edits), refused, is_tested)


def apply_offer(offer: Offer) -> Iterator[tuple[Draft, str]]:
    """Writes one file at a time, and yields each with what kept it from being written, if anything did."""
    git_folder = Path(decode_path(offer.repository.run("rev-parse", "--absolute-git-dir")).removesuffix("\n"))
    for draft in offer.drafts:
        try:
            with span("write fix"):
                write_draft(offer.repository.root, git_folder, draft)
        except Refusal as refusal:
            yield draft, str(refusal)
        else:
            yield draft, ""


def _sound_edits(
    chosen: Sequence[Finding], findings: Sequence[Finding], tree: WorkingTree, settings: Settings
) -> tuple[list[Edit], list[tuple[Finding, str]]]:
    sources: dict[str, Source] = {}
    edits: list[Edit] = []
    refused = []
    base, latest = _earlier_trees(tree.repository)
    for finding in chosen:
        try:
            if tree.read(dismissal_path(finding.fingerprint)) is not None:
                raise Refusal("the finding has been dismissed")
            if finding.path not in sources:
                sources[finding.path] = Source.read(tree.repository.root, finding.path)
            edit = locate(finding, sources[finding.path], findings)
            check_identity(edit, base, latest)
            check_reading(edit, edits, tree, settings)
            edits.append(edit)
        except Refusal as refusal:
            refused.append((finding, str(refusal)))
    return edits, refused


def _earlier_trees(repository: Repository) -> tuple[CommitTree, CommitTree]:
    """The base that a plain review would take, and the commit that is checked out."""
    latest = CommitTree(repository, at_head(repository).revision)
    try:
        return CommitTree(repository, merge_base(repository, None).revision), latest
    except ReviewlabError:
        return latest, latest
