"""Patches as GitHub gives them, and the reviewed code, which a dataset holds only as a base and a patch."""

import re
from dataclasses import replace

from reviewlab.core.case import FileTexts
from reviewlab.core.change import Side
from reviewlab.core.diff.parser import parse_patch
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.hunks import Hunk, apply_hunks
from reviewlab.core.text import split_lines
from reviewlab.evals.crab.entry import PLACEHOLDERS, DatasetEntry, File

_HEADER = re.compile(r"^(?=@@ -\d)", re.MULTILINE)


def split_patch(patch: str) -> list[str]:
    """The text of each hunk. Joined with newlines, they are the patch again."""
    return [text.removesuffix("\n") for text in _HEADER.split(patch) if text]


def apply_patch(text: str, patch: str) -> str | None:
    """The text after the patch, line endings and all, or None unless every hunk fits where it says."""
    hunks = parse_patch(patch)
    exact = [_restore_line_ends(hunk, raw) for hunk, raw in zip(hunks, split_patch(patch), strict=False)]
    if (lines := apply_hunks(re.findall(r"[^\n]*\n|[^\n]+", text), exact)) is not None:
        return "".join(lines)
    # A file that was read in text mode has lost the line endings and the BOM that its patch still has.
    if (lines := apply_hunks(split_lines(text.removeprefix("\ufeff")), hunks)) is None:
        return None
    return "".join(line + ("\r\n" if "\r\n" in text else "\n") for line in lines)


def reviewed_paths(entry: DatasetEntry) -> list[str]:
    """The changed files that the reviewer saw. `entry.files` also names those added after the review."""
    return list(entry.diffs_before) if entry.facts.reviewed_paths is None else entry.facts.reviewed_paths


def reviewed_file(entry: DatasetEntry, path: str) -> FileTexts | None:
    """One file at the base and as the reviewer saw it. None if the entry does not hold it as text."""
    facts, patch, file = entry.facts, entry.diffs_before.get(path), entry.files.get(path)
    is_added = path in facts.added if facts.added is not None else (patch or "").startswith("@@ -0,0 ")
    if patch is None or (file is None and not is_added):
        return None
    before = (file or File()).content_before_pr
    if before in PLACEHOLDERS or re.match(r"@@ .*\n[-+]Subproject commit ", patch):
        return None
    try:
        after = apply_patch("" if is_added else before, patch)
    except ReviewlabError as error:
        raise ReviewlabError(f"the patch of {path} is damaged ({error.cause})") from error
    if after is None:
        raise ReviewlabError(f"the patch of {path} does not fit its 'content_before_pr'")
    is_deleted = path in facts.deleted if facts.deleted is not None else bool(before and not after)
    return FileTexts(None if is_added else before, None if is_deleted else after)


def reviewed_files(entry: DatasetEntry) -> dict[str, FileTexts]:
    """Every changed text file that the reviewer saw. Raises `ReviewlabError` if a patch does not fit."""
    return {path: texts for path in reviewed_paths(entry) if (texts := reviewed_file(entry, path))}


def comment_side(entry: DatasetEntry) -> Side:
    """The side of the diff that the comment is on. CRAB stores none, so it is new unless only the old has the line."""
    if entry.facts.side:
        return entry.facts.side
    comment = entry.comments[0]
    try:
        rows = [row for hunk in parse_patch(entry.diffs_before.get(comment.file) or "") for row in hunk.rows()]
    except ReviewlabError:
        return "new"
    last = comment.lines and comment.lines[1]
    is_old = any(row.old == last and row.mark == "-" for row in rows)
    return "old" if is_old and not any(row.new == last and row.mark != "-" for row in rows) else "new"


def _restore_line_ends(hunk: Hunk, raw: str) -> Hunk:
    """Restores the carriage returns and the missing last newline, which the diff parser drops."""
    lines: list[str] = []
    for line in raw.split("\n")[1:]:
        if not line.startswith("\\"):
            lines.append(f"{line or ' '}\n")
        elif lines:
            lines[-1] = lines[-1].removesuffix("\n")
    return replace(hunk, lines=tuple(lines[: len(hunk.lines)]))
