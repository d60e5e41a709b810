"""AACR-Bench: pull requests with review comments that its annotators confirmed. Most were first written by models."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from reviewlab.core.case import Basis, Case, FileTexts, Label
from reviewlab.core.change import Side
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Category
from reviewlab.core.text import split_lines
from reviewlab.evals.cases.importers import sources
from reviewlab.evals.cases.importers.sources import ChangeUrl, ImportSummary, require_commit
from reviewlab.evals.cases.validation import validate_as
from reviewlab.runtime.progress import log

CREDIT = (
    "AACR-Bench (alibaba/aacr-bench, Apache-2.0), by its authors and annotators. "
    "A comment that a model wrote is `model-labelled`, and so is a case that has one."
)

_CATEGORIES: dict[str, Category] = {
    "Code Defect": "bug",
    "Security Vulnerability": "vulnerability",
    "Maintainability and Readability": "code_smell",
    "Performance": "code_smell",
}


@dataclass(frozen=True)
class _AacrComment:
    is_ai_comment: bool
    note: str
    path: str
    side: Literal["left", "right"]
    from_line: int
    to_line: int
    category: str | None = None


@dataclass(frozen=True)
class _AacrRow:
    githubPrUrl: str
    source_commit: str
    target_commit: str
    comments: list[object]
    project_main_language: str | None = None


def import_aacr(source: Path, clones: Path, summary: ImportSummary, *, human_only: bool = False) -> Iterator[Case]:
    if source.name == "negative_samples.json":
        raise ReviewlabError(f"{source.name} holds the comments that were judged wrong", "Use positive_samples.json.")
    seen: set[str] = set()
    for where, given in sources.read_rows(source, "dataset", "positive_samples.json"):
        with summary.row("pull request", where):
            row = validate_as(_AacrRow, given)
            if (slug := ChangeUrl.of(row.githubPrUrl).slug) in seen:
                raise ReviewlabError("it repeats an earlier row")
            seen.add(slug)
            yield _build_case(row, clones, summary, human_only)


def _build_case(row: _AacrRow, clones: Path, summary: ImportSummary, human_only: bool) -> Case:
    url = ChangeUrl.of(row.githubPrUrl)
    with sources.find_clone(clones, url.repo) as clone:
        log(f"Reading {url.slug}")
        base, head = require_commit(clone, row.source_commit), require_commit(clone, row.target_commit)
        files, renamed = sources.read_change(clone, base, head)
        date = sources.read_first_date(clone, base, head)
    labels = []
    for number, given in enumerate(row.comments, 1):
        with summary.row("comment", f"comment {number} of {url.slug}"):
            comment = validate_as(_AacrComment, given)
            if human_only and comment.is_ai_comment:
                raise ReviewlabError("a model wrote it")
            labels.append(_build_label(comment, files, renamed))
    if not labels:
        raise ReviewlabError("none of its comments is left, and that does not make it clean")
    return Case(
        f"aacr-{url.slug}",
        files,
        repo=url.repo,
        language=row.project_main_language and row.project_main_language.lower(),
        basis="model-labelled" if any(label.basis != "human" for label in labels) else "human",
        labels=tuple(labels),
        commit=head,
        date=date,
    )


def _build_label(comment: _AacrComment, files: dict[str, FileTexts], renamed: dict[str, str]) -> Label:
    path = comment.path if comment.path in files else renamed.get(comment.path, "")
    if path not in files:
        raise ReviewlabError("its file is not among the changed texts")
    is_old = comment.side == "left"
    text = files[path].before if is_old else files[path].after
    if not 1 <= comment.from_line <= comment.to_line <= len(split_lines(text or "")):
        raise ReviewlabError("its lines are not a range in its file")
    category = _CATEGORIES.get(comment.category or "")
    side: Side = "old" if is_old else "new"
    basis: Basis = "model-labelled" if comment.is_ai_comment else "human"
    return Label(path, side, comment.from_line, comment.to_line, category, text=comment.note.strip(), basis=basis)
