"""What a local checkout has of a pull request's commits."""

from pathlib import Path

from reviewlab.core.paths import is_source
from reviewlab.core.text import decode_path
from reviewlab.forges.github.access import Access
from reviewlab.git.repository import GitError, Repository
from reviewlab.git.trees import CommitTree
from reviewlab.settings.files import POLICY_FILES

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
        """None unless the commit's source and policy can all be read."""
        tree = CommitTree(self.repository, commit)
        return tree if self.has_commit(commit) and (not self._promisor or self._fetch_source(tree)) else None

    def _fetch_source(self, tree: CommitTree) -> bool:
        """In one request, where a search would make one for each file."""
        try:
            needed = {blob for path, blob in tree.blob_ids().items() if is_source(path) or path in POLICY_FILES}
            objects = self.repository.run("rev-list", "--objects", "--no-walk", "--missing=print", tree.revision)
        except GitError:
            return False
        missing = [line[1:] for line in decode_path(objects).split("\n") if line[:1] == "?" and line[1:] in needed]
        fetch = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", *_FETCH_BLOBS, "--", self._promisor)
        return not missing or not self.repository.attempt(*fetch, stdin="\n".join(missing).encode()).returncode
