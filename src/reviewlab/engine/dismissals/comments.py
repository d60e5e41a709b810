"""Dismissal by an ignore comment in the code."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from reviewlab.core.change import Change, FileChange
from reviewlab.core.finding import Finding
from reviewlab.core.paths import is_prose
from reviewlab.core.patterns import Pattern
from reviewlab.core.project import Project
from reviewlab.core.text import split_lines
from reviewlab.engine.dismissals.dismissal import Dismissal

_IGNORE = Pattern(r"(?:#|//|/\*|--|<!--|;)\s*reviewlab:\s*ignore\b(?:\[([^\]]*)\])?(.*)")
_NOQA = Pattern(r"#\s*noqa\b(?::\s*([A-Z0-9, ]+))?")
_END_OF_REASON = Pattern(r"\*/|-->|(?:#|//)\s*(?:noqa|nosec|nolint|(?:type|pragma|pylint|fmt):)")
_COMMENT_START = ("#", "//", "/*", "{/*", "--", "<!--", ";")
_SAME_STATEMENT = 0.6  # the least similarity at which a line counts as an edit of another
_MOST_COMPARED, _COMPARED_CHARACTERS = 20, 200

# What a comment was in the base: over the same code, over an earlier form of it, in another file, or not there.
_Origin = Literal["same", "edited", "moved", "absent"]


class _IgnoreComment(NamedTuple):
    """An ignore or `noqa` comment, and the code that it covers: its own line, or the next if it stands alone."""

    line: int
    covers: int
    text: str
    code: str

    @property
    def content(self) -> tuple[str, str]:
        return "".join(self.text.split()), "".join(self.code.split())


def list_unused_comments(findings: Iterable[Finding], change: Change, project: Project) -> Iterator[str]:
    """The files in which the change adds an ignore comment that is at no finding."""
    comments, used = IgnoreComments(change, project), set()
    for finding in findings:
        used |= {(finding.path, line) for line in _list_comment_lines(finding, change.by_path[finding.path])}
    for file in (file for file in change.files if not is_prose(file.path)):
        new = (comment for comment, origin in comments.match_to_base(file).values() if origin == "absent")
        if any(_IGNORE.search(comment.text) and (file.path, comment.line) not in used for comment in new):
            yield file.path


class IgnoreComments:
    """The ignore comments of a change. One that is new, or is put over other code, must name its rule and a reason."""

    def __init__(self, change: Change, project: Project) -> None:
        self._change, self._project = change, project
        self._by_path: dict[str, dict[int, tuple[_IgnoreComment, _Origin]]] = {}
        self._uncommitted: dict[str, set[int]] = {}
        self.notes: list[str] = []

    def dismiss(self, finding: Finding) -> Dismissal | None:
        file = self._change.by_path[finding.path]
        if file.path not in self._by_path:
            self._by_path[file.path] = self.match_to_base(file)
        comments, notes = self._by_path[file.path], []
        for line in _list_comment_lines(finding, file) if comments else ():
            comment, origin = comments.get(line, (None, "absent"))
            if not comment or (finding.side == "new" and finding.start_line not in (line, comment.covers)):
                continue
            why, missing = _read_comment(comment.text, finding)
            # Removed code leaves nothing to compare, so a comment that was already at the gap is taken as old.
            is_old = self._project.is_snapshot or origin == "same"
            is_old = is_old or (line not in file.added and (origin == "edited" or finding.side == "old"))
            if why and missing and not is_old and origin == "absent":
                notes.append(f"The comment at {file.path}:{line} dismisses nothing: a new one needs {missing}.")
            elif why:
                return Dismissal(finding, why, not is_old, self._is_committed(comment, file))
        self.notes += notes
        return None

    def match_to_base(self, file: FileChange) -> dict[int, tuple[_IgnoreComment, _Origin]]:
        """Maps each line with a comment to the comment and its origin.

        A base comment matches once, so a copy is new.
        """
        if not (new := _find_comments(file.text("new"))):
            return {}
        old = [] if file.status == "copied" else _find_comments(file.text("old"))
        unclaimed = Counter(comment.content for comment in old)
        origins: dict[int, tuple[_IgnoreComment, _Origin]] = {}
        for comment in sorted(new, key=lambda comment: (comment.line in file.added) + (comment.covers in file.added)):
            if unclaimed[comment.content] > 0:
                unclaimed[comment.content] -= 1
                origins[comment.line] = comment, "same"
        rewritten = defaultdict(list)
        for comment in old:
            if comment.covers in file.removed and unclaimed[comment.content] > 0:
                rewritten[comment.content[0]].append(comment.code)
        for comment in (comment for comment in new if comment.line not in origins):
            codes = rewritten[comment.content[0]]
            if earlier := next((code for code in codes[:_MOST_COMPARED] if _is_edit_of(comment.code, code)), None):
                codes.remove(earlier)
                origins[comment.line] = comment, "edited"
            else:
                origins[comment.line] = comment, "moved" if self._balance[comment.content] >= 0 else "absent"
        return origins

    @cached_property
    def _balance(self) -> Counter[tuple[str, str]]:
        """How many more times the changed files had each comment, over the same code, than they have now."""
        balance: Counter[tuple[str, str]] = Counter()
        for file in self._change.files:
            if file.status != "copied":
                balance.update(comment.content for comment in _find_comments(file.text("old")))
            balance.subtract(comment.content for comment in _find_comments(file.text("new")))
        return balance

    def _is_committed(self, comment: _IgnoreComment, file: FileChange) -> bool:
        if self._project.committed is self._project.head:
            return True
        if file.path not in self._uncommitted:
            committed = {found.content for found in _find_comments(self._project.committed.read(file.path) or "")}
            before = {found.content for found in _find_comments(file.text("old"))}
            added_texts = {text for text, _ in committed - before}
            self._uncommitted[file.path] = {
                found.line for found, _ in self._by_path[file.path].values() if found.content[0] not in added_texts
            }
        return comment.line not in self._uncommitted[file.path]


def _find_comments(text: str) -> list[_IgnoreComment]:
    lines, comments = split_lines(text) if "reviewlab:" in text or "noqa" in text else [], []
    for number, line in enumerate(lines, 1):
        if starts := [found.start() for found in (_IGNORE.search(line), _NOQA.search(line)) if found]:
            is_alone = line.lstrip().startswith(_COMMENT_START)
            code = "".join(lines[number : number + 1]) if is_alone else line[: min(starts)]
            comments.append(_IgnoreComment(number, number + is_alone, line[min(starts) :], code.strip()))
    return comments


def _is_edit_of(new: str, old: str) -> bool:
    from difflib import SequenceMatcher

    matcher = SequenceMatcher(None, old[:_COMPARED_CHARACTERS], new[:_COMPARED_CHARACTERS], autojunk=False)
    return matcher.ratio() >= _SAME_STATEMENT


def _read_comment(text: str, finding: Finding) -> tuple[str, str]:
    """Returns why the comment dismisses the finding, if it does, and what it would lack as a new comment."""
    if (found := _IGNORE.search(text)) and (not found[1] or finding.rule in re.split(r"[,\s]+", found[1])):
        end = _END_OF_REASON.search(found[2])
        reason = found[2][: end.start() if end else None].lstrip(" \t:#-").rstrip()
        is_complete = found[1] and any(map(str.isalpha, reason))
        missing = "" if is_complete else f"the rule's name and a reason, as in `reviewlab: ignore[{finding.rule}] why`"
        return f"dismissed by a comment{f': {reason}' if reason else ''}", missing
    ruff_code, silenced = re.search(r"\(ruff (\w+)\)$", finding.title), _NOQA.search(text)
    if ruff_code and silenced and (not silenced[1] or ruff_code[1] in re.split(r"[,\s]+", silenced[1])):
        return "dismissed by a noqa comment", "" if silenced[1] else f"the rule's code, as in `noqa: {ruff_code[1]}`"
    return "", ""


def _list_comment_lines(finding: Finding, file: FileChange) -> Iterable[int]:
    """The finding's first line and the one above. For removed code, the lines at the gap."""
    if finding.side == "new":
        return finding.start_line, finding.start_line - 1
    first = last = file.new_line_at(finding.start_line)
    while last + 1 in file.added and last in file.added:
        last += 1
    return range(first - 1, last + 1)
