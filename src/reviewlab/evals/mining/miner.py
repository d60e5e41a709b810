"""`mine history`, from top to bottom: read the log, find the faults, add as many clean commits, and write them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.engine.prove.request import RunRequest
from reviewlab.evals.cases.clones import name_of, open_clone
from reviewlab.evals.mining.collection import CaseSpool
from reviewlab.evals.mining.controls import choose_controls
from reviewlab.evals.mining.faults import FaultFinder
from reviewlab.evals.mining.log import GitLog, LogEntry
from reviewlab.evals.mining.messages import is_ordinary
from reviewlab.git.repository import Repository
from reviewlab.runtime.jsonl import write_objects
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.progress import paced

if TYPE_CHECKING:
    from reviewlab.evals.mining.proof import FixVerifier


@dataclass(frozen=True)
class HistoryOptions:
    """`faults` and `commits` are the most to make and to read. `tests` is None where no code may be run."""

    repo: Path
    output: Path
    revision: str = "HEAD"
    faults: int | None = None
    commits: int | None = None
    with_blame: bool = False
    tests: RunRequest | None = None
    config: Path | None = None
    tell: Callable[[str], None] = lambda step: None


@dataclass(frozen=True)
class HistorySummary:
    """`bases` counts the cases, and `passed_over` the fixes that gave none, by reason."""

    commits: int
    bases: Counter[str]
    passed_over: Counter[str]
    is_shallow: bool


def mine_history(order: HistoryOptions) -> HistorySummary:
    check_output(order.output, "mine history")
    with open_clone(order.repo) as repository, TemporaryFile() as spool:
        log, prover = GitLog(repository, order.revision, order.commits), _prover(repository, order)
        ordinary: list[LogEntry] = []
        doubtful: list[LogEntry] = []
        for entry in log.entries:
            (ordinary if is_ordinary(entry.message) else doubtful).append(entry)
        cases, finder = CaseSpool(name_of(repository), spool), FaultFinder(log, prover, order.with_blame)
        progress = paced(order.tell)
        for fault in finder.faults(doubtful):
            cases.add_fault(fault)
            progress(f"{count(len(cases), 'faulty case')}, at commit {fault.fix.age + 1:,} of {len(log.entries):,}")
            if len(cases) == order.faults:
                break
        if cases:
            for entry, edit in choose_controls(log, ordinary, cases.shapes, cases.oldest, finder.suspicion):
                cases.add_clean(entry, edit)
                progress(f"Adding clean commits: {count(len(cases), 'case')} in all")
            write_objects(order.output, cases.records())
        if prover:
            prover.forget()
        made = HistorySummary(len(log.entries), cases.bases, finder.passed_over, repository.is_shallow)
    if not cases:
        if prover:
            prover.check_that_tests_ran()
        raise _nothing_found(order.repo, made)
    return made


def _prover(repository: Repository, order: HistoryOptions) -> "FixVerifier | None":
    if not order.tests:
        return None
    from reviewlab.evals.mining.proof import FixVerifier

    return FixVerifier(repository, order.tests, order.config)


def _nothing_found(repo: Path, made: HistorySummary) -> ReviewlabError:
    reasons = "; ".join(f"{number:,}: {reason}" for reason, number in made.passed_over.most_common())
    cause = f"no fix in {count(made.commits, 'commit')} of {repo} makes a case" + f" ({reasons})" * bool(reasons)
    if made.is_shallow:
        return ReviewlabError(cause, "Fetch the rest of this shallow clone with `git fetch --unshallow`.")
    return ReviewlabError(cause, "`reviewlab cases twins` makes cases from commits of any kind.")
