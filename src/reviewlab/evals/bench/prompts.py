"""`bench run --write-prompts`: the prompts of many cases, in one folder."""

from contextlib import closing
from functools import partial
from pathlib import Path

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.panel.saved_replies import WrittenPrompts, write_prompts
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.evals.bench.runner import BenchmarkRunner
from reviewlab.runtime.progress import ProgressBar
from reviewlab.runtime.workers.pool import Died, map_unordered


def write_case_prompts(runner: BenchmarkRunner, options: ReviewOptions, folder: Path) -> WrittenPrompts:
    """Writes what each selected case would ask. No run file records it, since no case is answered."""
    ids = set(runner.sample.select_ids())
    cases = (case for case in runner.sample.read_all() if case.id in ids)
    awaiting: set[Path] = set()
    answered, problems = 0, []
    results = map_unordered(partial(_write, options, folder.absolute()), cases, workers=runner.workers)
    with closing(results), ProgressBar(len(ids)) as bar:
        for done, result in enumerate(results, 1):
            if isinstance(result, Died):
                raise ReviewlabError(f"the worker died twice on {result.item.id}", "Leave that case out.")
            awaiting.update(result.awaiting)
            answered += result.answered
            problems += result.problems
            bar.update(f"Writing prompts: {done:,} of {len(ids):,} cases", done)
    return WrittenPrompts(sorted(awaiting), answered, sorted(problems), folder)


def _write(options: ReviewOptions, folder: Path, case: Case) -> WrittenPrompts:
    return write_prompts(ReviewTarget(*case.for_reviewers()), options, folder)
