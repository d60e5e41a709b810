"""`bench run --write-prompts`: the prompts of many cases, in one folder."""

from contextlib import closing
from functools import partial
from pathlib import Path

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.panel.writing import WrittenPrompts, write_prompts
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.evals.bench.jobs import name_subject
from reviewlab.evals.bench.runner import BenchmarkRunner
from reviewlab.runtime.progress import ProgressBar
from reviewlab.runtime.workers.pool import Died, map_unordered


def write_case_prompts(runner: BenchmarkRunner, options: ReviewOptions, folder: Path) -> WrittenPrompts:
    """Writes what each selected case would ask. No run file records it, since no case is answered."""
    ids = set(runner.sample.select_ids())
    cases = (case for case in runner.sample.read_all() if case.id in ids)
    awaiting: dict[Path, bool] = {}
    answered, problems = 0, []
    results = map_unordered(partial(_write, options, folder), cases, workers=runner.workers)
    with closing(results), ProgressBar(len(ids)) as bar:
        for done, result in enumerate(results, 1):
            if isinstance(result, Died):
                problems.append(f"{result.item.id} has no prompt, since its worker died twice")
            else:
                awaiting |= result.awaiting
                answered += result.answered
                problems += result.problems
            bar.update(f"Writing prompts: {done:,} of {len(ids):,} cases", done)
    return WrittenPrompts(folder, awaiting, answered, sorted(set(problems)))


def _write(options: ReviewOptions, folder: Path, case: Case) -> WrittenPrompts:
    try:
        return write_prompts(ReviewTarget(*case.for_reviewers()), name_subject(options, case), folder)
    except ReviewlabError:
        raise
    except Exception as error:
        # One odd case must not leave the others without prompts.
        cause = f"a bug in reviewlab: {type(error).__name__}: {error}"
        return WrittenPrompts(folder, {}, 0, [f"{case.id} has no prompt, since it met {cause}"])
