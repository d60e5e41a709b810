"""The revisions of a pull request (base, reviewed, revised and merged), and byte-exact diffs between them."""

from dataclasses import dataclass

from reviewlab.core.text import MAX_FILE_BYTES, decode_line, decode_path
from reviewlab.evals.crab.entry import BINARY_FROM_DISK, PLACEHOLDERS, SUBMODULE
from reviewlab.evals.crab.mining.clones import Clone
from reviewlab.evals.crab.mining.listing import ClosedPullRequest
from reviewlab.evals.crab.reasons import FailureReason, MiningError
from reviewlab.git.files import PATCH_FLAGS
from reviewlab.git.repository import Repository

_IDENTITY = ("-c", "user.name=reviewlab", "-c", "user.email=reviewlab@localhost", "-c", "commit.gpgSign=false")
_ABSENT, _FILE, _SUBMODULE = "000000", "100644", "160000"


@dataclass(frozen=True)
class Revisions:
    """A pull request's commit ids. `revised` may be a tree's, and `merged` is the head if the merge is out of reach."""

    base: str
    reviewed: str
    revised: str
    merged: str


def find_revisions(clone: Clone, pull: ClosedPullRequest, reviewed: str) -> Revisions:
    repository, merge = clone.open(), pull.merge_commit_sha
    if not clone.ensure_commit(pull.head, f"refs/pull/{pull.number}/head"):
        raise MiningError(FailureReason.NO_DIFFS_AFTER, f"GitHub no longer has {pull.head or 'the last commit'}")
    if not clone.ensure_commit(reviewed):
        raise MiningError(FailureReason.COMMIT_GONE, f"GitHub no longer has {reviewed or 'its id'}")
    merged = merge if clone.ensure_commit(merge, "HEAD") else pull.head
    target = _find_target(clone, pull, reviewed, merged)
    base, final_base = (repository.line("merge-base", target, commit) for commit in (reviewed, pull.head))
    if not (base and final_base) or base == reviewed:
        raise MiningError(FailureReason.NO_DIFFS_BEFORE, "The reviewed commit does not branch off from the target")
    revised = pull.head if base == final_base else _undo_upstream(repository, pull.head, final_base, base)
    if repository.attempt("diff-tree", "--quiet", reviewed, revised).returncode == 0:
        raise MiningError(FailureReason.NO_CHANGE)
    return Revisions(base, reviewed, revised, merged)


def _find_target(clone: Clone, pull: ClosedPullRequest, reviewed: str, merged: str) -> str:
    """A commit of the target branch that has all of upstream's work up to the last push, and none of the author's.

    The merge's first parent is one: a squash or a rebase makes new commits. After a fast-forward it is not.
    """
    repository = clone.open()
    parent = repository.commit_id(f"{merged}^") if merged != pull.head else None
    if parent and all(
        repository.attempt("merge-base", "--is-ancestor", commit, parent).returncode for commit in (reviewed, pull.head)
    ):
        return parent
    if not clone.ensure_commit(pull.base):
        raise MiningError(FailureReason.NO_DIFFS_BEFORE, f"GitHub no longer has {pull.base or 'the base'}")
    return pull.base


def _undo_upstream(repository: Repository, head: str, new_base: str, old_base: str) -> str:
    """The head's changes, moved back onto the base that was reviewed: a merge with a commit that undoes upstream's."""
    undoing = repository.run(*_IDENTITY, "commit-tree", "-p", new_base, "-m", "Undo", f"{old_base}^{{tree}}")
    run = repository.attempt(
        "merge-tree", "--write-tree", "--name-only", "--no-messages", head, undoing.decode().strip()
    )
    tree, _, conflicts = decode_line(run.stdout).strip().partition("\n")
    if run.returncode == 0:
        return tree
    if not conflicts:
        raise MiningError(FailureReason.TANGLED, "A branch that moved to a new base needs git 2.38 or later")
    named = ", ".join(conflicts.split("\n")[:5])
    raise MiningError(FailureReason.TANGLED, f"Both changed the same lines of {named}")


@dataclass(frozen=True)
class ChangedFile:
    """A changed file with its patch.

    An absent side is None. `is_exact` says that the patch alone makes the new file of the old one.
    """

    path: str
    old_path: str
    before: str | None
    after: str | None
    patch: str | None
    is_exact: bool


def diff_revisions(repository: Repository, old: str, new: str, *, renames: bool) -> dict[str, ChangedFile]:
    flag = "-M" if renames else "--no-renames"
    listing = repository.run("diff-tree", "-r", "-z", "--raw", "--no-abbrev", flag, old, new)
    fields, files = iter(decode_path(listing).split("\0")[:-1]), {}
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, letter = header[1:].split()
        old_path = next(fields)
        path = next(fields) if letter[0] == "R" else old_path
        before, was_utf8 = _read_content(repository, old_mode, old_blob)
        after, is_utf8 = _read_content(repository, new_mode, new_blob)
        patch = _diff_blobs(repository, old_blob, new_blob) if PLACEHOLDERS.isdisjoint({before, after}) else None
        is_exact = bool(patch) and was_utf8 and is_utf8 and {old_mode, new_mode} <= {_ABSENT, _FILE}
        files[path] = ChangedFile(path, old_path, before, after, patch, is_exact)
    return files


def _read_content(repository: Repository, mode: str, blob: str) -> tuple[str | None, bool]:
    """A blob's text or a placeholder for it, and whether it is UTF-8."""
    if mode == _ABSENT:
        return None, True
    if mode == _SUBMODULE:
        return SUBMODULE, False
    data, size = repository.read_object(blob) or (b"\0", 0)
    if size > MAX_FILE_BYTES or b"\0" in data:
        return BINARY_FROM_DISK, False
    text = decode_line(data)
    return text, text.encode() == data


def _diff_blobs(repository: Repository, *blobs: str) -> str | None:
    """The patch between two blobs, which have no path and so no git attributes."""
    sides = [
        blob if blob.strip("0") else repository.run("hash-object", "-w", "--stdin").decode().strip() for blob in blobs
    ]
    _, mark, hunks = repository.run("diff", *PATCH_FLAGS, "--text", "-U3", *sides).partition(b"\n@@ ")
    return decode_line(b"@@ " + hunks.removesuffix(b"\n")) if mark else None
