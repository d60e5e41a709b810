"""Twins: a real commit, and a mutant of it with one bug injected into a line that it added."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from hashlib import sha256
from itertools import islice
from pathlib import Path

from reviewlab import __version__
from reviewlab.analysis.mutation.mutations import Mutation, list_mutable_suffixes
from reviewlab.core.case import Basis, Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.engine.prove.request import RunRequest
from reviewlab.evals.cases.clones import (
    format_date,
    open_clone,
    resolve_commit,
)
from reviewlab.evals.cases.commit_tests import CommitTester
from reviewlab.evals.cases.files import to_record
from reviewlab.evals.cases.injection import MAX_CHANGED_LINES, MAX_FILES, CleanCommit, MutationPicker, read_clean_commit
from reviewlab.evals.cases.splitting import write_with_splits
from reviewlab.evals.cases.validation import parse_case, validate_as
from reviewlab.git.repository import Repository
from reviewlab.runtime.checkpoint import Journal, open_cached_journal
from reviewlab.runtime.jsonl import locate_errors
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.progress import ProgressBar, log

_MAX_TESTED = 4  # mutants in one attempt


@dataclass(frozen=True)
class TwinOptions:
    """The options of `cases twins`. With no `tests`, no code is run."""

    repo: Path
    output: Path
    revision: str = "HEAD"
    pairs: int = 100
    per_commit: int = 3
    seed: int = 0
    tests: RunRequest | None = None
    config: Path | None = None
    since: str | None = None


@dataclass(frozen=True)
class TwinSummary:
    """What was made. `skipped` counts the commits that gave no pair, by reason; `missed`, the bugs no test caught."""

    pairs: int
    commits: int
    operators: Counter[str]
    skipped: Counter[str]
    missed: int


@dataclass(frozen=True)
class _InjectionAttempt:
    """A line of the journal: a commit, and the bug that was `kept` or why none was. `missed` bugs passed the tests."""

    commit: str
    kept: Mutation | None = None
    reason: str = ""
    missed: tuple[Mutation, ...] = ()
    killing_tests: tuple[str, ...] = ()


def make_twins(options: TwinOptions) -> TwinSummary:
    """Makes the pairs and writes them. Until then they are in a journal, from which the same options resume."""
    check_output(options.output, "cases twins")
    with open_clone(options.repo) as repository:
        command = options.tests and options.tests.test_command
        key = [__version__, repository.root, options.revision, options.output.absolute(), options.seed, command]
        with open_cached_journal("twins", [*key, options.since] if options.since else key) as journal:
            generator = _TwinGenerator(repository, options, journal)
            try:
                summary = generator.run()
            except ReviewlabError:
                if not generator.pairs:
                    journal.clear()  # so that the commits are tried again once the cause is fixed
                raise
            write_with_splits(options.output, generator.read_cases())
            journal.clear()
    return summary


class _TwinGenerator:
    def __init__(self, repository: Repository, options: TwinOptions, journal: Journal) -> None:
        self._repository, self._options, self._journal = repository, options, journal
        self._tester = CommitTester(repository, options.tests, options.config) if options.tests else None
        self._suffixes = list_mutable_suffixes(will_build=self._tester is not None)
        self._picker = MutationPicker(options.seed)
        self._attempts: dict[str, list[_InjectionAttempt]] = defaultdict(list)
        self._kept: dict[int, tuple[str, Mutation]] = {}  # the commit and the bug, by offset in the journal
        for number, offset, record in journal:
            with locate_errors(journal.path, number):
                self._index(validate_as(_InjectionAttempt, record), offset)

    @property
    def pairs(self) -> int:
        return len(self._kept)

    def run(self) -> TwinSummary:
        if self._attempts:
            log(f"Resuming with {count(self.pairs, 'pair')} from {count(len(self._attempts), 'commit')}")
        self._generate()
        skipped = Counter(first.reason for first, *_ in self._attempts.values() if not first.kept)
        if not (kept := list(self._kept.values())[: self._options.pairs]):
            if self._tester:
                self._tester.check_that_tests_ran()
            reasons = "; ".join(f"{count(number, 'commit')}: {reason}" for reason, number in skipped.most_common())
            cause = f"no twins can be made from {self._options.repo}"
            cause += (f" since {self._options.since}" if self._options.since else "") + (
                f" ({reasons})" if reasons else ""
            )
            raise ReviewlabError(cause, "Twins need commits that add Python or Java code outside the tests.")
        commits, operators = {commit for commit, _ in kept}, Counter(bug.operator for _, bug in kept)
        missed = sum(len(attempt.missed) for attempts in self._attempts.values() for attempt in attempts)
        return TwinSummary(len(kept), len(commits), operators, skipped, missed)

    def read_cases(self) -> Iterator[Case]:
        """Reads the pairs back, shuffled: the order in which they were made says a little about their bugs."""
        offsets = list(self._kept)[: self._options.pairs]
        for offset in sorted(offsets, key=lambda offset: sha256(b"%d" % offset).digest()):
            yield from map(parse_case, self._journal.read(offset)["pair"])

    def _generate(self) -> None:
        """Takes a second pair from a commit only when all have given a first, since that repeats its clean twin."""
        wanted, newest = self._options.pairs, resolve_commit(self._repository, self._options.revision)
        sources = [f"*.{ending}" for ending in self._suffixes]
        listing = ("rev-list", "--no-merges", "--full-history", "--format=%at", newest, "--", *sources)
        words, since = self._repository.run(*listing).split(), self._options.since or ""  # "commit", an id, a time
        commits = [name for name, time in zip(words[1::3], words[2::3], strict=True) if format_date(int(time)) >= since]
        with ProgressBar(wanted) as bar:
            for turn in range(self._options.per_commit):
                for number, commit in enumerate(map(bytes.decode, commits), 1):
                    if self.pairs >= wanted:
                        return
                    earlier = self._attempts.get(commit, [])
                    if len(earlier) == turn and all(attempt.kept for attempt in earlier):
                        self._attempt(commit)
                        message = f"{self.pairs:,} of {wanted:,} pairs, at commit {number:,} of {len(commits):,}"
                        bar.update(message, self.pairs)

    def _index(self, attempt: _InjectionAttempt, offset: int) -> None:
        self._attempts[attempt.commit].append(attempt)
        if attempt.kept:
            self._picker.record(attempt.kept)
            self._kept[offset] = attempt.commit, attempt.kept

    def _attempt(self, commit: str) -> None:
        try:
            clean = read_clean_commit(self._repository, commit, self._suffixes)
            reason = f"more than {MAX_FILES} files or {MAX_CHANGED_LINES} changed lines"
        except ReviewlabError as error:
            clean, reason = None, error.cause
        attempt = self._inject(clean) if clean else _InjectionAttempt(commit, reason=reason)
        basis: Basis = "injected" if self._tester else "injected-untested"
        seed, tests = self._options.seed, attempt.killing_tests
        pair = clean.make_pair(attempt.kept, basis, seed, tests) if clean and attempt.kept else []
        self._index(attempt, self._journal.append(asdict(attempt) | {"pair": list(map(to_record, pair))}))

    def _inject(self, clean: CleanCommit) -> _InjectionAttempt:
        commit = clean.commit
        earlier = self._attempts.get(commit, [])
        missed = {bug for attempt in earlier for bug in attempt.missed}
        taken = {(attempt.kept.path, attempt.kept.line) for attempt in earlier if attempt.kept}
        untried = (bug for bug in clean.mutations if bug not in missed and (bug.path, bug.line) not in taken)
        hidden = filter(clean.is_hidden, self._picker.rank(untried))
        if not (bugs := list(islice(hidden, _MAX_TESTED if self._tester else 1))):
            return _InjectionAttempt(commit, reason="no added line takes a bug")
        if not self._tester:
            return _InjectionAttempt(commit, bugs[0])
        if not (tests := self._tester.run_baseline(commit)):
            return _InjectionAttempt(commit, reason="its tests do not run")
        for index, bug in enumerate(bugs):
            if killing := tests.find_killing(bug.path, clean.apply(bug)):
                return _InjectionAttempt(commit, bug, missed=tuple(bugs[:index]), killing_tests=tuple(killing))
        return _InjectionAttempt(commit, reason="no test caught a bug", missed=tuple(bugs))
