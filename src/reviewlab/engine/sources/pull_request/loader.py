"""Loads a pull request from the cheapest source that has all of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from reviewlab.core.change import Change, FileChange
from reviewlab.core.paths import is_source
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.core.text import count, decode_path
from reviewlab.engine.sources.pull_request.remote import ListedFiles, Remote, RemoteTree
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.forges.access import Access
from reviewlab.forges.reader import FileList, PullReader
from reviewlab.git.bases import list_parents
from reviewlab.git.changes import Exclusions, no_exclusions
from reviewlab.git.files import PathFilter, read_changed_files
from reviewlab.git.history import GitHistory
from reviewlab.git.repository import GitError, NotARepository, Repository
from reviewlab.git.trees import CommitTree
from reviewlab.settings.files import is_policy_file
from reviewlab.telemetry import span

_FETCH_BLOBS = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin")


class Checkout:
    """The repository that holds `folder`. A partial clone gets the token, since git downloads files as it reads."""

    def __init__(self, folder: Path, access: Access) -> None:
        found = Repository.containing(folder)
        promisors = found.line("config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$") or ""
        self._promisor = promisors.partition("\n")[0].removeprefix("remote.").removesuffix(".promisor")
        variables = access.git_environment() if promisors else {}
        self.repository = Repository(found.root, bare=found.bare, variables=variables)

    def has_commit(self, commit: str) -> bool:
        return bool(commit) and self.repository.read_object(commit, b"commit") is not None

    def open_tree(self, commit: str) -> CommitTree | None:
        """Opens a commit's tree, or returns None if its source and policy cannot all be read."""
        tree = CommitTree(self.repository, commit)
        return tree if self.has_commit(commit) and (not self._promisor or self._fetch_source(tree)) else None

    def _fetch_source(self, tree: CommitTree) -> bool:
        """Fetches a partial clone's missing source in one request. A search would make one per file."""
        try:
            needed = {blob for path, blob in tree.blob_ids().items() if is_source(path) or is_policy_file(path)}
            objects = self.repository.run("rev-list", "--objects", "--no-walk", "--missing=print", tree.revision)
        except GitError:
            return False
        missing = [line[1:] for line in decode_path(objects).split("\n") if line[:1] == "?" and line[1:] in needed]
        fetch = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", *_FETCH_BLOBS, "--", self._promisor)
        return not missing or not self.repository.attempt(*fetch, stdin="\n".join(missing).encode()).returncode


@contextmanager
def open_pull(
    reader: PullReader, folder: Path, wanted: PathFilter = bool, exclusions: Exclusions = no_exclusions
) -> Iterator[ReviewTarget]:
    """Opens a pull request. A repository at `folder` is read by commit, never from its working tree."""
    pull = reader.pull
    try:
        checkout, obstacle = Checkout(folder, reader.access), "the checkout lacks this pull request's files"
    except GitError as error:
        checkout = None
        obstacle = "there is no checkout" if isinstance(error, NotARepository) else error.cause.partition("\n")[0]
    try:
        with span("change"):
            local = checkout and _read_from_history(checkout, reader, wanted, exclusions)
            target = local or _read_from_api(reader, checkout, wanted, exclusions)
        change = replace(target.unmasked_change, title=pull.title, description=pull.description)
        # Code that is all new has no callers elsewhere.
        is_unsearched = not target.repository and any(is_source(file.old_path or "") for file in change.files)
        limit = f"callers in unchanged files were not searched ({obstacle}); review it in a clone of {pull.repository}"
        yield replace(target, unmasked_change=change, limits=(limit,) if is_unsearched else ())
    finally:
        if checkout:
            checkout.repository.stop_reader()


def _read_from_history(
    checkout: Checkout, reader: PullReader, wanted: PathFilter, exclusions: Exclusions
) -> ReviewTarget | None:
    repository, pull = checkout.repository, reader.pull
    if not (checkout.has_commit(pull.base) and checkout.has_commit(pull.head)):
        return None
    start = reader.known_merge_base or repository.line("merge-base", pull.base, pull.head)
    if not start or start == pull.head:
        return None
    if not ((head := checkout.open_tree(pull.head)) and (base := checkout.open_tree(start))):
        return None
    project = Project(base, head, head, history=GitHistory(repository, start))
    if (tip := pull.target or pull.base) != start:
        project = replace(project, target=checkout.open_tree(tip) or RemoteTree(reader, tip))
    try:
        files = tuple(read_changed_files(repository, [start, pull.head], wanted, exclusions(project)))
    except GitError:  # a partial clone that cannot reach its remote
        return None
    origin = f"{pull.noun} {pull} at {pull.head[:8]} against its merge base {start[:8]}"
    return ReviewTarget(Change(files, origin=origin), project, repository)


def _read_from_api(
    reader: PullReader, checkout: Checkout | None, wanted: PathFilter, exclusions: Exclusions
) -> ReviewTarget:
    pull, listing, remote = reader.pull, reader.list_files(), Remote(reader)
    gaps = list(_report_unlisted(listing, reader.access.forge))
    after = checkout.open_tree(pull.head) if checkout else None
    has_own_head = after is not None
    if checkout and not after and list_parents(checkout.repository, "HEAD")[1:] == [pull.head]:
        after = checkout.open_tree("HEAD")  # the trial merge that CI checks out
    before = checkout.open_tree(pull.base) if checkout else None
    repository = checkout.repository if checkout and (before or after) else None
    listed, remote_base = ListedFiles(remote, repository, before, after), RemoteTree(reader, pull.base)
    target: Tree | None = before or (remote_base if has_own_head else None)
    if pull.target not in ("", pull.base):
        target = (checkout.open_tree(pull.target) if checkout else None) or RemoteTree(reader, pull.target)

    def open_project(files: Sequence[FileChange]) -> Project:
        paths = dict.fromkeys(path for file in files for path in file.paths)
        old_texts = {file.old_path: file.before for file in files if file.old_path}
        new_texts = {file.new_path: file.after for file in files if file.new_path}
        known = {path: text for path, text in old_texts.items() if text is not None and not is_policy_file(path)}
        # Undoing the change gives the base only if all of the change is known.
        is_undoable = not gaps and all(file.whole for file in files if any(map(is_policy_file, file.paths)))
        base = before or (TextTree(paths | old_texts, after) if after and is_undoable else TextTree(known, remote_base))
        head = after or TextTree(paths | new_texts, base)
        return Project(base, head, head, target=target)

    policy_only = open_project(listed.read(listing.files, lambda path: not is_policy_file(path)))
    files = listed.read(listing.files, exclusions(policy_only))
    origin = f"{pull.noun} {pull} at {pull.head[:8]}"
    change = Change(tuple(file for file in files if any(map(wanted, file.paths))), origin=origin)
    return ReviewTarget(change, open_project(files), repository, tuple(gaps))


def _report_unlisted(listing: FileList, forge: str) -> Iterator[str]:
    listed, total, remedy = len(listing.files), listing.total, "use a clone with full history"
    if listing.is_cut_short:
        yield f"{forge} lists at most {listed:,} files, and any more were not reviewed; {remedy}"
    elif total and listed < total:
        unread = count(total - listed, "file")
        yield f"{forge} lists only {listed:,} of {total:,} files, leaving {unread} not reviewed; {remedy}"
