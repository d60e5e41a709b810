"""`bench run --write-prompts`: the prompts of many cases, in one folder."""

from contextlib import closing
from functools import partial
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.panel.writing import WrittenPrompts, write_prompts
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.evals.bench.jobs import CaseJob, name_subject
from reviewlab.evals.bench.runner import BenchmarkRunner
from reviewlab.evals.cases.checkouts import open_case
from reviewlab.runtime.progress import ProgressBar
from reviewlab.runtime.workers.pool import Died, map_unordered


def write_case_prompts(runner: BenchmarkRunner, options: ReviewOptions, folder: Path) -> WrittenPrompts:
    """Writes what each selected case would ask. No run file records it, since no case is answered."""
    ids = runner.select_ids()
    awaiting: dict[Path, bool] = {}
    answered, problems = 0, []
    results = map_unordered(partial(_write, options, folder), runner.list_jobs(ids), workers=runner.workers)
    with closing(results), ProgressBar(len(ids)) as bar:
        for done, result in enumerate(results, 1):
            if isinstance(result, Died):
                problems.append(f"{result.item.case.id} has no prompt, since its worker died twice")
            else:
                awaiting |= result.awaiting
                answered += result.answered
                problems += result.problems
            bar.update(f"Writing prompts: {done:,} of {len(ids):,} cases", done)
    return WrittenPrompts(folder, awaiting, answered, sorted(set(problems)))


def _write(options: ReviewOptions, folder: Path, job: CaseJob) -> WrittenPrompts:
    try:
        with open_case(job.case, job.checkout) as shown:
            return write_prompts(ReviewTarget(*shown), name_subject(options, job), folder)
    except ReviewlabError:
        raise
    except Exception as error:
        # One odd case must not leave the others without prompts.
        cause = f"a bug in reviewlab: {type(error).__name__}: {error}"
        return WrittenPrompts(folder, {}, 0, [f"{job.case.id} has no prompt, since it met {cause}"])
