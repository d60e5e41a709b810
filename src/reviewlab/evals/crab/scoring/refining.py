"""Asking a model to act on each comment."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from reviewlab.core.case import FileTexts
from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import split_lines
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.policy import settings_in
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.prompts import render
from reviewlab.engine.reviewers.registry import make_panel
from reviewlab.evals.crab.archives import is_plain_path
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.patches import comment_side, reviewed_files
from reviewlab.evals.crab.scoring.reading import Refinement, Submission
from reviewlab.llm import Failure, estimate_tokens
from reviewlab.llm.client import ModelClient, Question
from reviewlab.llm.replies import InvalidItem, ReplySchema, number_field, text_field


class _Edit(NamedTuple):
    path: str
    start_line: int
    end_line: int
    replacement: str


def produce_refinements(entries: Sequence[DatasetEntry], options: ReviewOptions, path: Path) -> Submission:
    panel = make_panel(options.panel, settings_in(None, options.config), options.models)
    if (pool := panel.models) is None or pool.classifiers or len(panel.names) > 1:
        raise ReviewlabError("a refinement is written by one model", "Name one, such as --with claude or openai:MODEL.")
    [asker] = pool.askers.values()
    answers: dict[str, Refinement] = {}
    failures: dict[str, str] = {}

    def answer(entry: DatasetEntry) -> None:
        try:
            answers[entry.id] = _refined(entry, asker)
        except ReviewlabError as error:
            failures[entry.id] = str(error)
        pool.tell(f"{asker.name}: {len(answers) + len(failures):,} of {len(entries):,} asked")

    pool.run([partial(answer, entry) for entry in entries], options.models.concurrency)
    if pool.interrupted:
        raise KeyboardInterrupt
    return Submission(path, {entry.id: answers[entry.id] for entry in entries if entry.id in answers}, failures)


def _refined(entry: DatasetEntry, asker: ModelClient) -> Refinement:
    """A model that answers with nothing usable has missed. One that cannot be reached has not."""
    files = reviewed_files(entry)
    texts = {path: file.after for path, file in files.items() if file.after is not None}
    fields = {name: {"type": "integer" if name.endswith("_line") else "string"} for name in _Edit._fields}
    system, shape = render("refine_system"), ReplySchema("edits", fields, partial(_edit, texts))
    prompt = _prompt(entry, files, asker.room(system, shape))
    answer = asker.ask(Question(system, prompt, shape, _overlaps, is_optional=True))
    if answer.failure and answer.failure.kind is not Failure.UNREADABLE:
        raise ReviewlabError(answer.failure.cause, answer.failure.remedy)
    if answer.failure or _overlaps(answer.items):
        return {}
    paths = dict.fromkeys(edit.path for edit in answer.items)
    return {path: _edited(texts.get(path, ""), [edit for edit in answer.items if edit.path == path]) for path in paths}


def _prompt(entry: DatasetEntry, files: Mapping[str, FileTexts], room: int) -> str:
    """The commented file, and as many of the change's others as there is room for."""
    comment = entry.comments[0]
    if comment.file not in files:
        raise ReviewlabError("the dataset does not hold the commented file as text")
    draw = partial(render, "refine", comment=comment, side=comment_side(entry))
    shown = {comment.file: _listed(comment.file, files[comment.file])}
    if (room := room - estimate_tokens(draw(files=shown))) < 0:
        raise ReviewlabError("the commented file does not fit the model's context")
    for path, texts in files.items():
        code = _listed(path, texts)
        if path not in shown and (size := estimate_tokens(f"# The changed file {path}\n{code}")) < room:
            shown[path], room = code, room - size
    return draw(files=shown)


def _listed(path: str, texts: FileTexts) -> str:
    listing = Listing(FileChange.from_texts(path, texts.before, texts.after))
    return "".join(listing.numbered(listing.widened(listing.rows, range(1, len(listing.lines["new"]) + 1))))


def _edit(texts: Mapping[str, str], item: Mapping[str, object]) -> _Edit:
    path, first, last = text_field(item, "path"), number_field(item, "start_line"), number_field(item, "end_line")
    if not isinstance(replacement := item.get("replacement"), str):
        raise InvalidItem('has no "replacement" text')
    if not is_plain_path(path):
        raise InvalidItem('has a "path" outside the project')
    if not 0 <= first - 1 <= last <= len(split_lines(texts.get(path, ""))):
        raise InvalidItem("names lines that are not in its file")
    return _Edit(path, first, last, replacement)


def _overlaps(edits: Sequence[_Edit]) -> list[str]:
    pairs = pairwise(sorted(edits))
    return ["two edits overlap"] if any(a.path == b.path and b.start_line <= a.end_line for a, b in pairs) else []


def _edited(text: str, edits: Sequence[_Edit]) -> str:
    ending = "\r\n" if "\r\n" in text else "\n"
    lines = split_lines(text)
    for edit in sorted(edits, key=lambda edit: (edit.start_line, edit.end_line))[::-1]:
        lines[edit.start_line - 1 : edit.end_line] = split_lines(edit.replacement)
    return "".join(line + ending for line in lines)
