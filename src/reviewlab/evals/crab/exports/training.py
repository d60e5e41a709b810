"""Exports for other uses: cases for `bench run`, and chats for fine-tuning, in which secrets are masked."""

from collections.abc import Callable, Sequence
from typing import Any

from reviewlab.analysis.languages.registry import language_of
from reviewlab.core.case import Case, Label
from reviewlab.core.diff.parser import parse_patch
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_source
from reviewlab.core.secrets import mask_secrets
from reviewlab.engine.reviewers.classifier.prompts import CLEAN, SUGGEST, about_hunk, classify
from reviewlab.evals.cases.files import to_record
from reviewlab.evals.cases.splitting import write_with_splits
from reviewlab.evals.cases.validation import parse_case
from reviewlab.evals.crab.dataset import comment_tasks
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.exports.formats import ExportOptions, ExportResult, convert_entries
from reviewlab.evals.crab.patches import comment_side, reviewed_files, split_patch
from reviewlab.runtime.jsonl import write_objects
from reviewlab.runtime.progress import log

_ISSUE = "issue"
_Chat = dict[str, Any]


def export_cases(options: ExportOptions) -> ExportResult:
    made = convert_entries(comment_tasks(options.dataset.entries), case_of)
    return ExportResult(options.output, write_with_splits(options.output, made), "case")


def case_of(entry: DatasetEntry) -> Case:
    """A triplet as a case, labelled by its comment. It expects no decision, since the comment may be a nit."""
    files, label, metadata = reviewed_files(entry), label_of(entry), entry.metadata
    if label.path not in files:
        raise ReviewlabError("the dataset does not hold the commented file as text")
    language = language_of(entry.comments[0].file)
    case = Case(
        entry.id,
        files,
        repo=metadata.repo,
        language=language.name.lower() if language else None,
        title=metadata.pr_title,
        description=metadata.pr_body or "",
        basis="human",
        labels=(label,),
    )
    return parse_case(to_record(case))


def label_of(entry: DatasetEntry) -> Label:
    comment = entry.comments[0]
    first, last = comment.lines or (None, None)
    return Label(comment.file, comment_side(entry), first, last, entry.facts.category, text=comment.body.strip())


def export_classifier(options: ExportOptions) -> ExportResult:
    """Writes chats that label hunks.

    A hunk is clean if its comment asks for nothing, or if it drew no comment and was merged as it stood.
    """
    tasks = {entry.id for entry in comment_tasks(options.dataset.entries)}
    has_kinds = any(entry.facts.category for entry in options.dataset.entries)
    if not has_kinds:
        log(f"The labels are {_ISSUE} and {CLEAN}. For kinds of issue, first run `cases curate --categorize`.")
    system = classify() if has_kinds else classify([_ISSUE, CLEAN])

    def make_chats(entry: DatasetEntry) -> list[_Chat]:
        if entry.id not in tasks:
            return [_make_chat(system, *_find_commented_hunk(entry), CLEAN)]
        if has_kinds and not entry.facts.category:
            raise ReviewlabError("it has no category, as others have", "Give it one with `cases curate --categorize`.")
        faulty = _make_chat(system, *_find_commented_hunk(entry), entry.facts.category or _ISSUE)
        for path, patch in entry.diffs_before.items():
            is_untouched = path != entry.comments[0].file and path not in entry.whole_diffs_after
            if is_untouched and is_source(path) and (hunks := split_patch(patch or "")):
                return [faulty, _make_chat(system, path, hunks[0], CLEAN)]
        return [faulty]

    entries = options.dataset.entries
    judged = [entry for entry in entries if entry.id in tasks or (entry.comments and entry.metadata.selection)]
    return _write_chats(options, judged, make_chats)


def export_suggester(options: ExportOptions) -> ExportResult:
    """Writes chats that comment on hunks: one for the comment, and one for each paraphrase."""

    def make_chats(entry: DatasetEntry) -> list[_Chat]:
        comment, hunk = entry.comments[0], _find_commented_hunk(entry)
        return [_make_chat(SUGGEST, *hunk, text) for text in (comment.body, *comment.paraphrases) if text.strip()]

    return _write_chats(options, comment_tasks(options.dataset.entries), make_chats)


def _write_chats(
    options: ExportOptions, entries: Sequence[DatasetEntry], make_chats: Callable[[DatasetEntry], list[_Chat]]
) -> ExportResult:
    made = (chat for several in convert_entries(entries, make_chats) for chat in several)
    return ExportResult(options.output, write_objects(options.output, made), "example")


def _make_chat(system: str, path: str, hunk: str, reply: str) -> _Chat:
    turns = {"system": system, "user": mask_secrets(about_hunk(path, hunk)), "assistant": mask_secrets(reply.strip())}
    return {"messages": [{"role": role, "content": content} for role, content in turns.items()]}


def _find_commented_hunk(entry: DatasetEntry) -> tuple[str, str]:
    comment, is_old = entry.comments[0], comment_side(entry) == "old"
    patch = entry.diffs_before.get(comment.file) or ""
    first, last = comment.lines or (0, -1)
    for hunk, text in zip(parse_patch(patch), split_patch(patch), strict=False):
        if any(first <= (row.old if is_old else row.new) <= last for row in hunk.rows()):
            return comment.file, text
    raise ReviewlabError("no hunk holds the commented lines")
