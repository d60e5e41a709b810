"""Accounts for every file: reviewed, skipped for a reason, or failed with a cause."""

from collections.abc import Mapping
from dataclasses import replace

from reviewlab.core.change import Change, FileChange
from reviewlab.core.paths import is_lock_file, is_source
from reviewlab.core.review import FileOutcome
from reviewlab.reviewers.reviewer import Opinion
from reviewlab.settings.globs import Globs

ONLY_HUNKS = "only the diff's hunks are known, not the whole file"


def readable_part(change: Change, excluded: Globs) -> Change:
    """What the reviewers are given."""
    files = [file for file in change.files if not _unread(file, excluded)]
    return replace(change, files=tuple(_as_new(file) if _leaves(file, excluded) else file for file in files))


def account(change: Change, excluded: Globs, opinions: Mapping[str, Opinion]) -> tuple[FileOutcome, ...]:
    return tuple(_unread(file, excluded) or _outcome(file, opinions) for file in change.files)


def _unread(file: FileChange, excluded: Globs) -> FileOutcome | None:
    if all(path in excluded for path in file.paths):
        return FileOutcome(file, "skipped", "excluded by the settings")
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


def _leaves(file: FileChange, excluded: Globs) -> bool:
    """Whether the file comes out of a place where it was never reviewed."""
    return bool(file.old_path and file.after is not None and (file.old_path in excluded or is_lock_file(file.old_path)))


def _as_new(file: FileChange) -> FileChange:
    return FileChange.from_texts(file.path, None, file.after)


def _outcome(file: FileChange, opinions: Mapping[str, Opinion]) -> FileOutcome:
    def said(name: str, text: str) -> str:
        return f"{name}: {text}" if len(opinions) > 1 else text

    if causes := [said(name, each.failed[file.path]) for name, each in opinions.items() if file.path in each.failed]:
        return FileOutcome(file, "failed", "; ".join(causes))
    limits = [said(name, each.limits[file.path]) for name, each in opinions.items() if file.path in each.limits]
    if file.hunks and not file.whole:
        limits.insert(0, ONLY_HUNKS)
    return FileOutcome(file, "reviewed", "; ".join(limits))
