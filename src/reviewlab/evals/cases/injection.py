"""Chooses a bug for a commit, and makes the pair of cases that differ by it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import sha256

from reviewlab.analysis.languages.testcode import TestCode
from reviewlab.analysis.mutation.mutations import Mutation, find_mutations, parse_mutable
from reviewlab.core.case import Basis, Case, FileTexts
from reviewlab.core.change import FileChange
from reviewlab.core.paths import is_lock_file, language_name, suffix
from reviewlab.evals.cases.clones import (
    get_changed_texts,
    get_repo_name,
    read_date,
)
from reviewlab.evals.cases.overlap import repeats
from reviewlab.git.changes import one_commit
from reviewlab.git.repository import Repository
from reviewlab.grading.fixes import find_fix

MAX_FILES = 20
MAX_CHANGED_LINES = 400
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
        is_valid = is_alike and mutation.line in buggy.added and parse_mutable(mutation.path, mutant) is not None
        return is_valid and not self._has_copy(mutation.path)

    def _has_copy(self, path: str) -> bool:
        """Whether another file of the commit, such as a built or a vendored copy, would show this one unmutated."""
        texts = {name: file.after or "" for name, file in self.case.files.items()}
        own = texts.pop(path)
        return any(repeats(other, own) for other in texts.values())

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
