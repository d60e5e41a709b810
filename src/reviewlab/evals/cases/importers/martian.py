"""The expected comments of Martian's code review benchmark. They have a text and a severity, and no place."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.case import Case, FileTexts, Label
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Severity
from reviewlab.evals.cases.importers.ledger import ImportSummary
from reviewlab.evals.cases.importers.sources import Address, commit_in, find_clone, proposed_texts, read_rows
from reviewlab.evals.cases.splits import split_of
from reviewlab.evals.cases.validation import validated
from reviewlab.git.repository import Repository

CREDIT = "Martian's code review benchmark (withmartian/code-review-benchmark, MIT); comments by Greptile and Augment."

_SEVERITIES: dict[str, Severity] = {"critical": "critical", "high": "major", "medium": "minor", "low": "minor"}


@dataclass(frozen=True)
class _Comment:
    comment: str
    severity: str | None = None


@dataclass(frozen=True)
class _Row:
    """`url` is what was reviewed. Where that is a copy, `original_url` may say of what."""

    url: str
    comments: list[object]
    pr_title: str | None = None
    original_url: str | None = None


def import_martian(source: Path, clones: Path | None, ledger: ImportSummary) -> Iterator[Case]:
    """With no `clones` the cases have no files, and serve only to score comments that were made elsewhere."""
    seen: set[Address] = set()
    for where, given in read_rows(source, "offline/golden_comments", ".json"):
        with ledger.row("pull request", where):
            row = validated(_Row, given)
            if (address := Address.of(row.url)) in seen:
                raise ReviewlabError("it repeats an earlier row")
            seen.add(address)
            original = Address.of(row.original_url) if row.original_url else address
            # An original pull request may have been mended after it was copied; a commit cannot have been.
            files = _texts(clones, original if original.commit else address, ledger) if clones else {}
            if not (labels := tuple(_labels(row, address, ledger))):
                raise ReviewlabError("none of its comments is left, and that does not make it clean")
            # A project's copies are in repositories of other names, but in the same file.
            split = split_of(where.rpartition(" of ")[2])
            name, title = f"martian-{address.slug}", row.pr_title or ""
            yield Case(name, files, original.repo, title=title, basis="human", split=split, labels=labels)


def _labels(row: _Row, address: Address, ledger: ImportSummary) -> Iterator[Label]:
    for number, given in enumerate(row.comments, 1):
        with ledger.row("comment", f"comment {number} of {address.slug}"):
            comment = validated(_Comment, given)
            if not comment.comment.strip():
                raise ReviewlabError("it is empty")
            severity = _SEVERITIES.get((comment.severity or "").strip().lower())
            yield Label(severity=severity, text=comment.comment.strip())


def _texts(clones: Path, address: Address, ledger: ImportSummary) -> dict[str, FileTexts]:
    with find_clone(clones, address.repo) as clone:
        ledger.tell(f"Reading {address.slug}")
        head = commit_in(clone, address.commit or f"refs/pull/{address.number}/head")
        base = commit_in(clone, f"{head}^") if address.commit else _base_of(clone, address, head)
        return proposed_texts(clone, base, head)[0]


def _base_of(clone: Repository, address: Address, head: str) -> str:
    """The branch that a pull request was aimed at, as it stood before any merge."""
    if aimed_at := clone.commit_id(f"refs/pull/{address.number}/merge^1"):
        return aimed_at
    descendants = set(clone.run("rev-list", "--ancestry-path", f"{head}..HEAD", "--").split())
    main_line = clone.run("rev-list", "--first-parent", f"{head}..HEAD", "--").split()
    merge = next((each.decode() for each in reversed(main_line) if each in descendants), None)
    return commit_in(clone, f"{merge}^1" if merge else "HEAD")
