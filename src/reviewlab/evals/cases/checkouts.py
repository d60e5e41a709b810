"""`--repo`: the whole tree around a case, read from a clone, without anything that gives the answer away."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from reviewlab.core.case import Case
from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_source
from reviewlab.core.project import Project, TextTree
from reviewlab.core.text import count, split_lines
from reviewlab.evals.cases.clones import list_clones
from reviewlab.evals.cases.overlap import repeats, select_code
from reviewlab.git.bases import list_parents
from reviewlab.git.history import GitHistory
from reviewlab.git.identity import resolve_commits
from reviewlab.git.offline import NO_FETCHING
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree

_MINED_BASES = (
    "bug-introducing", "blame-only", "human", "presumed-clean", "proven-regression", "reversed-clean", "reversed-fix",
)  # fmt: skip
_SAMPLED_LINES = 6  # of each file, to find its copies


class _Difference(NamedTuple):
    """A file that a commit changed. `status` is git's letter."""

    status: str
    old_path: str
    path: str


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
        """The tree that lies under a case's files, and the texts that correct it. Twins get the same.

        A mined case leaves out its commit's tests, docs and comments, so all that it lacks is as before the commit.
        """
        with self.open() as repository:
            if not repository.read_object(self.commit, b"commit"):
                raise ReviewlabError(f"the clone at {self.root} lacks commit {self.commit[:12]}")
            tree = CommitTree(repository, self.commit)
            if not _may_be_mined(case):
                return self.commit, dict.fromkeys(_find_copies(case, tree) if case.twin else ())
            earlier = CommitTree(repository, self.parent or repository.empty_tree)
            differences = list(_list_differences(repository, earlier.revision, self.commit))
            if not case.files.keys() <= {one.path for one in differences}:
                return self.commit, {}
            renamed = [one for one in differences if one.status == "R"]
            texts: dict[str, str | None] = {one.old_path: None for one in renamed}
            texts |= {one.path: earlier.read(one.old_path) for one in renamed}
            # An empty file, such as a new package's __init__.py, says nothing, and imports fail without it.
            added = (one.path for one in differences if one.status == "A")
            return earlier.revision, texts | {path: "" for path in added if tree.read(path) == ""}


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
        with_parent |= {case.commit} if _may_be_mined(case) else set()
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


@lru_cache(maxsize=16)
def list_files(checkout: Checkout, revision: str) -> frozenset[str]:
    """The regular files of a tree: no link and no submodule."""
    return frozenset(CommitTree(checkout.open(), revision).blob_ids())


def _may_be_mined(case: Case) -> bool:
    return case.basis in _MINED_BASES and not (case.twin or case.title)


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


def _list_differences(repository: Repository, old: str, new: str) -> Iterator[_Difference]:
    fields = iter(repository.paths("diff-tree", "-r", "-z", "-M", "--name-status", old, new))
    for status in fields:
        path = next(fields)
        yield _Difference(status[0], path, next(fields) if status[0] == "R" else path)


def _find_copies(case: Case, tree: CommitTree) -> set[str]:
    """The other files that repeat one of a twin's as it was committed, such as a vendored or a built copy."""
    originals = [text for path in case.files if is_source(path) and (text := tree.read(path))]
    # A copy is found by one of a file's longest lines.
    lines = (sorted(select_code(split_lines(text)) or filter(str.strip, split_lines(text))) for text in originals)
    samples = [line for own in lines for line in sorted(own, key=len)[-_SAMPLED_LINES:]]
    texts = ((path, tree.read(path) or "") for path in tree.paths_containing(samples) if path not in case.files)
    return {path for path, text in texts if any(repeats(text, original) for original in originals)}
