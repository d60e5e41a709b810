"""The expected comments of Martian's code review benchmark. They have a text and a severity, and no place."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.case import Case, FileTexts, Label
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Severity
from reviewlab.evals.cases.importers import sources
from reviewlab.evals.cases.importers.sources import ChangeUrl, ImportSummary, require_commit
from reviewlab.evals.cases.validation import validate_as
from reviewlab.git.repository import Repository
from reviewlab.runtime.progress import log

CREDIT = "Martian's code review benchmark (withmartian/code-review-benchmark, MIT); comments by Greptile and Augment."

_SEVERITIES: dict[str, Severity] = {"critical": "critical", "high": "major", "medium": "minor", "low": "minor"}


@dataclass(frozen=True)
class _MartianComment:
    comment: str
    severity: str | None = None


@dataclass(frozen=True)
class _MartianRow:
    """A pull request. `url` is what was reviewed; if that is a copy, `original_url` may name the original."""

    url: str
    comments: list[object]
    pr_title: str | None = None
    original_url: str | None = None


def import_martian(source: Path, clones: Path | None, summary: ImportSummary) -> Iterator[Case]:
    """Imports the cases. With no `clones` they have no files, and can only score comments that were made elsewhere."""
    seen: set[ChangeUrl] = set()
    for where, given in sources.read_rows(source, "offline/golden_comments", ".json"):
        with summary.row("pull request", where):
            row = validate_as(_MartianRow, given)
            if (address := ChangeUrl.of(row.url)) in seen:
                raise ReviewlabError("it repeats an earlier row")
            seen.add(address)
            original = ChangeUrl.of(row.original_url) if row.original_url else address
            # An original pull request may have been fixed after it was copied; a commit cannot have been.
            reviewed = original if original.commit else address
            files, commit, date = _read_change(clones, reviewed) if clones else ({}, None, None)
            labels = []
            for number, entry in enumerate(row.comments, 1):
                with summary.row("comment", f"comment {number} of {address.slug}"):
                    comment = validate_as(_MartianComment, entry)
                    if not comment.comment.strip():
                        raise ReviewlabError("it is empty")
                    severity = _SEVERITIES.get((comment.severity or "").strip().lower())
                    labels.append(Label(severity=severity, text=comment.comment.strip()))
            if not labels:
                raise ReviewlabError("none of its comments is left, and that does not make it clean")
            # A project's copies are in repositories of other names, but in the same file.
            summary.projects[original.repo] = where.rpartition(" of ")[2]
            name, title = f"martian-{address.slug}", row.pr_title or ""
            yield Case(
                name, files, original.repo, title=title, basis="human", labels=tuple(labels), commit=commit, date=date
            )


def _read_change(clones: Path, address: ChangeUrl) -> tuple[dict[str, FileTexts], str, str]:
    with sources.find_clone(clones, address.repo) as clone:
        log(f"Reading {address.slug}")
        head = require_commit(clone, address.commit or f"refs/pull/{address.number}/head")
        base = require_commit(clone, f"{head}^") if address.commit else _find_base(clone, address, head)
        return sources.read_change(clone, base, head)[0], head, sources.read_first_date(clone, base, head)


def _find_base(clone: Repository, address: ChangeUrl, head: str) -> str:
    """The tip of a pull request's target branch, before any merge."""
    if target := clone.commit_id(f"refs/pull/{address.number}/merge^1"):
        return target
    descendants = set(clone.run("rev-list", "--ancestry-path", f"{head}..HEAD", "--").split())
    main_line = clone.run("rev-list", "--first-parent", f"{head}..HEAD", "--").split()
    merge = next((commit.decode() for commit in reversed(main_line) if commit in descendants), None)
    return require_commit(clone, f"{merge}^1" if merge else "HEAD")
