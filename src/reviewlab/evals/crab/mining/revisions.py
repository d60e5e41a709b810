"""The three states of a pull request: what it began from, what the reviewer saw, and that with the author's answer."""

from dataclasses import dataclass

from reviewlab.core.text import decode_line
from reviewlab.evals.crab.mining.clones import Clone
from reviewlab.evals.crab.mining.listing import ClosedPullRequest
from reviewlab.evals.crab.mining.outcomes import MiningError, Setback
from reviewlab.evals.crab.reasons import FailureReason
from reviewlab.git.repository import Repository

_IDENTITY = ("-c", "user.name=reviewlab", "-c", "user.email=reviewlab@localhost", "-c", "commit.gpgSign=false")


@dataclass(frozen=True)
class Revisions:
    """Ids of commits, but for `revised`, which may be a tree's. `merged` is the head if the merge cannot be had."""

    base: str
    reviewed: str
    revised: str
    merged: str


def find_revisions(clone: Clone, pull: ClosedPullRequest, reviewed: str) -> Revisions:
    repository, merge = clone.open(), pull.merge_commit_sha
    if not clone.obtain(pull.head, f"refs/pull/{pull.number}/head"):
        raise MiningError(FailureReason.NO_DIFFS_AFTER, f"GitHub no longer has {pull.head or 'the last commit'}")
    if not clone.obtain(reviewed):
        raise MiningError(Setback.COMMIT_GONE, f"GitHub no longer has {reviewed or 'its id'}")
    merged = merge if clone.obtain(merge, "HEAD") else pull.head
    target = _target(clone, pull, reviewed, merged)
    base, final_base = (repository.line("merge-base", target, commit) for commit in (reviewed, pull.head))
    if not (base and final_base) or base == reviewed:
        raise MiningError(FailureReason.NO_DIFFS_BEFORE, "The reviewed commit does not branch off from the target")
    revised = pull.head if base == final_base else _without_upstream(repository, pull.head, final_base, base)
    if repository.attempt("diff-tree", "--quiet", reviewed, revised).returncode == 0:
        raise MiningError(Setback.NO_CHANGE)
    return Revisions(base, reviewed, revised, merged)


def _target(clone: Clone, pull: ClosedPullRequest, reviewed: str, merged: str) -> str:
    """A commit of the target branch that has all of upstream's work up to the last push, and none of the author's.

    The merge's first parent is one: a squash or a rebase makes new commits. After a fast-forward it is not.
    """
    repository = clone.open()
    parent = repository.commit_id(f"{merged}^") if merged != pull.head else None
    if parent and all(
        repository.attempt("merge-base", "--is-ancestor", commit, parent).returncode for commit in (reviewed, pull.head)
    ):
        return parent
    if not clone.obtain(pull.base):
        raise MiningError(FailureReason.NO_DIFFS_BEFORE, f"GitHub no longer has {pull.base or 'the base'}")
    return pull.base


def _without_upstream(repository: Repository, head: str, new_base: str, old_base: str) -> str:
    """The head's changes, moved back onto the base that was reviewed: a merge with a commit that undoes upstream's."""
    undoing = repository.run(*_IDENTITY, "commit-tree", "-p", new_base, "-m", "Undo", f"{old_base}^{{tree}}")
    run = repository.attempt(
        "merge-tree", "--write-tree", "--name-only", "--no-messages", head, undoing.decode().strip()
    )
    tree, _, conflicts = decode_line(run.stdout).strip().partition("\n")
    if run.returncode == 0:
        return tree
    if not conflicts:
        raise MiningError(Setback.TANGLED, "A branch that moved to a new base needs git 2.38 or later")
    raise MiningError(Setback.TANGLED, f"Both changed the same lines of {', '.join(conflicts.split(chr(10))[:5])}")
