"""One use of `bench score`, from top to bottom."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.evals.crab.archives import DEFAULT_FOLDER
from reviewlab.evals.crab.curation.store import read_curated
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.json_files import write_json
from reviewlab.evals.crab.scoring.building import BuildConfig
from reviewlab.evals.crab.scoring.commenting import produce_comments
from reviewlab.evals.crab.scoring.marking import RefinementScorer, score_comments
from reviewlab.evals.crab.scoring.reading import Submission, Task
from reviewlab.evals.crab.scoring.refining import produce_refinements
from reviewlab.evals.crab.scoring.scorecard import Scorecard
from reviewlab.evals.crab.tasks import comment_tasks, refinement_tasks
from reviewlab.runtime.extras import require_extra
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.progress import Logger


@dataclass(frozen=True)
class Scoring:
    """`submission` is read, or else written by the panel in `options`."""

    dataset: Path
    submission: Path
    task: Task | None
    options: ReviewOptions
    open_workshop: Callable[[], BuildConfig]
    tell: Logger
    archives: Path | None = None
    workers: int | None = None
    max_cases: int | None = None

    def run(self) -> Scorecard:
        """All that can be refused is refused before a model is paid."""
        given = None if self.options.panel else Submission.read(self.submission)
        task = self.task or (given and given.task) or ("refinement" if self.archives else "comment")
        entries, tell = self._tasks(task), self.tell
        entries, beyond = entries[: self.max_cases], entries[self.max_cases or len(entries) :]
        if given:
            given = given.without({entry.id for entry in beyond})
        else:
            check_output(self.submission, "bench score --save")
        if task == "comment":
            require_extra("bench", "BLEU")
            made = given or self._saved(produce_comments(entries, self.options, self.workers, self.submission, tell))
            return score_comments(entries, made, tell)
        scorer = self._scorer()
        made = given or self._saved(produce_refinements(entries, self.options, self.submission))
        return scorer.score(entries, made, tell)

    def _tasks(self, task: Task) -> list[DatasetEntry]:
        choose = comment_tasks if task == "comment" else refinement_tasks
        if entries := choose(read_curated(self.dataset).entries, self.tell):
            return entries
        needed = "suggests a change" if task == "comment" else "is covered by tests and was addressed"
        remedy = f"One needs a comment that {needed}; `cases curate --mode {task}` records that."
        raise ReviewlabError(f"{self.dataset} holds no {task} task", remedy)

    def _scorer(self) -> RefinementScorer:
        if not (archives := self.archives or DEFAULT_FOLDER).is_dir():
            remedy = "Give --archives the folder that `mine github` filled."
            raise ReviewlabError(f"refinements are built from archives, and there is no folder {archives}", remedy)
        return RefinementScorer(archives.absolute(), self.open_workshop(), self.workers, self.options.models.cache)

    def _saved(self, submission: Submission) -> Submission:
        write_json(self.submission, submission.answers)
        self.tell(f"Saved the submission to {self.submission}")
        return submission
