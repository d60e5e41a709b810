"""The whole job: measure the commit, try candidates on the workers, and write the tasks."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from pathspec import GitIgnoreSpec

from reviewlab import __version__
from reviewlab.analysis.mutation.mutants import is_mutable
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import suffix
from reviewlab.core.text import count
from reviewlab.evals.cases.clones import get_repo_name, open_clone, resolve_commit
from reviewlab.evals.cases.files import write_tasks
from reviewlab.evals.cases.validation import validate_as
from reviewlab.evals.mining.paths import is_product
from reviewlab.evals.tasks.making.baseline import Baseline
from reviewlab.evals.tasks.making.candidates import SHARES, Candidate, CandidateFinder
from reviewlab.evals.tasks.making.measuring import measure
from reviewlab.evals.tasks.making.runs import Pool, Tester, perform
from reviewlab.evals.tasks.making.schedule import Outcome, Place, Schedule
from reviewlab.evals.tasks.making.trial import try_candidate
from reviewlab.evals.tasks.splitting import split_tasks
from reviewlab.git.trees import CommitTree
from reviewlab.runtime.checkpoint import Journal, open_cached_journal
from reviewlab.runtime.jsonl import locate_errors
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.progress import ProgressBar, log
from reviewlab.runtime.workers.pool import Died, open_pool


@dataclass(frozen=True)
class TaskOptions:
    """The options of `cases tasks`. `paths` are patterns as in `.gitignore`, for the files to break."""

    repo: Path
    output: Path
    test_command: str | None = None
    revision: str = "HEAD"
    max_tasks: int = 100
    kinds: tuple[str, ...] = tuple(SHARES)
    paths: tuple[str, ...] = ()
    seed: int = 0
    workers: int | None = None
    ray: str | None = None
    config: Path | None = None
    no_sandbox: bool = False


@dataclass(frozen=True)
class TaskSummary:
    """The tasks by kind and by split, and the candidates that were dropped, by reason."""

    kinds: Counter[str]
    splits: Counter[str]
    dropped: Counter[str]


def make_tasks(options: TaskOptions) -> TaskSummary:
    """Makes the tasks and writes them. Until then they are in a journal, from which the same options resume."""
    check_output(options.output, "cases tasks")
    with open_clone(options.repo) as repository:
        tree, config = CommitTree(repository, resolve_commit(repository, options.revision)), options.config
        tester = Tester(
            get_repo_name(repository), repository.root.resolve(), tree.revision, options.test_command,
            config and config.absolute(), options.no_sandbox,
        )  # fmt: skip
        paths, sandbox = _list_sources(tester, tree, options), tester.runner.sandbox
        # Runs that share the network would fight over ports and databases.
        is_private = options.ray or (sandbox.is_isolated and not sandbox.options.network)
        workers = options.workers or (None if is_private else 1)
        key = [__version__, tester.clone, tester.commit, tester.runner.command, options.output.absolute()]
        with (
            open_cached_journal("tasks", [*key, options.seed, sorted(options.kinds), paths]) as journal,
            open_pool(partial(perform, tester), workers=workers, ray=options.ray) as pool,
        ):
            if not (baseline := _load_baseline(journal)):
                baseline = measure(tester, paths, pool)
                journal.append(asdict(baseline))
            finder = CandidateFinder(tree, tester.files, baseline, paths, options.seed)
            schedule = Schedule(finder.open_streams(options.kinds), options.max_tasks)
            _resume(schedule, journal)
            _try_candidates(schedule, pool, journal, options.max_tasks)
            if tasks := split_tasks(schedule.finish(finder.complete)):
                write_tasks(options.output, tasks)
            journal.clear()
    if not tasks:
        raise _explain_no_tasks(options, paths, schedule.dropped)
    kinds, splits = Counter(task.bug_kind or "" for task in tasks), Counter(task.split or "" for task in tasks)
    return TaskSummary(kinds, splits, schedule.dropped)


def _list_sources(tester: Tester, tree: CommitTree, options: TaskOptions) -> list[str]:
    """The files to break: the product's own, in the languages of the test command."""
    runner, spec = tester.runner, GitIgnoreSpec.from_lines(options.paths or ["*"])
    tested = (path for path in tree.blob_ids() if not runner.system or suffix(path) in runner.system.suffixes)
    if not (paths := sorted(filter(spec.match_file, (p for p in tested if is_product(p) and not runner.is_test(p))))):
        where = f" that matches {' or '.join(options.paths)}" if options.paths else ""
        cause = f"{options.repo} has no source file{where} in a language that the test command tests"
        raise ReviewlabError(cause, "Tests, examples and vendored code are never broken.")
    return paths


def _load_baseline(journal: Journal) -> Baseline | None:
    for number, _, record in journal:
        with locate_errors(journal.path, number):
            return validate_as(Baseline, record)
    return None


def _resume(schedule: Schedule, journal: Journal) -> None:
    earlier = 0
    for number, _, record in journal:
        if "kind" in record:
            with locate_errors(journal.path, number):
                schedule.record((record["kind"], record["index"]), validate_as(Outcome, record["outcome"]))
            earlier += 1
    if earlier:
        log(f"Resuming after {count(earlier, 'candidate')}")


def _try(candidate: Candidate, tester: Tester) -> Outcome:
    return try_candidate(tester, candidate)


def _try_candidates(schedule: Schedule, pool: Pool, journal: Journal, wanted: int) -> None:
    with ProgressBar(wanted) as bar:
        for result in pool((place, partial(_try, candidate)) for place, candidate in schedule.list_work()):
            place: Place = result.item[0] if isinstance(result, Died) else result[0]
            outcome = Outcome(reason="its worker died") if isinstance(result, Died) else result[1]
            journal.append({"kind": place[0], "index": place[1], "outcome": asdict(outcome)})
            schedule.record(place, outcome)
            if schedule.is_done():
                return
            made = len(schedule.tasks)
            bar.update(f"{made:,} of {wanted:,} tasks, from {count(schedule.tried, 'candidate')}", made)


def _explain_no_tasks(options: TaskOptions, paths: list[str], dropped: Counter[str]) -> ReviewlabError:
    reasons = "; ".join(f"{number:,}: {reason}" for reason, number in dropped.most_common())
    cause = f"no task can be made from {options.repo}" + (f" ({reasons})" if reasons else "")
    if not any(map(is_mutable, paths)):
        return ReviewlabError(cause, "Code in this language cannot be mutated, so only its past fixes make tasks.")
    return ReviewlabError(cause, "A task needs a bug that fails at least two tests. Try more --kinds or --path.")
