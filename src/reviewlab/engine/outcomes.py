"""Gives every changed file an outcome: reviewed, skipped with a reason, or failed with a cause."""

from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from itertools import chain

from reviewlab.core.change import EXCLUDED, Change, FileChange, is_program
from reviewlab.core.paths import is_lock_file, is_source
from reviewlab.core.review import FileOutcome
from reviewlab.engine.reviewers.registry import is_analyser
from reviewlab.engine.reviewers.reviewer import ReviewerResult

ONLY_HUNKS = "only the diff's hunks are known, not the whole file"
_MOVED_IN = "it comes from an unreviewed file, and the diff lacks its text"


def select_reviewable(change: Change, excluded: Container[str], *, with_lock_files: bool = False) -> Change:
    """Selects the files for the reviewers. Only analysers get lock files, since dependency scanners report there."""
    files = []
    for file in change.files:
        if not _screen_file(file, excluded) or (with_lock_files and _is_lock_file(file, excluded)):
            is_new = file.after is not None and _was_never_reviewed(file, excluded)
            files.append(FileChange.from_texts(file.path, None, file.after) if is_new else file)
    return replace(change, files=tuple(files))


def list_outcomes(
    change: Change, excluded: Container[str], results: Mapping[str, ReviewerResult]
) -> tuple[FileOutcome, ...]:
    return tuple(_drop_skipped_text(_decide_outcome(file, excluded, results)) for file in change.files)


def _decide_outcome(file: FileChange, excluded: Container[str], results: Mapping[str, ReviewerResult]) -> FileOutcome:
    if _is_lock_file(file, excluded):
        # A lock file is skipped, unless an analyser has a result in it or failed on it.
        analysers = {name: result for name, result in results.items() if is_analyser(name)}
        found = (chain(result.findings, (held.finding for held in result.withheld)) for result in analysers.values())
        has_results = any(finding.path == file.path for finding in chain.from_iterable(found))
        outcome = _combine_results(file, analysers)
        return outcome if has_results or outcome.coverage == "failed" else FileOutcome(file, "skipped", "lock file")
    outcome = _screen_file(file, excluded) or _combine_results(file, results)
    is_partial = file.after is None and is_program(file.path) and _was_never_reviewed(file, excluded)
    if outcome.coverage == "reviewed" and is_partial:
        return FileOutcome(file, "skipped", _MOVED_IN, is_unread=True)
    return outcome


def _drop_skipped_text(outcome: FileOutcome) -> FileOutcome:
    """A skipped file keeps only the numbers of its changed lines, unless the text rules read it."""
    if outcome.coverage != "skipped" or outcome.is_unread:
        return outcome
    file = outcome.file.masked.unmasked
    hunks = tuple(replace(hunk, lines=tuple(line[0] for line in hunk.lines), heading="") for hunk in file.hunks)
    return replace(outcome, file=replace(file, hunks=hunks, before=None, after=None))


def _is_lock_file(file: FileChange, excluded: Container[str]) -> bool:
    return all(map(is_lock_file, file.paths)) and not all(path in excluded for path in file.paths)


def _screen_file(file: FileChange, excluded: Container[str]) -> FileOutcome | None:
    """The outcome of a file that no reviewer gets, or None for one that they do."""
    if all(path in excluded for path in file.paths):
        return FileOutcome(file, "skipped", EXCLUDED)
    if file.is_filtered:
        return FileOutcome(file, "skipped", file.left_out, is_unread=is_program(file.new_path or ""))
    if file.left_out and is_program(file.path) and _was_never_reviewed(file, excluded):
        return FileOutcome(file, "failed", f"it comes from an unreviewed file, and was not read ({file.left_out})")
    if file.left_out:
        return FileOutcome(file, "skipped", file.left_out)
    if file.kind == "submodule":
        return FileOutcome(file, "skipped", "a submodule: only its commit id is in this change")
    if all(map(is_lock_file, file.paths)):
        return FileOutcome(file, "skipped", "lock file")
    if file.binary and file.new_path and is_source(file.path):
        return FileOutcome(file, "failed", "named as source code, but binary or given as binary by the diff")
    if file.binary:
        return FileOutcome(file, "skipped", "binary")
    return FileOutcome(file, "failed", file.failure) if file.failure else None


def _was_never_reviewed(file: FileChange, excluded: Container[str]) -> bool:
    """Whether a move or a copy brings the file out of an excluded place, or makes source of what was not."""
    if not (file.old_path and file.new_path) or is_lock_file(file.path):
        return False
    was_source = is_source(file.old_path) or file.text("old").startswith("#!")
    return file.old_path in excluded or is_lock_file(file.old_path) or (is_source(file.path) and not was_source)


def _combine_results(file: FileChange, results: Mapping[str, ReviewerResult]) -> FileOutcome:
    def collect(texts: Callable[[ReviewerResult], Mapping[str, str]]) -> list[str]:
        own = {name: texts(result)[file.path] for name, result in results.items() if file.path in texts(result)}
        return [f"{name}: {why.removeprefix(f'{name} ')}" if len(results) > 1 else why for name, why in own.items()]

    if causes := collect(lambda result: result.failed):
        return FileOutcome(file, "failed", "; ".join(causes))
    if len(unread := collect(lambda result: result.unread)) == len(results):
        return FileOutcome(file, "skipped", "; ".join(unread), is_unread=True)
    limits = [*collect(lambda result: result.limits), *unread]
    if file.hunks and not file.whole:
        limits.insert(0, ONLY_HUNKS)
    return FileOutcome(file, "reviewed", "; ".join(limits))
