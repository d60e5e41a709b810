"""Examples for fine-tuning, each a chat about one hunk. They are meant to be uploaded, so secrets are masked."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from reviewlab.core.diff.parser import parse_patch
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_source
from reviewlab.core.secrets import mask_secrets
from reviewlab.engine.reviewers.classifier.prompts import CLEAN, SUGGEST, about_hunk, classify
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.exports.order import ExportOptions, Written, each_made
from reviewlab.evals.crab.patches import comment_side, split_patch
from reviewlab.evals.crab.tasks import comment_tasks
from reviewlab.runtime.jsonl import write_objects

_ISSUE = "issue"

_Chat = dict[str, Any]


def classifier(order: ExportOptions) -> Written:
    """A hunk is clean if its comment asks for nothing, or if it drew no comment and was merged as it stood."""
    tasks = {entry.id for entry in comment_tasks(order.dataset.entries, order.tell)}
    has_kinds = any(entry.facts.category for entry in order.dataset.entries)
    if not has_kinds:
        order.tell(f"The labels are {_ISSUE} and {CLEAN}. For kinds of issue, first run `cases curate --categorize`.")
    system = classify() if has_kinds else classify([_ISSUE, CLEAN])

    def chats(entry: DatasetEntry) -> list[_Chat]:
        if entry.id not in tasks:
            return [_chat(system, *_commented_hunk(entry), CLEAN)]
        if has_kinds and not entry.facts.category:
            raise ReviewlabError("it has no category, as others have", "Give it one with `cases curate --categorize`.")
        faulty = _chat(system, *_commented_hunk(entry), entry.facts.category or _ISSUE)
        passed = next(_passed_hunks(entry), None)
        return [faulty, _chat(system, *passed, CLEAN)] if passed else [faulty]

    return _write(
        order,
        [
            entry
            for entry in order.dataset.entries
            if entry.id in tasks or (entry.comments and entry.metadata.selection)
        ],
        chats,
    )


def suggester(order: ExportOptions) -> Written:
    """Each paraphrase is an example too."""

    def chats(entry: DatasetEntry) -> list[_Chat]:
        comment, hunk = entry.comments[0], _commented_hunk(entry)
        return [_chat(SUGGEST, *hunk, text) for text in (comment.body, *comment.paraphrases) if text.strip()]

    return _write(order, comment_tasks(order.dataset.entries, order.tell), chats)


def _write(
    order: ExportOptions, entries: Sequence[DatasetEntry], chats: Callable[[DatasetEntry], list[_Chat]]
) -> Written:
    made = (chat for several in each_made(entries, chats, order.tell) for chat in several)
    return Written(order.output, write_objects(order.output, made), "example")


def _chat(system: str, path: str, hunk: str, reply: str) -> _Chat:
    turns = {"system": system, "user": mask_secrets(about_hunk(path, hunk)), "assistant": mask_secrets(reply.strip())}
    return {"messages": [{"role": role, "content": content} for role, content in turns.items()]}


def _commented_hunk(entry: DatasetEntry) -> tuple[str, str]:
    comment, is_old = entry.comments[0], comment_side(entry) == "old"
    patch = entry.diffs_before.get(comment.file) or ""
    first, last = comment.lines or (0, -1)
    for hunk, text in zip(parse_patch(patch), split_patch(patch), strict=False):
        if any(first <= (row.old if is_old else row.new) <= last for row in hunk.rows()):
            return comment.file, text
    raise ReviewlabError("no hunk holds the commented lines")


def _passed_hunks(entry: DatasetEntry) -> Iterator[tuple[str, str]]:
    for path, patch in entry.diffs_before.items():
        if is_source(path) and path != entry.comments[0].file and path not in entry.whole_diffs_after:
            yield from ((path, text) for text in split_patch(patch or ""))
