"""Having a panel write the comments. It is shown what the task's input holds, and nothing more."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import SEVERITIES
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.evals.bench.budget import RunBudget
from reviewlab.evals.bench.runfile import RunFile
from reviewlab.evals.bench.running import BenchmarkRunner, Entrant
from reviewlab.evals.bench.selection import Sample
from reviewlab.evals.cases.files import write_cases
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.exports.as_cases import case_of
from reviewlab.evals.crab.scoring.reading import Proposal, Submission
from reviewlab.grading.comment import Comment
from reviewlab.runtime.progress import Logger


def produce_comments(
    entries: Sequence[DatasetEntry], options: ReviewOptions, workers: int | None, path: Path, tell: Logger
) -> Submission:
    """Each change is reviewed as in `bench run`. The task allows one comment, so the gravest finding is it."""
    answers: dict[str, Any] = {}
    failures: dict[str, str] = {}
    quiet = replace(options, models=replace(options.models, progress=PanelOptions().progress))
    with TemporaryDirectory(prefix="reviewlab-") as folder:
        cases, record = Path(folder, "cases.jsonl"), Path(folder, "run.jsonl")
        if write_cases(cases, _cases(entries, failures)):
            runner = BenchmarkRunner(
                Sample(cases), partial(_progress, tell), RunBudget(options.models.max_cost), workers
            )
            runner.run({record: Entrant(",".join(options.panel), quiet)})
            with RunFile.reading(record) as run:
                for id_ in run.planned:
                    if (made := run.record(id_)) is None or made.answer.failure:
                        failures[id_] = made.answer.failure if made else "it was not run, because of --max-cost"
                    elif made.answer.comments:
                        answers[id_] = asdict(_proposal(min(made.answer.comments, key=_rank)))
    return Submission(path, answers, failures)


def _cases(entries: Sequence[DatasetEntry], failures: dict[str, str]) -> Iterator[Case]:
    for entry in entries:
        try:
            # The description is as it was last edited, and may tell of the comment.
            yield replace(case_of(entry), title="", description="")
        except ReviewlabError as error:
            failures[entry.id] = str(error)


def _progress(tell: Logger, text: str) -> None:
    tell(text.partition(", recorded in ")[0])  # that file is gone by the end


def _rank(comment: Comment) -> tuple[int, float]:
    return SEVERITIES.index(comment.severity or "minor"), -(comment.confidence or 0)


def _proposal(comment: Comment) -> Proposal:
    return Proposal(comment.path or "", comment.start_line, comment.end_line, comment.text)
