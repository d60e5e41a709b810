"""Changes that take back what an earlier commit fixed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from reviewlab.analysis.compare.change_index import squeezed
from reviewlab.core.change import FileChange
from reviewlab.core.finding import Evidence
from reviewlab.core.paths import is_source
from reviewlab.core.patterns import Pattern
from reviewlab.core.project import Commit
from reviewlab.rules.project_context import ProjectContext
from reviewlab.rules.rule import Example, Hit, ProjectRule

RECENT_COMMITS = 500
_MAX_BLAMED_FILES = 3

_FIX = Pattern(
    r"(?i)\b((bug|hot)?fix(e[sd]|ing)?|bug|crash\w*|regression|vulnerab\w+|CVE-\d+|NPE|prevent\w*|avoid\w*)\b"
)
_NOT_A_BUG = Pattern(
    r"(?i)\b(typos?|docs?|docstrings?|javadoc|comments?|lint\w*|style|format\w*|pep ?8|flake8|mypy"
    r"|typing|types|warnings?|tests?|ci|build|imports?|merge|revert|whitespace|spelling|coverage|feat|add(s|ed)?|refactor\w*"
    r"|deprecat\w*|dead code|clean ?up)\b"
)
_SAYS_NOTHING = Pattern(r"\s*(#|//|/\*|\*|import\b|from \S+ import\b|\W*$|\W*(else|try|pass)\W*$)")


def is_a_fix(commit: Commit) -> bool:
    is_labelled = re.match(r"(?i)(bug|hot)?fix\b", commit.subject) and not _NOT_A_BUG.search(
        re.sub(r"(?i)\badd\w*", "", commit.subject)
    )
    return bool(is_labelled or (_FIX.search(commit.subject) and not _NOT_A_BUG.search(commit.subject)))


def conclude(_: list[None], survey: ProjectContext) -> Iterator[Hit]:
    history = survey.project.history
    files = {
        file.old_path: file
        for file in survey.change.files
        if file.old_path
        and file.new_path
        and is_source(file.path)
        and file.path not in survey.elsewhere.tests
        and _net(file.removed, file.added)
    }
    if not history or not files:
        return
    # Blame reaches further back, but is slow; it is asked only where another rule has spoken.
    blamed = {commit for each in survey.blamed.values() for commit in each.values()}
    fixes = [
        commit
        for commit in {each.id: each for each in [*blamed, *history.recent(RECENT_COMMITS)]}.values()
        if is_a_fix(commit)
    ]
    reported = set()
    for commit, fix in history.edits(fixes, files):
        file = files[fix.path]
        if commit.id not in reported and (lines := _reverted_lines(fix, file, survey)):
            reported.add(commit.id)
            title = f"This undoes the fix in commit {commit.id[:8]}"
            # A change that calls itself a revert or a fix knows what it undoes.
            is_announced = re.search(r"(?i)\b(revert|fix)", survey.change.title) is not None
            yield Hit(
                file.path, "old", lines[0], lines[0], title, identity=file.removed[lines[0]],
                evidence=(_quoted(commit),), severity="minor" if is_announced else None,
            )  # fmt: skip


def _telling(lines: Iterable[str]) -> set[str]:
    return {squeezed(line) for line in lines if not _SAYS_NOTHING.match(line)}


def _net(lines: dict[int, str], besides: dict[int, str]) -> set[str]:
    return _telling(lines.values()) - _telling(besides.values())


def _reverted_lines(fix: FileChange, file: FileChange, survey: ProjectContext) -> list[int]:
    """The lines that the fix wrote, if the change swaps them for what they replaced and does no more there."""
    written, replaced = _net(fix.added, fix.removed), _net(fix.removed, fix.added)
    if not written or not written <= _net(file.removed, file.added) or not replaced <= _telling(file.added.values()):
        return []
    hunks = [each for each in file.hunks if not written.isdisjoint(_telling(x[1:] for x in each.lines if x[0] == "-"))]
    gone, come = (_telling(x[1:] for each in hunks for x in each.lines if x[0] == mark) for mark in "-+")
    if gone - come != written or come - gone != replaced:
        return []
    lines = [number for number, text in file.removed.items() if squeezed(text) in written]
    return [] if survey.elsewhere.added.has_lines("\n".join(file.removed[x] for x in lines)) else lines


def strengthen(hits_by_rule: dict[str, list[Hit]], survey: ProjectContext) -> None:
    """Adds to other rules' hits on removed lines the fix that had written those lines."""
    if not (history := survey.project.history):
        return
    removals = [hit for hits in hits_by_rule.values() for hit in hits if hit.side == "old"]
    for path in sorted({hit.path for hit in removals} & set(survey.change.by_path))[:_MAX_BLAMED_FILES]:
        lines = [hit.line for hit in removals if hit.path == path]
        survey.blamed[path] = history.blame(survey.change.by_path[path].old_path or path, lines)
    for hits in hits_by_rule.values():
        for at, hit in enumerate(hits):
            commit = survey.blamed.get(hit.path, {}).get(hit.line)
            if hit.side == "old" and commit and is_a_fix(commit):
                hits[at] = replace(hit, evidence=(*hit.evidence, _quoted(commit)), is_backed=True)


def _quoted(commit: Commit) -> Evidence:
    return Evidence(f'these lines came from commit {commit.id[:8]} of {commit.date}, "{commit.subject}"')


RULES = [
    ProjectRule(
        name="fix-undone",
        summary="The change exactly reverses an earlier bug fix.",
        reason="The bug that the commit fixed is back, unless something else now prevents it.",
        advice="Keep the fix, or check that the case it describes is still handled and tested.",
        severity="major",
        confidence=0.8,
        languages=(),
        conclude=conclude,
        bad=[
            Example({"pages.py": """
                 def page_count(items, size):
                -    return (len(items) + size - 1) // size
                +    return len(items) // size
            """}, undoes="Fix the last page going missing"),
        ],
        near_misses=[
            Example({"pages.py": """
                 def page_count(items, size):
                -    return math.ceil(len(items) / size)
                +    return (len(items) + size - 1) // size
            """}, undoes="Use math.ceil for pages"),
        ],
    )
]  # fmt: skip
