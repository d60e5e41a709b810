"""`mine history`: reads the log, finds the faults, adds as many clean commits, and writes the cases."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile

from reviewlab import __version__
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.engine.prove.request import RunRequest
from reviewlab.evals.cases.clones import get_repo_name, open_clone
from reviewlab.evals.cases.commit_tests import CommitTester
from reviewlab.evals.cases.splitting import write_with_splits
from reviewlab.evals.mining.controls import REACH, ControlChooser, Profile
from reviewlab.evals.mining.faults import FaultFinder, MinedFault, Wanted
from reviewlab.evals.mining.fixes import Fix, read_fixes
from reviewlab.evals.mining.head import HeadIndex
from reviewlab.evals.mining.log import GitLog, LogEntry
from reviewlab.evals.mining.messages import is_ordinary
from reviewlab.evals.mining.spool import CaseSpool
from reviewlab.evals.mining.suspects import SuspectIndex
from reviewlab.evals.mining.verification import FixVerifier
from reviewlab.git.repository import Repository
from reviewlab.runtime.checkpoint import open_cached_journal
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.progress import ProgressBar
from reviewlab.runtime.workers.pool import Died, core_count, open_pool

_LONG_HISTORY = 300  # commits that may be fixes, from which workers and a commit graph repay their start
_BATCH = 16  # fixes that share their git processes
_ROUND = 4  # batches for each worker


@dataclass(frozen=True)
class HistoryOptions:
    """The options of `mine history`. `faults` and `commits` are limits. With no `tests`, no code is run."""

    repo: Path
    output: Path
    revision: str = "HEAD"
    faults: int | None = None
    commits: int | None = None
    with_blame: bool = False
    tests: RunRequest | None = None
    config: Path | None = None
    with_reversed: bool = False
    since: str | None = None


@dataclass(frozen=True)
class HistorySummary:
    """What was mined. `bases` counts the cases by basis, and `skipped` the fixes that gave none, by reason."""

    commits: int
    bases: Counter[str]
    skipped: Counter[str]
    is_shallow: bool


def mine_history(options: HistoryOptions) -> HistorySummary:
    check_output(options.output, "mine history")
    with (
        open_clone(options.repo) as repository,
        TemporaryFile() as spool,
        _open_verifier(repository, options) as verifier,
    ):
        log = GitLog(repository, options.revision, options.commits)
        head, wanted = HeadIndex(log), Wanted(options.with_reversed, options.with_blame, options.since or "")
        cases, finder = CaseSpool(get_repo_name(repository), head, spool), FaultFinder(log, verifier, wanted)
        skipped = _collect_cases(cases, finder, head, options.faults)
        if cases:
            write_with_splits(options.output, cases.read_records())
        if verifier:
            verifier.journal.clear()
            if not cases:
                verifier.tester.check_that_tests_ran()
        summary = HistorySummary(len(log.entries), cases.bases, skipped, repository.is_shallow)
    if cases:
        return summary
    reasons = "; ".join(f"{number:,}: {reason}" for reason, number in summary.skipped.most_common())
    cause = f"no fix in {count(summary.commits, 'commit')} of {options.repo} makes a case"
    cause += f" since {options.since}" if options.since else ""
    cause += f" ({reasons})" if reasons else ""
    if summary.is_shallow:
        raise ReviewlabError(cause, "Fetch the rest of this shallow clone with `git fetch --unshallow`.")
    remedy = "" if options.with_reversed else "--include-reversed also takes the fixes that cannot be traced. "
    raise ReviewlabError(cause, f"{remedy}`reviewlab cases twins` makes cases from commits of any kind.")


def _collect_cases(cases: CaseSpool, finder: FaultFinder, head: HeadIndex, max_faults: int | None) -> Counter[str]:
    """Returns the number of fixes that gave no case, by reason."""
    log, suspects, skipped = finder.log, SuspectIndex(), Counter[str]()
    ordinary: list[LogEntry] = []
    candidates: list[LogEntry] = []
    for entry in (entry for entry in log.entries if entry.date >= finder.wanted.since):
        (ordinary if is_ordinary(entry.message) else candidates).append(entry)
    is_long = len(candidates) >= _LONG_HISTORY and not finder.verifier
    workers, graph = (core_count(), log.use_commit_graph()) if is_long else (1, nullcontext())
    with graph, ProgressBar(len(log.entries)) as bar, closing(read_fixes(log, candidates, suspects)) as fixes:
        with closing(_examine_in_order(finder, fixes, workers)) as results:
            for age, found in results:
                if isinstance(found, str):
                    skipped[found] += 1
                for fault in () if isinstance(found, str) else found:
                    suspects.commits.add(fault.commit.id)
                    if len(cases) != max_faults:
                        cases.add_fault(fault)
                bar.update(
                    f"{count(len(cases), 'faulty case')}, at commit {age + 1:,} of {len(log.entries):,}", age + 1
                )
                if len(cases) == max_faults:
                    break
        if cases:
            # A commit can be presumed clean only once every fix after it has been read.
            oldest = _find_oldest_control(ordinary, cases.profiles)
            next((fix for fix in fixes if fix.stat.entry.age > oldest), None)
            usable = [entry for entry in ordinary if entry.age <= oldest]
            for control in ControlChooser(log, head, suspects).choose(usable, cases.profiles):
                cases.add_clean(*control)
                bar.update(f"Adding clean commits: {count(len(cases), 'case')} in all")
    return skipped


def _examine_in_order(
    finder: FaultFinder, fixes: Iterator[Fix], workers: int
) -> Generator[tuple[int, list[MinedFault] | str], None, None]:
    """In rounds, so that the cases do not depend on which worker finishes first."""
    size = 1 if finder.verifier else _BATCH
    batches = iter(lambda: list(islice(fixes, size)), [])
    with open_pool(finder, workers=workers) as examine:
        while results := list(examine(islice(batches, 1 if workers == 1 else workers * _ROUND))):
            # One at a time, so that a fix which kills its worker takes no other with it.
            again = list(examine([fix] for result in results if isinstance(result, Died) for fix in result.item))
            died = [(result.item[0].stat.entry.age, "its worker died") for result in again if isinstance(result, Died)]
            done = [found for result in (*results, *again) if not isinstance(result, Died) for found in result]
            yield from sorted([*done, *died], key=lambda result: result[0])


def _find_oldest_control(ordinary: list[LogEntry], faulty: list[Profile]) -> int:
    """The age of the oldest commit that is near enough in time to a faulty case."""
    earliest = min(profile.form.time for profile in faulty)
    older = [entry.age for entry in ordinary if entry.time < earliest][:REACH]
    return max([*older, *(entry.age for entry in ordinary if entry.time >= earliest)], default=0)


@contextmanager
def _open_verifier(repository: Repository, options: HistoryOptions) -> Iterator[FixVerifier | None]:
    if not options.tests:
        yield None
        return
    tester = CommitTester(repository, options.tests, options.config)
    with open_cached_journal("history", [__version__, repository.root, options.tests.test_command]) as journal:
        yield FixVerifier(repository, tester, journal)
