"""Generating a submission from the task's input: a panel writes the comments, or one model the refinements."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from reviewlab.core.case import Case, FileTexts
from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import SEVERITIES
from reviewlab.core.project import TextTree
from reviewlab.core.text import split_lines
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.policy import load_own_config
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.engine.reviewers.model.prompts import render
from reviewlab.engine.reviewers.registry import make_panel
from reviewlab.evals.bench.budget import RunBudget
from reviewlab.evals.bench.runfile import RunFile
from reviewlab.evals.bench.runner import BenchmarkRunner, SystemUnderTest
from reviewlab.evals.bench.selection import CaseSelection
from reviewlab.evals.cases.files import write_cases
from reviewlab.evals.crab.archives import is_plain_path
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.exports.training import case_of
from reviewlab.evals.crab.patches import comment_side, reviewed_files
from reviewlab.evals.crab.scoring.submissions import Refinement, Submission, SubmittedComment
from reviewlab.grading.comment import Comment
from reviewlab.llm.client import ModelClient, Question
from reviewlab.llm.failures import Failure
from reviewlab.llm.replies import InvalidItem, ReplySchema, number_field, text_field
from reviewlab.llm.tokens import estimate_tokens


def produce_comments(
    entries: Sequence[DatasetEntry], options: ReviewOptions, workers: int | None, path: Path
) -> Submission:
    """Reviews each change as `bench run` does, and submits its most severe finding."""
    answers: dict[str, Any] = {}
    failures: dict[str, str] = {}
    quiet = replace(options, models=replace(options.models, progress=PanelOptions().progress))
    with TemporaryDirectory(prefix="reviewlab-") as folder:
        cases, record = Path(folder, "cases.jsonl"), Path(folder, "run.jsonl")
        if write_cases(cases, _make_cases(entries, failures)):
            budget = RunBudget(options.models.max_cost)
            runner = BenchmarkRunner(CaseSelection(cases), budget=budget, workers=workers, is_temporary=True)
            runner.run({record: SystemUnderTest(",".join(options.panel), quiet)})
            with RunFile.reading(record) as run:
                for id_ in run.planned:
                    if (made := run.record(id_)) is None or made.answer.failure:
                        failures[id_] = made.answer.failure if made else "it was not run, because of --max-cost"
                    elif made.answer.comments:
                        top = min(made.answer.comments, key=_rank_comment)
                        answers[id_] = asdict(SubmittedComment(top.path or "", top.start_line, top.end_line, top.text))
    return Submission(path, answers, failures)


def _make_cases(entries: Sequence[DatasetEntry], failures: dict[str, str]) -> Iterator[Case]:
    for entry in entries:
        try:
            # The description is as it was last edited, and may mention the comment.
            yield replace(case_of(entry), title="", description="")
        except ReviewlabError as error:
            failures[entry.id] = str(error)


def _rank_comment(comment: Comment) -> tuple[int, float]:
    return SEVERITIES.index(comment.severity or "minor"), -(comment.confidence or 0)


class _LineEdit(NamedTuple):
    path: str
    start_line: int
    end_line: int
    replacement: str


def produce_refinements(entries: Sequence[DatasetEntry], options: ReviewOptions, path: Path) -> Submission:
    panel = make_panel(options.panel, load_own_config(TextTree({}), options.config), options.models)
    if (pool := panel.models) is None or pool.classifiers or len(panel.names) > 1:
        raise ReviewlabError("a refinement is written by one model", "Name one, such as --with claude or openai:MODEL.")
    [client] = pool.clients.values()
    answers: dict[str, Refinement] = {}
    failures: dict[str, str] = {}

    def answer(entry: DatasetEntry) -> None:
        try:
            answers[entry.id] = _request_refinement(entry, client)
        except ReviewlabError as error:
            failures[entry.id] = str(error)
        pool.log(f"{client.name}: {len(answers) + len(failures):,} of {len(entries):,} asked")

    pool.run([partial(answer, entry) for entry in entries], options.models.concurrency)
    if pool.interrupted:
        raise KeyboardInterrupt
    return Submission(path, {entry.id: answers[entry.id] for entry in entries if entry.id in answers}, failures)


def _request_refinement(entry: DatasetEntry, client: ModelClient) -> Refinement:
    """Asks the model for edits. An unusable reply is an empty refinement; an unreachable model is an error."""
    files = reviewed_files(entry)
    texts = {path: file.after for path, file in files.items() if file.after is not None}
    fields = {name: {"type": "integer" if name.endswith("_line") else "string"} for name in _LineEdit._fields}
    system, shape = render("refine_system"), ReplySchema("edits", fields, partial(_parse_edit, texts))
    prompt = _build_prompt(entry, files, client.room(system, shape))
    answer = client.ask(Question(system, prompt, shape, _find_overlaps, is_optional=True))
    if answer.failure and answer.failure.kind is not Failure.UNREADABLE:
        raise ReviewlabError(answer.failure.cause, answer.failure.remedy)
    if answer.failure or _find_overlaps(answer.items):
        return {}
    refinement = {}
    for path in dict.fromkeys(edit.path for edit in answer.items):
        text = texts.get(path, "")
        lines, ending = split_lines(text), "\r\n" if "\r\n" in text else "\n"
        edits = [edit for edit in answer.items if edit.path == path]
        for edit in sorted(edits, key=lambda edit: (edit.start_line, edit.end_line))[::-1]:
            lines[edit.start_line - 1 : edit.end_line] = split_lines(edit.replacement)
        refinement[path] = "".join(line + ending for line in lines)
    return refinement


def _build_prompt(entry: DatasetEntry, files: Mapping[str, FileTexts], room: int) -> str:
    """The commented file, and as many of the change's others as there is room for."""
    comment = entry.comments[0]
    if comment.file not in files:
        raise ReviewlabError("the dataset does not hold the commented file as text")
    draw = partial(render, "refine", comment=comment, side=comment_side(entry))
    shown = {comment.file: _number_lines(comment.file, files[comment.file])}
    if (room := room - estimate_tokens(draw(files=shown))) < 0:
        raise ReviewlabError("the commented file does not fit the model's context")
    for path, texts in files.items():
        code = _number_lines(path, texts)
        if path not in shown and (size := estimate_tokens(f"# The changed file {path}\n{code}")) < room:
            shown[path], room = code, room - size
    return draw(files=shown)


def _number_lines(path: str, texts: FileTexts) -> str:
    listing = Listing(FileChange.from_texts(path, texts.before, texts.after))
    return "".join(listing.number_rows(listing.widen(listing.rows, range(1, len(listing.lines["new"]) + 1))))


def _parse_edit(texts: Mapping[str, str], item: Mapping[str, object]) -> _LineEdit:
    path, first, last = text_field(item, "path"), number_field(item, "start_line"), number_field(item, "end_line")
    if not isinstance(replacement := item.get("replacement"), str):
        raise InvalidItem('has no "replacement" text')
    if not is_plain_path(path):
        raise InvalidItem('has a "path" outside the project')
    if not 0 <= first - 1 <= last <= len(split_lines(texts.get(path, ""))):
        raise InvalidItem("names lines that are not in its file")
    return _LineEdit(path, first, last, replacement)


def _find_overlaps(edits: Sequence[_LineEdit]) -> list[str]:
    pairs = pairwise(sorted(edits))
    return ["two edits overlap"] if any(a.path == b.path and b.start_line <= a.end_line for a, b in pairs) else []
