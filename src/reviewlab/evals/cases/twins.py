"""Twins: a real commit, and a mutant of it with one bug injected into a line that it added."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from itertools import islice
from pathlib import Path

from reviewlab import __version__
from reviewlab.analysis.languages.testcode import TestCode
from reviewlab.analysis.mutation.mutations import Mutation, find_mutations, list_mutable_suffixes, parse_mutable
from reviewlab.core.case import Basis, Case, FileTexts
from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_lock_file, language_name, suffix
from reviewlab.core.text import count
from reviewlab.engine.prove.request import RunRequest
from reviewlab.evals.cases.clones import (
    format_date,
    get_changed_texts,
    get_repo_name,
    open_clone,
    read_date,
    resolve_commit,
)
from reviewlab.evals.cases.commit_tests import CommitTester
from reviewlab.evals.cases.files import to_record
from reviewlab.evals.cases.splitting import write_with_splits
from reviewlab.evals.cases.validation import parse_case, validate_as
from reviewlab.git.changes import one_commit
from reviewlab.git.repository import Repository
from reviewlab.grading.fixes import find_fix
from reviewlab.runtime.checkpoint import Journal, open_cached_journal
from reviewlab.runtime.jsonl import locate_errors
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.progress import ProgressBar, log

MAX_FILES = 20
MAX_CHANGED_LINES = 400
_MAX_TESTED = 4  # mutants in one attempt
MAX_LENGTH_BIAS = 2  # how many more buggy twins may be longer than shorter, or the reverse


class MutationPicker:
    """Picks mutations so that the set gives nothing away.

    It balances the operators, and makes the buggy twin the longer one as often as the shorter.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._length_bias = 0
        self.uses: Counter[str] = Counter()

    def record(self, kept: Mutation) -> None:
        self.uses[kept.operator] += 1
        self._length_bias += _get_sign(kept.growth)

    def rank(self, mutations: Iterable[Mutation]) -> list[Mutation]:
        """Sorts mutations, best first. Every line's best comes before any second best, since tests may miss a line."""
        allowed = [bug for bug in mutations if abs(self._length_bias + _get_sign(bug.growth)) <= MAX_LENGTH_BIAS]
        allowed.sort(key=lambda mutation: (self.uses[mutation.operator], self._draw(mutation)))
        earlier: Counter[tuple[str, int]] = Counter()
        turns = {}
        for mutation in allowed:
            turns[mutation] = earlier[mutation.path, mutation.line]
            earlier[mutation.path, mutation.line] += 1
        return sorted(turns, key=turns.__getitem__)

    def _draw(self, mutation: Mutation) -> bytes:
        return sha256(f"{self._seed} {mutation.path} {mutation.line} {mutation.text}".encode(errors="replace")).digest()


def _get_sign(number: int) -> int:
    return (number > 0) - (number < 0)


@dataclass(frozen=True)
class CleanCommit:
    """A commit as a clean case, with the `mutations` of the lines that it added outside the tests."""

    commit: str
    case: Case
    mutations: list[Mutation]

    def apply(self, mutation: Mutation) -> str:
        return mutation.apply_to(self.case.files[mutation.path].after or "")

    def is_hidden(self, mutation: Mutation) -> bool:
        """Whether the mutant parses and its diff keeps its shape, which it would not if the old line came back."""
        texts, mutant = self.case.files[mutation.path], self.apply(mutation)
        clean, buggy = (FileChange.from_texts(mutation.path, texts.before, text) for text in (texts.after, mutant))
        is_alike = clean.added.keys() == buggy.added.keys() and clean.removed.keys() == buggy.removed.keys()
        return is_alike and mutation.line in buggy.added and parse_mutable(mutation.path, mutant) is not None

    def make_pair(self, mutation: Mutation, basis: Basis, seed: int, tests: tuple[str, ...] = ()) -> list[Case]:
        """Makes the two twins, sorted by their ids, which are hashes that do not say which is which."""
        texts, mutant = self.case.files[mutation.path], self.apply(mutation)
        salt = f"{seed}\0{self.commit}\0{mutation.path}\0{mutation.line}\0{mutation.text}"
        salted = (f"{salt}\0{text}".encode(errors="replace") for text in (texts.after, mutant))
        clean_id, buggy_id = (sha256(data).hexdigest()[:16] for data in salted)
        clean = replace(self.case, id=clean_id, twin=buggy_id, language=language_name(mutation.path).lower())
        files = clean.files | {mutation.path: FileTexts(texts.before, mutant)}
        labels = (replace(mutation.label, fix=find_fix(files, clean.files)),)
        buggy = replace(clean, id=buggy_id, twin=clean_id, files=files, decision="reject", basis=basis, labels=labels)
        return sorted([clean, replace(buggy, killing_tests=tests)], key=lambda case: case.id)


def read_clean_commit(repository: Repository, commit: str, suffixes: list[str]) -> CleanCommit | None:
    """Reads a commit, or returns None if it is too large for one review."""
    names = repository.paths("diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", commit)
    if len(names) > MAX_FILES:
        return None
    change, _ = one_commit(repository, commit, lambda path: not is_lock_file(path))
    if sum(len(file.added) + len(file.removed) for file in change.files) > MAX_CHANGED_LINES:
        return None
    files = get_changed_texts(change.files)
    case = Case(
        commit,
        files,
        repo=get_repo_name(repository),
        title=change.title,
        description=change.description,
        decision="approve",
        basis="presumed-clean",
        commit=commit,
        date=read_date(repository, commit),
    )
    grown = (file for file in change.files if file.path in files and file.added)
    sources = [file for file in grown if suffix(file.path) in suffixes and not TestCode().includes_change(file)]
    mutations = [mutation for file in sources for mutation in find_mutations(file.path, file.after or "", file.added)]
    return CleanCommit(commit, case, mutations)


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
