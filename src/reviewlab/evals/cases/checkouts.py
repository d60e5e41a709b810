"""`--repo`: the whole tree around a case, read from a clone."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.case import Case
from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import Project, TextTree
from reviewlab.core.text import count
from reviewlab.evals.cases.clones import list_clones
from reviewlab.evals.cases.surroundings import find_surroundings, may_be_mined
from reviewlab.git.bases import list_parents
from reviewlab.git.history import GitHistory
from reviewlab.git.identity import resolve_commits
from reviewlab.git.offline import NO_FETCHING
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree


@dataclass(frozen=True)
class Checkout:
    """Where a case's commit is. It holds no process, so workers and threads can share it."""

    root: Path
    commit: str
    parent: str | None

    def open(self) -> Repository:
        """The clone, as if it were bare: its working tree and installed packages are later than the case."""
        if not self.root.is_dir():
            raise ReviewlabError(f"there is no clone at {self.root}", "On a cluster, every node needs it at that path.")
        return Repository(self.root, bare=True)

    def find_surroundings(self, case: Case) -> tuple[str, dict[str, str | None]]:
        """The tree that lies under a case's files, and the texts that correct it."""
        with self.open() as repository:
            if not repository.read_object(self.commit, b"commit"):
                raise ReviewlabError(f"the clone at {self.root} lacks commit {self.commit[:12]}")
            return find_surroundings(case, CommitTree(repository, self.commit), self.parent)


def find_checkouts(cases: Iterable[Case], folders: Sequence[Path]) -> dict[str, Checkout]:
    """Finds each case's commit in the clones that `folders` are or hold, and raises unless all are there."""
    wanted: dict[str, list[str]] = {}
    repos, with_parent = {}, set()
    for case in cases:
        if not case.commit:
            remedy = "Make the cases again, add a 'commit' to each, or leave out --repo."
            raise ReviewlabError(f"the case {case.id!r} names no commit, so its tree cannot be found", remedy)
        wanted.setdefault(case.commit, []).append(case.id)
        repos[case.commit] = case.repo or ""
        with_parent |= {case.commit} if may_be_mined(case) else set()
    names = {repo.rpartition("/")[2].casefold() for repo in repos.values()}
    clones = [clone for folder in folders for clone in list_clones(folder)]
    found: dict[str, Checkout] = {}
    for clone in sorted(clones, key=lambda clone: not any(name in str(clone.root).casefold() for name in names)):
        if missing := [commit for commit in wanted if commit not in found]:
            found |= _look_up(clone, missing, with_parent)
    if missing := [commit for commit in wanted if commit not in found]:
        first = f"{missing[0][:12]}{f' of {repos[missing[0]]}' if repos[missing[0]] else ''}"
        where = ", ".join(map(str, folders))
        cause = f"{where} lacks {len(missing):,} of the cases' {count(len(wanted), 'commit')}, such as {first}"
        raise ReviewlabError(cause, "Give --repo a clone of each repository, with its whole history fetched.")
    return {case_id: found[commit] for commit, ids in wanted.items() for case_id in ids}


@contextmanager
def open_case(case: Case, checkout: Checkout | None) -> Iterator[tuple[Change, Project]]:
    """All that a reviewer may see of a case: its own files and, with a checkout, the tree around them."""
    change, own = case.for_reviewers()
    if not checkout:
        yield change, own
        return
    revision, texts = checkout.find_surroundings(case)
    with checkout.open() as repository:
        below = CommitTree(repository, revision)
        base = TextTree(texts | case.context | {path: file.before for path, file in case.files.items()}, below)
        head = TextTree(texts | case.context | {path: file.after for path, file in case.files.items()}, below)
        history = None
        if checkout.parent and repository.read_object(checkout.parent, b"commit"):
            # A reversed case starts from the commit itself, whose message is the answer, and so has no history.
            parent = CommitTree(repository, checkout.parent)
            if all(parent.read(path) == file.before for path, file in case.files.items()):
                history = GitHistory(repository, checkout.parent)
        yield change, Project(base, head, head, history=history)


def _look_up(clone: Repository, commits: list[str], with_parent: set[str]) -> dict[str, Checkout]:
    """The commits that a clone has. A shallow one may have a commit without the parent that its case needs."""
    found = {}
    with Repository(clone.root, bare=True, variables=NO_FETCHING) as repository:
        for commit, id_ in resolve_commits(repository, commits).items():
            parent = next(iter(list_parents(repository, id_)), None)
            if not (parent and commit in with_parent) or repository.read_object(parent, b"commit"):
                found[commit] = Checkout(clone.root.absolute(), id_, parent)
    if found and clone.is_partial_clone:
        cause = f"{clone.root} is a partial clone, and reading its old files would download them into it"
        raise ReviewlabError(cause, "Clone it again without --filter.")
    return found
