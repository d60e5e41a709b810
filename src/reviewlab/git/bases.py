"""Chooses what a change is compared with."""

import re
from typing import NamedTuple

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode_line
from reviewlab.git.repository import Repository

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_LONG_LIVED_NAMES = (*_USUAL_NAMES, "dev", "devel", "development", "default", "mainline", "next", "canary", "stable")
_VERSION = r"(?:(?:release|stable|branch)[-/])?v?\d+(?:\.(?:\d+|x))*"
_FETCH_ALL = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"


class Base(NamedTuple):
    """What a change is compared with: a commit, or the empty tree where there is none.

    A base that `is_guess` may be the remote's copy of the very branch that is being reviewed.
    """

    revision: str
    description: str
    is_commit: bool = True
    is_guess: bool = False


def resolve(repository: Repository, revision: str) -> str:
    if commit := repository.commit_id(revision):
        return commit
    if ".." in revision:
        remedy = "Give one revision: --base A reviews everything since A."
    elif repository.is_shallow:
        remedy = f"This clone is shallow; get the rest with: {_FETCH_ALL}"
    else:
        remedy = "Check the name, or fetch it first." if repository.head else "The repository has no commits yet."
    raise ReviewlabError(f"'{revision}' is not a commit in this repository", remedy)


def at_head(repository: Repository) -> Base:
    if repository.head:
        return Base(repository.head, f"HEAD ({repository.head[:8]})")
    return Base(repository.empty_tree, "nothing (there are no commits yet)", is_commit=False)


def find_merge_base(repository: Repository, branch: str | None, head: str | None = None) -> Base:
    """Where `head` left `branch`, or the default branch. By default, that is HEAD with an unfinished merge."""
    other, is_guess = resolve(repository, branch) if branch else "", False
    if not repository.head:
        return at_head(repository)
    if not branch:
        other, is_guess = _find_default_branch(repository)
        branch = other.removeprefix("refs/heads/").removeprefix("refs/remotes/")
    heads = [head] if head else [repository.head, *list_merge_heads(repository)]
    if commit := repository.line("merge-base", other, *heads):
        caveat = ", which may not be the default branch" if is_guess else ""
        return Base(commit, f"{branch} (merge base {commit[:8]}){caveat}", is_guess=is_guess)
    if repository.is_shallow:
        raise ReviewlabError(f"this shallow clone has no merge base with {branch}", f"Get the rest with: {_FETCH_ALL}")
    raise ReviewlabError(f"HEAD shares no history with {branch}", "Name another base with --base REF.")


def list_merge_heads(repository: Repository) -> list[str]:
    """The commits that an unfinished merge brings in."""
    file = repository.locate("MERGE_HEAD")
    return file.read_text().split() if file.is_file() else []


def list_parents(repository: Repository, commit: str) -> list[str]:
    # The commit itself is asked, since a shallow clone makes its oldest commit look like a root.
    content, _ = repository.read_object(commit, b"commit") or (b"", 0)
    return [line[7:].decode() for line in content.partition(b"\n\n")[0].split(b"\n") if line.startswith(b"parent ")]


def find_parent(repository: Repository, commit: str) -> Base:
    """A merge is compared with its first parent: what it brought to the branch."""
    if not (parents := list_parents(repository, commit)):
        return Base(repository.empty_tree, "nothing (it is a root commit)", is_commit=False)
    if not repository.read_object(parents[0], b"commit"):
        raise ReviewlabError(
            f"this shallow clone lacks the parent of {commit[:8]}", "Get it with: git fetch --deepen=1"
        )
    return Base(parents[0], f"its {'first ' if len(parents) > 1 else ''}parent {parents[0][:8]}")


def _find_default_branch(repository: Repository) -> tuple[str, bool]:
    """The default branch's ref, and whether that is only a guess."""
    listing = repository.run("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
    refs = dict(line.split(" ") for line in decode_line(listing).split("\n") if line)
    remotes = sorted(
        {name.split("/")[2] for name in refs if name.startswith("refs/remotes/")}, key=lambda remote: remote != "origin"
    )
    guesses = []
    for remote in remotes:
        if head := refs.get(f"refs/remotes/{remote}/HEAD"):
            if not _may_be_feature_branch(repository, remote, head):
                return head, False
            guesses.append(head)
        for name in _USUAL_NAMES:
            if (ref := f"refs/remotes/{remote}/{name}") in refs:
                return ref, False
    for name in (*_USUAL_NAMES, repository.line("config", "init.defaultBranch") or ""):
        if f"refs/heads/{name}" in refs:
            return f"refs/heads/{name}", False
    if guesses:
        return guesses[0], True
    # With one branch and no remote there is no doubt. Any other guess could pass commits unread.
    if len(refs) == 1 and not remotes and not repository.is_shallow:
        return next(iter(refs)), False
    if repository.is_shallow:
        raise ReviewlabError("this shallow clone lacks the default branch", f"Get it with: {_FETCH_ALL}")
    remedy = "Name it with --base REF" + (", or record it with: git remote set-head origin --auto" if remotes else ".")
    raise ReviewlabError("cannot tell which branch is the default one", remedy)


def _may_be_feature_branch(repository: Repository, remote: str, ref: str) -> bool:
    """A clone records as the remote's HEAD whichever branch its source had checked out."""
    name = ref.removeprefix(f"refs/remotes/{remote}/")
    if name in _LONG_LIVED_NAMES or re.fullmatch(_VERSION, name):
        return False
    current = repository.line("branch", "--show-current")
    if current == name or (not current and repository.commit_id(ref) == repository.head):
        return True
    source = repository.root / (repository.line("config", f"remote.{remote}.url") or remote).removeprefix("file://")
    return (source / ".git").exists() or source.is_file()  # somebody's working copy, or a bundle
