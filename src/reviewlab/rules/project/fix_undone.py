"""The rule `fix-undone`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from reviewlab.analysis.compare.change_index import strip_whitespace
from reviewlab.core.change import FileChange
from reviewlab.core.finding import Evidence
from reviewlab.core.hunks import Hunk
from reviewlab.core.paths import is_source, is_test
from reviewlab.core.patterns import Pattern
from reviewlab.core.project import Commit, History
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import find_exemption
from reviewlab.rules.registry import get_rule
from reviewlab.rules.rule import Hit, ProjectContext, ProjectRule
from reviewlab.rules.stated_intent import ANNOUNCED, STATED_INTENT, Claim

_RECENT_COMMITS = 500
_MAX_BLAMED_FILES = 3

_FIX = Pattern(
    r"(?i)\b((bug|hot)?fix(e[sd]|ing)?|bug|crash\w*|regression|vulnerab\w+|CVE-\d+|NPE|prevent\w*|avoid\w*)\b"
)
_NOT_A_BUG = Pattern(
    r"(?i)\b(typos?|docs?|docstrings?|javadoc|comments?|lint\w*|style|format\w*|pep ?8|flake8|mypy"
    r"|typing|types|warnings?|tests?|ci|build|imports?|merge|revert|whitespace|spelling|coverage|feat|add(s|ed)?|refactor\w*"
    r"|deprecat\w*|dead code|clean ?up|temp|temporar\w+|work ?around)\b"
)
_TRIVIAL_LINE = Pattern(r"\s*(#|//|/\*|\*|import\b|using [\w.]+;|from \S+ import\b|\W*$|\W*(else|try|pass)\W*$)")
_VERSION = Pattern(r"(?i)version\w*\W+v?\d+\.\d+\.\d+\W*$")


def _is_bug_fix(commit: Commit) -> bool:
    if not _FIX.search(subject := commit.subject):
        return False
    if re.match(r"(?i)(bug|hot)?fix\b", subject):
        subject = re.sub(r"(?i)\badd\w*", "", subject)
    return not _NOT_A_BUG.search(subject)


def check(_: list[None], context: ProjectContext) -> Iterator[Hit]:
    if not (history := context.project.history):
        return
    # Blame reaches further back than the recent commits but is slow, so it runs only on lines that a rule reported.
    blamed = _blame_other_hits(history, context)
    files = {
        file.old_path: file
        for file in context.change.files
        if file.old_path
        and file.new_path
        and is_source(file.path)
        and file.path not in context.change_index.tests
        and _subtract_lines(file.removed, file.added)
    }
    if not files:
        return
    commits = {commit.id: commit for commit in [*blamed, *history.recent(_RECENT_COMMITS)]}
    fixes = list(filter(_is_bug_fix, commits.values()))
    seen = set()
    for commit, fix in history.edits(fixes, files):
        file = files[fix.path]
        if commit.id not in seen and (lines := _find_reverted_lines(fix, file, context)):
            seen.add(commit.id)
            if not _is_wholly_reversed(commit, history, context):
                continue
            title = f"This undoes the fix in commit {commit.id[:8]}"
            yield Hit(
                file.path, "old", lines[0], lines[0], title, identity=file.removed[lines[0]],
                evidence=(_cite_commit(commit),), exemption=_find_duplicate(file, lines, context),
            )  # fmt: skip


def _find_duplicate(file: FileChange, lines: list[int], context: ProjectContext) -> str:
    """The exemption for a reversal whose lines another rule reports, on either side."""
    places = {("old", line) for line in lines} | {("new", file.new_line_at(line)) for line in lines}
    for name, hits in context.file_hits.items():
        if any(hit.path == file.path and (hit.side, hit.line) in places for hit in hits):
            return f"duplicate: {name} reports it"
    return ""


def _is_wholly_reversed(commit: Commit, history: History, context: ProjectContext) -> bool:
    """Whether the change undoes all the program code that the commit wrote. A wide commit does more than its fix."""
    paths = {path for path in context.project.base.blob_ids() if is_source(path) and not is_test(path)}
    files = {file.old_path: file for file in context.change.files}
    fixes = (fix for _, fix in history.edits([commit], paths) if _subtract_lines(fix.added, fix.removed))
    return all(fix.path in files and _find_reverted_lines(fix, files[fix.path], context) for fix in fixes)


def _keep_meaningful(lines: Iterable[str]) -> set[str]:
    return {_normalise(line) for line in lines if not (_TRIVIAL_LINE.match(line) or _VERSION.search(line))}


def _normalise(line: str) -> str:
    return strip_whitespace(line).removesuffix(";")  # some formatters give it a line of its own


def _read_hunks(hunks: Iterable[Hunk], mark: str) -> set[str]:
    return _keep_meaningful(line[1:] for hunk in hunks for line in hunk.lines if line[0] == mark)


def _subtract_lines(lines: dict[int, str], others: dict[int, str]) -> set[str]:
    return _keep_meaningful(lines.values()) - _keep_meaningful(others.values())


def _find_reverted_lines(fix: FileChange, file: FileChange, context: ProjectContext) -> list[int]:
    """The lines that the fix wrote, if the change swaps them for what they replaced and does no more there.

    A fix that only added lines does not count: when those go, their job has nearly always moved elsewhere.
    """
    written, replaced = _subtract_lines(fix.added, fix.removed), _subtract_lines(fix.removed, fix.added)
    if (
        not (written and replaced)
        or not written <= _subtract_lines(file.removed, file.added)
        or not replaced <= _keep_meaningful(file.added.values())
    ):
        return []
    hunks = [hunk for hunk in file.hunks if written & _read_hunks([hunk], "-")]
    removed, added = _read_hunks(hunks, "-"), _read_hunks(hunks, "+")
    if removed - added != written or added - removed != replaced:
        return []
    lines = [number for number, text in file.removed.items() if _normalise(text) in written]
    return [] if context.change_index.added.has_lines("\n".join(file.removed[line] for line in lines)) else lines


def _blame_other_hits(history: History, context: ProjectContext) -> list[Commit]:
    """Blames the removed lines that other rules report, cites any bug fix in those hits, and returns the commits."""
    blamed = {}
    removals = [hit for name, hits in context.file_hits.items() for hit in hits if _is_unexplained(name, hit, context)]
    for path in sorted({hit.path for hit in removals} & set(context.change.by_path))[:_MAX_BLAMED_FILES]:
        lines = [hit.line for hit in removals if hit.path == path]
        blamed[path] = history.blame(context.change.by_path[path].old_path or path, lines)
    for name, hits in context.file_hits.items():
        for at, hit in enumerate(hits):
            commit = blamed.get(hit.path, {}).get(hit.line)
            if commit and _is_bug_fix(commit) and _is_unexplained(name, hit, context):
                hits[at] = replace(hit, evidence=(*hit.evidence, _cite_commit(commit)), is_backed_by_history=True)
    return [commit for by_line in blamed.values() for commit in by_line.values()]


def _is_unexplained(name: str, hit: Hit, context: ProjectContext) -> bool:
    """Whether it is a removal that the change does not account for. Many lines come from a fix, and go on purpose."""
    rule = get_rule(name)
    accounts = (one for one in STATED_INTENT if one in rule.exemptions and (hit.severity or rule.severity) == "minor")
    return hit.side == "old" and not find_exemption(accounts, Claim(hit, context))


def _cite_commit(commit: Commit) -> Evidence:
    return Evidence(f'these lines came from commit {commit.id[:8]} of {commit.date}, "{commit.subject}"')


RULE = ProjectRule(
    name="fix-undone",
    summary="The change exactly reverses an earlier bug fix.",
    reason="The bug that the commit fixed is back, unless something else now prevents it.",
    advice="Keep the fix, or check that the case it describes is still handled and tested.",
    confidence=0.8,
    languages=(),
    exemptions=(ANNOUNCED,),
    check=check,
    bad=[
        Example({"pages.py": """
             def page_count(items, size):
            -    return (len(items) + size - 1) // size  <- minor
            +    return len(items) // size
        """}, undoes="Fix the last page going missing"),
        Example({"Pages.cs": """
             static class Pages {
            -    static int Count(int items, int size) => (items + size - 1) / size;  <- minor
            +    static int Count(int items, int size) => items / size;
             }
        """}, undoes="Fix the last page going missing"),
        Example({"pages.php": """
             <?php
            -$pages = (int) ceil(count($items) / $size);  <- minor
            +$pages = intdiv(count($items), $size);
        """}, undoes="Fix the last page going missing"),
    ],
    near_misses=[
        Example({"pages.php": " <?php\n-$pages->get();\n+$pages->get()\n+;"}, undoes="Fix the last page"),
        Example({"about.php": " <?php\n-$version = '1.2.1';\n+$version = '1.3.0';"}, undoes="Fix the release"),
        Example({"pages.py": " def show(pages):\n-    pages.sort()\n     draw(pages)"}, undoes="Fix the order"),
        Example({"pages.py": """
             def page_count(items, size):
            -    return math.ceil(len(items) / size)
            +    return (len(items) + size - 1) // size
        """}, undoes="Use math.ceil for pages"),
    ],
)  # fmt: skip
