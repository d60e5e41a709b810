"""Going through a submission. A built refinement's mark is kept, so a run that was stopped resumes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import get_args

from reviewlab import __version__
from reviewlab.core.text import count
from reviewlab.evals.crab.archives import State, archive_path
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.scoring.building import BuildConfig
from reviewlab.evals.crab.scoring.comments import mark_comment
from reviewlab.evals.crab.scoring.reading import Refinement, Submission, Task
from reviewlab.evals.crab.scoring.refinements import mark_refinement
from reviewlab.evals.crab.scoring.scorecard import SCHEMA, Mark, Scorecard
from reviewlab.runtime.atomic import write_atomically
from reviewlab.runtime.folders import cache_folder
from reviewlab.runtime.progress import Logger
from reviewlab.runtime.workers.pool import Died, map_unordered

_Job = tuple[DatasetEntry, Refinement]


def score_comments(entries: Sequence[DatasetEntry], submission: Submission, tell: Logger) -> Scorecard:
    answers = submission.comments()
    marks = {entry.id: mark_comment(entry, answers[entry.id]) for entry in entries if entry.id in answers}
    return _scorecard("comment", entries, submission, marks, tell)


@dataclass(frozen=True)
class RefinementScorer:
    archives: Path
    workshop: BuildConfig
    workers: int | None = None
    cache: bool = True

    def score(self, entries: Sequence[DatasetEntry], submission: Submission, tell: Logger) -> Scorecard:
        answers = submission.refinements()
        jobs = [(entry, answers[entry.id]) for entry in entries if entry.id in answers]
        marks = {}
        if jobs:
            tell(f"Building {count(len(jobs), 'refinement')}")
        for entry, mark in self._marks(jobs):
            marks[entry.id] = mark
            tell(f"{len(marks):,} of {len(jobs):,}: {entry.metadata.repo}#{entry.metadata.pr_number} {mark.verdict}")
        return _scorecard("refinement", entries, submission, marks, tell)

    def _marks(self, jobs: Sequence[_Job]) -> Iterator[tuple[DatasetEntry, Mark]]:
        with closing(map_unordered(self._mark, jobs, workers=self.workers if len(jobs) > 1 else 1)) as results:
            for result in results:
                yield (
                    (result.item[0], Mark("unscored", "its worker died twice")) if isinstance(result, Died) else result
                )

    def _mark(self, job: _Job) -> tuple[DatasetEntry, Mark]:
        entry, refinement = job
        kept = cache_folder() / f"refinements-{SCHEMA}" / f"{self._digest(job)}.json"
        if self.cache:
            with suppress(OSError, ValueError, TypeError):
                return entry, Mark(**json.loads(kept.read_bytes()))
        mark = mark_refinement(entry, refinement, self.archives, self.workshop)
        # What a limit or a missing tool cut short may go otherwise next time.
        if self.cache and mark.measures.get("compilation") is not None:
            with suppress(OSError):
                write_atomically(kept, json.dumps(asdict(mark)).encode())
        return entry, mark

    def _digest(self, job: _Job) -> str:
        """Of all that the mark depends on, but for the build tools."""
        paths = [archive_path(self.archives, job[0].metadata, state) for state in get_args(State)]
        stamps = [
            (str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file()
        ]
        parts = (__version__, job, stamps, self.workshop)
        return sha256(ascii(parts).encode()).hexdigest()


def _scorecard(
    task: Task, entries: Sequence[DatasetEntry], submission: Submission, marks: Mapping[str, Mark], tell: Logger
) -> Scorecard:
    unanswered = {id_: Mark("unscored", cause) for id_, cause in submission.failures.items()}
    every = {
        entry.id: marks.get(entry.id) or unanswered.get(entry.id) or Mark("omitted", "it has no answer")
        for entry in entries
    }
    if unknown := [id_ for id_ in submission.answers if id_ not in every]:
        tell(f"warning: skipped {count(len(unknown), 'id')} with no {task} task here, such as {unknown[0]!r:.80}")
    return Scorecard(task, entries, every, unknown)
