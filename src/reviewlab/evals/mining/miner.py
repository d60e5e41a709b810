"""`mine history`: reads the log, finds the faults, adds as many clean commits, and writes the cases."""

import pickle
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from reviewlab import __version__
from reviewlab.core.case import Case, Label
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Category
from reviewlab.core.paths import language_name
from reviewlab.core.text import count
from reviewlab.engine.prove.request import RunRequest
from reviewlab.evals.cases.clones import get_repo_name, open_clone
from reviewlab.evals.cases.commit_tests import CommitTester
from reviewlab.evals.cases.files import to_record
from reviewlab.evals.cases.splitting import write_with_splits
from reviewlab.evals.mining.controls import CommitSize, choose_controls, measure_size
from reviewlab.evals.mining.edits import CodeChange
from reviewlab.evals.mining.faults import FaultFinder, MinedFault
from reviewlab.evals.mining.log import GitLog, LogEntry
from reviewlab.evals.mining.messages import categorise_fix, is_ordinary
from reviewlab.evals.mining.verification import FixVerifier
from reviewlab.git.repository import Repository
from reviewlab.grading.places import DiffBlock
from reviewlab.runtime.checkpoint import open_cached_journal
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.progress import ProgressBar


@dataclass
class _SpooledCase:
    case: Case
    commit: LogEntry
    size: CommitSize
    offset: int
    fixes: list[str] = field(default_factory=list)


class CaseSpool:
    """The mined cases, with their code in a temporary file, since a long history has too much for memory.

    Faulty and clean cases are built alike, with no title or description, so that only their code differs.
    """

    def __init__(self, repo: str, spool: IO[bytes]) -> None:
        self._repo, self._spool = repo, spool
        self._items: dict[int, _SpooledCase] = {}

    def __len__(self) -> int:
        return len(self._items)

    @property
    def sizes(self) -> list[CommitSize]:
        return [item.size for item in self._items.values()]

    @property
    def oldest(self) -> int:
        return max(item.commit.age for item in self._items.values())

    @property
    def bases(self) -> Counter[str]:
        return Counter(str(item.case.basis) for item in self._items.values())

    def add_fault(self, fault: MinedFault) -> None:
        """Adds a bug. A commit with several is one case, of the weaker basis; `blame-only` gives way to any other."""
        item = self._get_or_add(fault.commit, fault.edit, is_reversed=fault.commit is fault.fix)
        earlier = item.case.basis
        if item.commit is not fault.commit or (fault.basis == "blame-only" and earlier not in (None, "blame-only")):
            return
        if earlier == "blame-only" != fault.basis:
            item.case, item.fixes, earlier = replace(item.case, labels=()), [], None
        category = categorise_fix(fault.fix.message)
        labels = (*item.case.labels, *(_make_label(path, block, category) for path, block in fault.places))
        basis = fault.basis if earlier in (None, fault.basis) else "human"
        item.case = replace(item.case, decision="reject", basis=basis, labels=tuple(dict.fromkeys(labels)))
        item.fixes.append(fault.fix.id)

    def add_clean(self, commit: LogEntry, edit: CodeChange) -> None:
        if (item := self._get_or_add(commit, edit, is_reversed=False)).case.basis is None:
            item.case = replace(item.case, decision="approve", basis="presumed-clean")

    def read_records(self) -> Iterator[dict[str, Any]]:
        """The cases as JSON objects, sorted by their ids, which are hashes. `origin` is for checking a case by hand."""
        for item in sorted(self._items.values(), key=lambda item: item.case.id):
            self._spool.seek(item.offset)
            origin = {"commit": item.commit.id, "fixes": item.fixes}
            yield to_record(item.case) | {"files": pickle.load(self._spool), "origin": origin}

    def _get_or_add(self, commit: LogEntry, edit: CodeChange, *, is_reversed: bool) -> _SpooledCase:
        """The case for a commit. A cherry-pick, with the same subject and changed lines, shares its original's."""
        blocks = ((file, block) for file in edit for block in file.blocks)
        lines = (line for file, block in blocks for line in (*file.removed(block), file.path, *file.added(block)))
        if (key := hash((commit.subject, *lines))) not in self._items:
            name = sha256(f"{commit.id} {is_reversed}".encode()).hexdigest()[:16]
            case = Case(name, {}, self._repo, language_name(edit[0].path).lower())
            self._items[key] = _SpooledCase(case, commit, measure_size(edit), self._spool.tell())
            pickle.dump({file.path: {"before": file.before, "after": file.after} for file in edit}, self._spool)
        return self._items[key]


def _make_label(path: str, block: DiffBlock, category: Category) -> Label:
    """A label with a place and no text: a fix's message seldom says what a reviewer should have said."""
    if block.new_start == block.new_end:
        return Label(path, "old", block.old_start, block.old_end - 1, category)
    return Label(path, "new", block.new_start, block.new_end - 1, category)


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
        cases, finder = CaseSpool(get_repo_name(repository), spool), FaultFinder(log, verifier, options.with_blame)
        _collect_cases(cases, finder, options.faults)
        if cases:
            write_with_splits(options.output, cases.read_records())
        if verifier:
            verifier.journal.clear()
            if not cases:
                verifier.tester.check_that_tests_ran()
        summary = HistorySummary(len(log.entries), cases.bases, finder.skipped, repository.is_shallow)
    if cases:
        return summary
    reasons = "; ".join(f"{number:,}: {reason}" for reason, number in summary.skipped.most_common())
    cause = f"no fix in {count(summary.commits, 'commit')} of {options.repo} makes a case"
    cause += f" ({reasons})" if reasons else ""
    if summary.is_shallow:
        raise ReviewlabError(cause, "Fetch the rest of this shallow clone with `git fetch --unshallow`.")
    raise ReviewlabError(cause, "`reviewlab cases twins` makes cases from commits of any kind.")


def _collect_cases(cases: CaseSpool, finder: FaultFinder, max_faults: int | None) -> None:
    log = finder.log
    ordinary: list[LogEntry] = []
    candidates: list[LogEntry] = []
    for entry in log.entries:
        (ordinary if is_ordinary(entry.message) else candidates).append(entry)
    with ProgressBar(len(log.entries)) as bar:
        for fault in finder.find(candidates):
            cases.add_fault(fault)
            number = fault.fix.age + 1
            bar.update(f"{count(len(cases), 'faulty case')}, at commit {number:,} of {len(log.entries):,}", number)
            if len(cases) == max_faults:
                break
        if cases:
            for entry, edit in choose_controls(log, ordinary, cases.sizes, cases.oldest, finder.suspect_index):
                cases.add_clean(entry, edit)
                bar.update(f"Adding clean commits: {count(len(cases), 'case')} in all")


@contextmanager
def _open_verifier(repository: Repository, options: HistoryOptions) -> Iterator[FixVerifier | None]:
    if not options.tests:
        yield None
        return
    tester = CommitTester(repository, options.tests, options.config)
    with open_cached_journal("history", [__version__, repository.root, options.tests.test_command]) as journal:
        yield FixVerifier(repository, tester, journal)
