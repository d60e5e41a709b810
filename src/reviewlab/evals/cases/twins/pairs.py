"""A commit as a clean case, and the pairs that can be made of it."""

from dataclasses import dataclass, replace
from hashlib import sha256

from reviewlab.analysis.mutation.mutations import LANGUAGES, Mutation, mutations_of, parsed
from reviewlab.core.case import Basis, Case, FileTexts
from reviewlab.core.change import FileChange
from reviewlab.core.paths import is_lock_file, suffix
from reviewlab.core.testcode import TestCode
from reviewlab.evals.cases.clones import name_of, texts_of
from reviewlab.evals.cases.splits import split_of
from reviewlab.git.changes import one_commit
from reviewlab.git.repository import Repository

MAX_FILES = 20
MAX_CHANGED_LINES = 400
_ID_LENGTH = 16


@dataclass(frozen=True)
class Original:
    """`mutations` are the bugs that fit the lines which the commit added to source that is not a test."""

    commit: str
    case: Case
    mutations: list[Mutation]

    def spoiled(self, mutation: Mutation) -> str:
        return mutation.applied_to(self.case.files[mutation.path].after or "")

    def hides(self, mutation: Mutation) -> bool:
        """Whether the file still parses and its diff keeps its shape, as it would not if the old line came back."""
        texts, spoiled = self.case.files[mutation.path], self.spoiled(mutation)
        clean, buggy = (FileChange.from_texts(mutation.path, texts.before, each) for each in (texts.after, spoiled))
        is_alike = clean.added.keys() == buggy.added.keys() and clean.removed.keys() == buggy.removed.keys()
        return is_alike and mutation.line in buggy.added and parsed(mutation.path, spoiled) is not None

    def pair(self, mutation: Mutation, basis: Basis, seed: int) -> list[Case]:
        """In the order of their ids, which are hashes that say nothing of which is which."""
        texts, spoiled = self.case.files[mutation.path], self.spoiled(mutation)
        salt = f"{seed}\0{self.commit}\0{mutation.path}\0{mutation.line}\0{mutation.text}"
        clean_id, buggy_id = (_opaque(f"{salt}\0{text}") for text in (texts.after, spoiled))
        clean = replace(self.case, id=clean_id, twin=buggy_id, language=LANGUAGES[suffix(mutation.path)])
        files = clean.files | {mutation.path: FileTexts(texts.before, spoiled)}
        buggy = replace(
            clean, id=buggy_id, twin=clean_id, files=files, decision="reject", basis=basis, labels=(mutation.label,)
        )
        return sorted([clean, buggy], key=lambda case: case.id)


def read_original(repository: Repository, commit: str) -> Original | None:
    """None for a commit that is too large to be one review."""
    names = repository.paths("diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", commit)
    if len(names) > MAX_FILES:
        return None
    change, _ = one_commit(repository, commit, lambda path: not is_lock_file(path))
    if sum(len(file.added) + len(file.removed) for file in change.files) > MAX_CHANGED_LINES:
        return None
    files = texts_of(change.files)
    case = Case(
        commit,
        files,
        repo=name_of(repository),
        title=change.title,
        description=change.description,
        decision="approve",
        basis="presumed-clean",
        split=split_of(change.title),  # which also keeps a commit with its cherry-picks
    )
    sources = [
        file for file in change.files if file.path in files and file.added and not TestCode().includes_change(file)
    ]
    mutations = [each for file in sources for each in mutations_of(file.path, file.after or "", file.added)]
    return Original(commit, case, mutations)


def _opaque(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:_ID_LENGTH]
