"""Dismissed findings: by a stored fingerprint, or by an ignore comment in the code."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from reviewlab.core.change import Change, FileChange
from reviewlab.core.errors import ReviewlabError, check_format_version
from reviewlab.core.finding import FINGERPRINT_LENGTH, Finding, Withheld, reaches
from reviewlab.core.paths import is_prose
from reviewlab.core.patterns import Pattern
from reviewlab.core.project import Project
from reviewlab.core.records import frozen
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import split_lines
from reviewlab.engine.last_review import find_by_fingerprint, load_last_findings
from reviewlab.engine.policy import load_own_config
from reviewlab.git.repository import Repository
from reviewlab.git.trees import WorkingTree
from reviewlab.runtime.atomic import write_atomically
from reviewlab.settings.nested import PolicyTree
from reviewlab.settings.schema import Policy

FOLDER = ".reviewlab/dismissed"
FORMAT = 1

_IGNORE = Pattern(r"(?:#|//|/\*|--|<!--|;)\s*reviewlab:\s*ignore\b(?:\[([^\]]*)\])?(.*)")
_NOQA = Pattern(r"#\s*noqa\b(?::\s*([A-Z0-9, ]+))?")
_END_OF_REASON = Pattern(r"\*/|-->|(?:#|//)\s*(?:noqa|nosec|nolint|(?:type|pragma|pylint|fmt):)")
_COMMENT_START = ("#", "//", "/*", "{/*", "--", "<!--", ";")
_SAME_STATEMENT = 0.6  # the least similarity at which a line counts as an edit of another
_MOST_COMPARED, _COMPARED_CHARACTERS = 20, 200

# What a comment was in the base: over the same code, over an earlier form of it, in another file, or not there.
_Origin = Literal["same", "edited", "moved", "absent"]


@frozen
class Dismissal:
    """A dismissed finding. `is_new`: the base lacks the dismissal. `is_committed`: a commit has it."""

    finding: Finding
    why: str
    is_new: bool
    is_committed: bool

    def as_withheld(self) -> Withheld:
        return Withheld(self.finding, mask_secrets(self.why), "dismissed", added_by_change=self.is_new)


class _IgnoreComment(NamedTuple):
    """An ignore or `noqa` comment, and the code that it covers: its own line, or the next if it stands alone."""

    line: int
    covers: int
    text: str
    code: str

    @property
    def content(self) -> tuple[str, str]:
        return "".join(self.text.split()), "".join(self.code.split())


def dismissal_path(fingerprint: str) -> str:
    """The path of a dismissal. Each has its own file, so that they never conflict in a merge."""
    return f"{FOLDER}/{fingerprint}.json"


def apply_dismissals(
    findings: Iterable[Finding], change: Change, project: Project, policies: PolicyTree
) -> tuple[list[Finding], list[Dismissal], list[str]]:
    """Returns the remaining findings, the dismissed ones, and a note on each dismissal that does not count."""
    remaining, dismissed, comments = [], [], _IgnoreComments(change, project)
    for finding in findings:
        dismissal = _load_dismissal(finding, project) or comments.dismiss(finding)
        if dismissal and dismissal.is_new and is_forbidden(finding, policies.for_file(change.by_path[finding.path])):
            place = f"{finding.rule} at {finding.path}:{finding.start_line}"
            comments.notes.append(f"The dismissal of {place} does not count: the policy forbids a change to add one.")
            dismissal = None
        if dismissal:
            dismissed.append(dismissal)
        else:
            remaining.append(finding)
    return remaining, dismissed, list(dict.fromkeys(comments.notes))


def is_forbidden(finding: Finding, policy: Policy) -> bool:
    """Whether a change may not dismiss the finding itself."""
    return policy.forbid_dismissals != "none" and reaches(finding.severity, policy.forbid_dismissals)


def _load_dismissal(finding: Finding, project: Project) -> Dismissal | None:
    path = dismissal_path(finding.fingerprint)
    # The working tree counts too, so that `dismiss` takes effect on a review of a commit or of the index.
    text = project.head.read(path) or (project.working.read(path) if project.working else None)
    if text is None:
        return None
    is_committed = any(tree is not None and tree.read(path) is not None for tree in (project.committed, project.latest))
    try:
        record = json.loads(text)
        check_format_version(record["format"], FORMAT, path)
        why = f"dismissed: {record['reason']}"
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ReviewlabError(f"{path} is not a dismissal", "Delete it, and run `reviewlab dismiss` again.") from error
    return Dismissal(finding, why, project.base.read(path) is None, is_committed)


def list_unused_comments(findings: Iterable[Finding], change: Change, project: Project) -> Iterator[str]:
    """The files in which the change adds an ignore comment that is at no finding."""
    comments, used = _IgnoreComments(change, project), set()
    for finding in findings:
        used |= {(finding.path, line) for line in _list_comment_lines(finding, change.by_path[finding.path])}
    for file in (file for file in change.files if not is_prose(file.path)):
        new = (comment for comment, origin in comments.match_to_base(file).values() if origin == "absent")
        if any(_IGNORE.search(comment.text) and (file.path, comment.line) not in used for comment in new):
            yield file.path


class _IgnoreComments:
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


def is_forbidden_here(folder: Path, finding: Finding) -> bool:
    with Repository.containing(folder) as repository:
        return is_forbidden(finding, load_own_config(WorkingTree(repository)).policies.at(finding.path))


def dismiss(folder: Path, given: str, reason: str) -> tuple[str, Finding | None]:
    """Stores a dismissal. Returns the full fingerprint, and its finding if the last review had it."""
    if not reason.strip():
        raise ReviewlabError("the reason is empty", "Say why this is not a fault.")
    repository = Repository.containing(folder)
    root, given = repository.root, given.strip().lower()
    findings = load_last_findings(root) or []
    if re.fullmatch(f"[0-9a-f]{{{FINGERPRINT_LENGTH}}}", given):
        finding = next((finding for finding in findings if finding.fingerprint == given), None)
    else:
        finding = find_by_fingerprint(given, findings)
    fingerprint = finding.fingerprint if finding else given
    if repository.bare or (root / FOLDER).resolve() != root.resolve() / FOLDER:
        raise ReviewlabError(f"{FOLDER} cannot be written here", "It must be an ordinary folder in a working tree.")
    if repository.line("check-ignore", dismissal_path(fingerprint)):
        raise ReviewlabError(f"git ignores {FOLDER}, so a dismissal would not count", "Take it out of .gitignore.")
    about = {"rule": finding.rule, "path": finding.path, "title": finding.title} if finding else {}
    record = json.dumps({"format": FORMAT, "reason": reason.strip(), **about}, indent=2) + "\n"
    write_atomically(root / dismissal_path(fingerprint), record.encode())
    return fingerprint, finding
