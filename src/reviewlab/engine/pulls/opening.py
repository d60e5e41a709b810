"""Chooses the cheapest source that has all of a pull request."""

import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.core.text import count
from reviewlab.engine.pulls.listed import ListedFiles
from reviewlab.engine.pulls.remote import Remote, RemoteTree
from reviewlab.engine.subject import Subject, within
from reviewlab.git.bases import parents_of
from reviewlab.git.changes import Wanted
from reviewlab.git.files import changed_files
from reviewlab.git.history import GitHistory
from reviewlab.git.repository import GitError, Repository
from reviewlab.git.trees import CommitTree
from reviewlab.github.access import Access
from reviewlab.github.client import GitHub
from reviewlab.github.pulls import MAX_LISTED_FILES, Pull, get_pull, list_files, parse_address
from reviewlab.settings.files import POLICY_FILES
from reviewlab.tracing import span


@contextmanager
def open_address(address: str, folder: Path, paths: Sequence[str], tell: Callable[[str], None]) -> Iterator[Subject]:
    """`paths` narrow the change, and are from the repository's root."""
    host, repository, number = parse_address(address)
    if host not in (None, "github.com", "www.github.com") and not os.environ.get("GITHUB_API_URL", "").strip():
        # The token goes only where the environment says, never where a pasted link does.
        remedy = f"For GitHub Enterprise Server, set GITHUB_API_URL=https://{host}/api/v3."
        raise ReviewlabError(f"{host} is not github.com", remedy)
    prefixes = [posixpath.normpath(path) for path in paths]
    with (
        GitHub(Access.from_environment(("GITHUB_TOKEN", "GH_TOKEN")), tell=tell) as github,
        open_pull(github, get_pull(github, repository, number), folder, within(prefixes)) as subject,
    ):
        for prefix in prefixes:
            if not any(within([prefix])(path) for file in subject.change.files for path in file.paths):
                raise ReviewlabError(f"the pull request changes nothing at '{prefix}'", "Give paths from its root.")
        yield subject


@contextmanager
def open_pull(github: GitHub, pull: Pull, folder: Path, wanted: Wanted = bool) -> Iterator[Subject]:
    """A repository at `folder` is only read: by commit, never from disk, and nothing is fetched into it."""
    try:
        repository = Repository.containing(folder)
    except GitError:
        repository = None
    try:
        with span("change"):
            local = repository and _from_history(repository, pull, wanted)
            subject = local or _from_listing(github, pull, repository, wanted)
        yield replace(subject, change=replace(subject.change, title=pull.title, description=pull.description))
    finally:
        if repository:
            repository.stop_reader()


def _from_history(repository: Repository, pull: Pull, wanted: Wanted) -> Subject | None:
    if not (_has(repository, pull.base) and _has(repository, pull.head)):
        return None
    start = repository.line("merge-base", pull.base, pull.head)
    if not start or start == pull.head:
        return None
    files = tuple(changed_files(repository, [start, pull.head], wanted))
    base, head = CommitTree(repository, start), CommitTree(repository, pull.head)
    project = Project(base, head, head, history=GitHistory(repository, start))
    return Subject(Change(files, origin=f"{_origin(pull)} against its merge base {start[:8]}"), project, repository)


def _from_listing(github: GitHub, pull: Pull, repository: Repository | None, wanted: Wanted) -> Subject:
    records, remote = list_files(github, pull), Remote(github, pull)
    gaps = list(_unlisted(github, pull, len(records)))
    after = _tree_after(repository, pull) if repository else None
    before = CommitTree(repository, pull.base) if repository and _has(repository, pull.base) else None
    files = ListedFiles(remote, repository, before, after).read(records)

    paths = dict.fromkeys(path for file in files for path in file.paths)
    old_texts = paths | {file.old_path: file.before for file in files if file.old_path}
    new_texts = paths | {file.new_path: file.after for file in files if file.new_path}
    # Undoing the change gives the base only if all of the change is known.
    is_undoable = not gaps and all(file.whole for file in files if set(file.paths) & set(POLICY_FILES))
    base: Tree = before or (TextTree(old_texts, after) if after and is_undoable else RemoteTree(remote, files))
    head = after or TextTree(new_texts, base)
    change = Change(tuple(file for file in files if any(map(wanted, file.paths))), origin=_origin(pull))
    return Subject(change, Project(base, head, head), repository if before or after else None, tuple(gaps))


def _unlisted(github: GitHub, pull: Pull, listed: int) -> Iterator[str]:
    total = pull.changed_files
    if total is None and listed >= MAX_LISTED_FILES:
        # The record that a push leads to has no count.
        total = get_pull(github, pull.repository, pull.number).changed_files
    remedy = "use a clone with full history"
    if total is None and listed >= MAX_LISTED_FILES:
        yield f"GitHub lists at most {MAX_LISTED_FILES:,} files, and any more were not reviewed; {remedy}"
    elif total and listed < total:
        unread = count(total - listed, "file")
        yield f"GitHub lists only {listed:,} of {total:,} files, leaving {unread} not reviewed; {remedy}"


def _tree_after(repository: Repository, pull: Pull) -> Tree | None:
    """The head, or the trial merge of it that Actions checks out."""
    if _has(repository, pull.head):
        return CommitTree(repository, pull.head)
    return CommitTree(repository, "HEAD") if parents_of(repository, "HEAD")[1:] == [pull.head] else None


def _has(repository: Repository, commit: str) -> bool:
    return bool(commit) and repository.read_object(commit, b"commit") is not None


def _origin(pull: Pull) -> str:
    return f"pull request {pull} at {pull.head[:8]}"
