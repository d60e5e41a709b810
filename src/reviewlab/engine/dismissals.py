"""Findings that a person has dismissed, by a stored fingerprint or by a comment in the code."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from reviewlab.core.change import Change, FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Finding
from reviewlab.core.patterns import Pattern
from reviewlab.core.project import Project, Tree
from reviewlab.core.text import split_lines

FOLDER = ".reviewlab/dismissed"
FORMAT = 1

_COMMENT = Pattern(r"(?:#|//|/\*|--|<!--|;)\s*reviewlab:\s*ignore\b(?:\[([^\]]*)\])?[\s:-]*(.*?)\s*(?:\*/|-->)?\s*$")
_NOQA = Pattern(r"#\s*noqa\b(?::\s*([A-Z0-9, ]+))?")
_COMMENT_START = ("#", "//", "/*", "--", "<!--", ";")


@dataclass(frozen=True)
class Dismissal:
    """`is_new`: the base lacks it. `is_committed`: it is more than the user's own uncommitted edit."""

    finding: Finding
    why: str
    is_new: bool
    is_committed: bool


def dismissal_path(fingerprint: str) -> str:
    """One file each, so that dismissals never conflict in a merge or a rebase."""
    return f"{FOLDER}/{fingerprint}.json"


def apply_dismissals(
    findings: Iterable[Finding], change: Change, project: Project
) -> tuple[list[Finding], list[Dismissal]]:
    """The findings that stand, and those that do not."""
    standing, dismissed = [], []
    for finding in findings:
        if dismissal := _stored(finding, project) or _inline(finding, change.by_path[finding.path], project):
            dismissed.append(dismissal)
        else:
            standing.append(finding)
    return standing, dismissed


def _stored(finding: Finding, project: Project) -> Dismissal | None:
    path = dismissal_path(finding.fingerprint)
    # The working tree counts too, so that `dismiss` takes effect on a review of a commit or of the index.
    text = project.head.read(path) or (project.working.read(path) if project.working else None)
    if text is None:
        return None
    is_committed = any(tree is not None and tree.read(path) is not None for tree in (project.committed, project.latest))
    return Dismissal(finding, f"dismissed: {_reason(text, path)}", project.base.read(path) is None, is_committed)


def _reason(text: str, path: str) -> str:
    try:
        record = json.loads(text)
        if record["format"] > FORMAT:
            raise ReviewlabError(f"{path} was written by a later release of reviewlab", "Upgrade reviewlab.")
        return str(record["reason"])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ReviewlabError(f"{path} is not a dismissal", "Delete it, and run `reviewlab dismiss` again.") from error


def _inline(finding: Finding, file: FileChange, project: Project) -> Dismissal | None:
    if not any(word in file.text("new") for word in ("reviewlab:", "noqa")):
        return None
    ruff_code = re.search(r"\(ruff (\w+)\)$", finding.title)
    for line in _lines_that_may_dismiss(finding, file):
        found = _COMMENT.search(line)
        if ruff_code and not found and (silenced := _NOQA.search(line)):
            is_meant = not silenced[1] or ruff_code[1] in silenced[1]
            why = "dismissed by a noqa comment" if is_meant else ""
        elif found and (found[1] is None or finding.rule in re.split(r"[,\s]+", found[1])):
            why = f"dismissed by a comment{f': {found[2]}' if found[2] else ''}"
        else:
            why = ""
        if why:
            is_new = _count(line, file.text("new")) > _count(line, file.text("old"))
            return Dismissal(finding, why, is_new, _is_committed(line, file, project.committed, project.head))
    return None


def _lines_that_may_dismiss(finding: Finding, file: FileChange) -> list[str]:
    """The finding's first line, and a comment alone on the line above. For removed code, the lines at the gap."""
    lines = file.lines("new")
    if finding.side == "old":
        first = last = file.new_line_at(finding.start_line)
        while last + 1 in file.added and last in file.added:
            last += 1
        return lines[max(first - 2, 0) : last]
    above = lines[finding.start_line - 2 : finding.start_line - 1] if finding.start_line > 1 else []
    return lines[finding.start_line - 1 : finding.start_line] + [
        x for x in above if x.strip().startswith(_COMMENT_START)
    ]


def _is_committed(line: str, file: FileChange, committed: Tree, head: Tree) -> bool:
    return committed is head or _count(line, committed.read(file.path) or "") > _count(line, file.text("old"))


def _count(line: str, text: str) -> int:
    return sum(each.strip() == line.strip() for each in split_lines(text))
