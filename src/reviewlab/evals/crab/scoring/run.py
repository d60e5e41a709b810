"""A run of `bench score`. The scores of built refinements are cached, so a stopped run resumes."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from reviewlab import __version__
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.evals.crab.archives import DEFAULT_FOLDER, State, archive_path
from reviewlab.evals.crab.curation.session import read_curated
from reviewlab.evals.crab.dataset import as_record, comment_tasks, refinement_tasks
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.scoring.builder import BuildConfig
from reviewlab.evals.crab.scoring.comments import score_comment
from reviewlab.evals.crab.scoring.generation import produce_comments, produce_refinements
from reviewlab.evals.crab.scoring.refinements import score_refinement
from reviewlab.evals.crab.scoring.scorecard import SCHEMA, Scorecard, TaskScore
from reviewlab.evals.crab.scoring.submissions import Refinement, Submission, Task
from reviewlab.runtime.cache import DiskCache, digest
from reviewlab.runtime.extras import require_extra
from reviewlab.runtime.jsonl import write_json
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.progress import log
from reviewlab.runtime.workers.pool import Died, map_unordered

if TYPE_CHECKING:
    from reviewlab.grading.judge import Judge

_CACHE_BYTES = 256_000_000
_Job = tuple[DatasetEntry, Refinement]


@dataclass(frozen=True)
class RefinementScorer:
    """Builds and scores refinements in a pool of workers."""

    archives: Path
    config: BuildConfig
    workers: int | None = None
    cache: bool = True

    def score(self, entries: Sequence[DatasetEntry], submission: Submission) -> Scorecard:
        answers = submission.refinements()
        jobs = [(entry, answers[entry.id]) for entry in entries if entry.id in answers]
        scores = {}
        if jobs:
            log(f"Building {count(len(jobs), 'refinement')}")
        with closing(map_unordered(self._score_one, jobs, workers=self.workers if len(jobs) > 1 else 1)) as results:
            for result in results:
                if isinstance(result, Died):
                    result = result.item[0], TaskScore("unscored", "its worker died twice")
                entry, score = result
                scores[entry.id] = score
                label = f"{entry.metadata.repo}#{entry.metadata.pr_number}"
                log(f"{len(scores):,} of {len(jobs):,}: {label} {score.verdict}")
        return _build_scorecard("refinement", entries, submission, scores)

    def _score_one(self, job: _Job) -> tuple[DatasetEntry, TaskScore]:
        entry, refinement = job
        paths = [archive_path(self.archives, entry.metadata, state).resolve() for state in get_args(State)]
        stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file()]
        # The key covers all that the score depends on, except the installed build tools.
        key = digest(__version__, SCHEMA, as_record(entry), sorted(refinement.items()), stamps, asdict(self.config))
        cache = DiskCache("refinements", _CACHE_BYTES)
        if self.cache and isinstance(cached := cache.get(key), dict):
            with suppress(TypeError):
                return entry, TaskScore(**cached)
        score = score_refinement(entry, refinement, self.archives, self.config)
        # A build that a limit or a missing tool cut short may end otherwise next time.
        if self.cache and score.measures.get("compilation") is not None:
            cache.put(key, asdict(score))
        return entry, score


def _build_scorecard(
    task: Task, entries: Sequence[DatasetEntry], submission: Submission, scores: Mapping[str, TaskScore]
) -> Scorecard:
    unanswered = {id_: TaskScore("unscored", cause) for id_, cause in submission.failures.items()}
    every = {
        entry.id: scores.get(entry.id) or unanswered.get(entry.id) or TaskScore("omitted", "it has no answer")
        for entry in entries
    }
    if unknown := [id_ for id_ in submission.answers if id_ not in every]:
        log(f"warning: skipped {count(len(unknown), 'id')} with no {task} task here, such as {unknown[0]!r:.80}")
    return Scorecard(task, entries, every, unknown)


@dataclass(frozen=True)
class Scoring:
    """One run of `bench score`. `submission` is read, or else written by the panel in `options`."""

    dataset: Path
    submission: Path
    task: Task | None
    options: ReviewOptions
    load_config: Callable[[], BuildConfig]
    archives: Path | None = None
    workers: int | None = None
    max_cases: int | None = None
    judge: "Judge | None" = None

    def run(self) -> Scorecard:
        """Scores the submission. Every input is checked before a model is called."""
        given = None if self.options.panel else Submission.read(self.submission)
        task = self.task or (given and given.task) or ("refinement" if self.archives else "comment")
        if self.judge and task != "comment":
            raise ReviewlabError("a refinement is scored by its tests, and not by a judge", "Leave out --judge.")
        choose = comment_tasks if task == "comment" else refinement_tasks
        if not (entries := choose(read_curated(self.dataset).entries)):
            needed = "suggests a change" if task == "comment" else "is covered by tests and was addressed"
            remedy = f"One needs a comment that {needed}; `cases curate --mode {task}` records that."
            raise ReviewlabError(f"{self.dataset} holds no {task} task", remedy)
        beyond = {entry.id for entry in entries[self.max_cases or len(entries) :]}
        entries = entries[: self.max_cases]
        if given:
            given = replace(given, answers={id_: answer for id_, answer in given.answers.items() if id_ not in beyond})
        else:
            check_output(self.submission, "bench score --save")
        if task == "comment":
            require_extra("bench", "BLEU")
            made = given or self._save(produce_comments(entries, self.options, self.workers, self.submission))
            return self._score_comments(entries, made)
        if not (archives := self.archives or DEFAULT_FOLDER).is_dir():
            remedy = "Give --archives the folder that `mine github` filled."
            raise ReviewlabError(f"refinements are built from archives, and there is no folder {archives}", remedy)
        scorer = RefinementScorer(archives.absolute(), self.load_config(), self.workers, self.options.models.cache)
        made = given or self._save(produce_refinements(entries, self.options, self.submission))
        return scorer.score(entries, made)

    def _score_comments(self, entries: Sequence[DatasetEntry], submission: Submission) -> Scorecard:
        answers, session = submission.comments(), self.judge.open() if self.judge else None
        jobs = {one.id: partial(score_comment, one, answers[one.id], session) for one in entries if one.id in answers}
        scores = session.run(list(jobs.values())) if session else [job() for job in jobs.values()]
        card = _build_scorecard("comment", entries, submission, dict(zip(jobs, scores, strict=True)))
        return replace(card, judge=self.judge.name, judge_usage=session.usage) if self.judge and session else card

    def _save(self, submission: Submission) -> Submission:
        write_json(self.submission, submission.answers)
        log(f"Saved the submission to {self.submission}")
        return submission
