"""Goes through a repository's commits, newest first, until there are enough pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from reviewlab import __version__
from reviewlab.analysis.mutation.mutations import LANGUAGES, Mutation
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.engine.prove.request import RunRequest
from reviewlab.evals.cases.clones import commit_named, open_clone
from reviewlab.evals.cases.files import write_cases
from reviewlab.evals.cases.twins.choice import Chooser
from reviewlab.evals.cases.twins.journal import Journal, Visit
from reviewlab.evals.cases.twins.pairs import MAX_CHANGED_LINES, MAX_FILES, Original, read_original
from reviewlab.evals.cases.twins.trial import CommitTester
from reviewlab.git.repository import Repository
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.progress import paced

_TRIES = 4  # bugs put to the tests on one visit


@dataclass(frozen=True)
class TwinOptions:
    """`tests` is None where no code may be run."""

    repo: Path
    output: Path
    revision: str = "HEAD"
    pairs: int = 100
    per_commit: int = 3
    seed: int = 0
    tests: RunRequest | None = None
    config: Path | None = None
    tell: Callable[[str], None] = lambda step: None


@dataclass(frozen=True)
class TwinSummary:
    """`barren` counts the commits that gave no pair, by reason, and `missed` the bugs that no test caught."""

    pairs: int
    commits: int
    operators: Counter[str]
    barren: Counter[str]
    missed: int


def make_twins(order: TwinOptions) -> TwinSummary:
    """Writes the file only at the end. Until then the work is in a journal, from which the same order resumes."""
    check_output(order.output, "cases twins")
    with open_clone(order.repo) as repository:
        command = order.tests and order.tests.test_command
        journal = Journal([__version__, repository.root, order.revision, order.output.absolute(), order.seed, command])
        trial = CommitTester(repository, order.tests, order.config) if order.tests else None
        try:
            made = _Maker(repository, order, journal, trial).run()
            if not made.pairs:
                if trial:
                    trial.check_that_tests_ran()
                raise _nothing_made(order.repo, made)
        except ReviewlabError:
            # Once the cause is mended, the commits that it spoiled deserve another try.
            if not any(visit.kept for visit in journal.visits):
                journal.discard()
            raise
    write_cases(order.output, journal.cases(order.pairs))
    journal.discard()
    return made


def _nothing_made(repo: Path, made: TwinSummary) -> ReviewlabError:
    reasons = "; ".join(f"{count(number, 'commit')}: {reason}" for reason, number in made.barren.most_common())
    remedy = "Twins need commits that add Python or Java code outside the tests."
    return ReviewlabError(f"no twins can be made from {repo}" + (f" ({reasons})" if reasons else ""), remedy)


class _Maker:
    def __init__(
        self, repository: Repository, order: TwinOptions, journal: Journal, trial: CommitTester | None
    ) -> None:
        self.repository, self.order, self.journal, self.trial = repository, order, journal, trial
        self.chooser = Chooser(order.seed)
        self.visits: dict[str, list[Visit]] = defaultdict(list)
        for visit in journal.visits:
            self._note(visit)

    def run(self) -> TwinSummary:
        """A commit gives a second pair only when all have given a first, since its clean twin is then repeated."""
        if self.visits:
            self.order.tell(f"Resuming with {count(self._made, 'pair')} from {count(len(self.visits), 'commit')}")
        sources = [f"*.{ending}" for ending in LANGUAGES]
        newest, progress = commit_named(self.repository, self.order.revision), paced(self.order.tell)
        commits = self.repository.run("rev-list", "--no-merges", "--full-history", newest, "--", *sources).split()
        for turn in range(self.order.per_commit):
            for at, commit in enumerate(map(bytes.decode, commits), 1):
                if self._made >= self.order.pairs:
                    return self._yield()
                if len(earlier := self.visits.get(commit, [])) == turn and all(each.kept for each in earlier):
                    self._note(self._visit(commit))
                    progress(f"{self._made:,} of {self.order.pairs:,} pairs, at commit {at:,} of {len(commits):,}")
        return self._yield()

    @property
    def _made(self) -> int:
        return self.chooser.uses.total()

    def _note(self, visit: Visit) -> None:
        self.visits[visit.commit].append(visit)
        if visit.kept:
            self.chooser.note(visit.kept)

    def _visit(self, commit: str) -> Visit:
        try:
            original = read_original(self.repository, commit)
        except ReviewlabError as error:
            original, reason = None, error.cause
        else:
            reason = f"more than {MAX_FILES} files or {MAX_CHANGED_LINES} changed lines"
        visit = self._inject(original) if original else Visit(commit, reason=reason)
        pair = []
        if original and visit.kept:
            pair = original.pair(visit.kept, "injected" if self.trial else "injected-untested", self.order.seed)
        self.journal.record(visit, pair)
        return visit

    def _inject(self, original: Original) -> Visit:
        commit = original.commit
        if not (bugs := self._candidates(original)):
            return Visit(commit, reason="no added line takes a bug")
        if not self.trial:
            return Visit(commit, bugs[0])
        if not (baseline := self.trial.baseline(commit)):
            return Visit(commit, reason="its tests do not run")
        for at, bug in enumerate(bugs):
            if baseline.catches(bug.path, original.spoiled(bug)):
                return Visit(commit, bug, missed=tuple(bugs[:at]))
        return Visit(commit, reason="no test caught a bug", missed=tuple(bugs))

    def _candidates(self, original: Original) -> list[Mutation]:
        earlier = self.visits.get(original.commit, [])
        missed = {bug for visit in earlier for bug in visit.missed}
        taken = {(visit.kept.path, visit.kept.line) for visit in earlier if visit.kept}
        fresh = (bug for bug in original.mutations if bug not in missed and (bug.path, bug.line) not in taken)
        return list(islice(filter(original.hides, self.chooser.ranked(fresh)), _TRIES if self.trial else 1))

    def _yield(self) -> TwinSummary:
        kept = [visit for visit in self.journal.visits if visit.kept][: self.order.pairs]
        operators = Counter(visit.kept.operator for visit in kept if visit.kept)
        barren = Counter(visits[0].reason for visits in self.visits.values() if not visits[0].kept)
        missed = sum(len(visit.missed) for visit in self.journal.visits)
        return TwinSummary(len(kept), len({visit.commit for visit in kept}), operators, barren, missed)
