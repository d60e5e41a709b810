"""What a review needs from a forge to read a pull request without a clone."""

from typing import NamedTuple, Protocol

from reviewlab.core.change import FileChange
from reviewlab.forges.access import Access
from reviewlab.forges.records import PullRequest


class ListedFile(NamedTuple):
    """An entry in a forge's list of changed files. `file` has no text yet. An empty `patch` says nothing about it."""

    file: FileChange
    patch: str
    blob: str = ""
    is_only_moved: bool = False


class FileList(NamedTuple):
    """`total` is how many files the forge says have changed. `is_cut_short`: there may be more, uncounted."""

    files: list[ListedFile]
    total: int | None
    is_cut_short: bool


class PullReader(Protocol):
    """Reads one pull request, at the commits that `pull` names."""

    @property
    def access(self) -> Access: ...

    @property
    def pull(self) -> PullRequest: ...

    @property
    def known_merge_base(self) -> str:
        """The merge base, if it takes no request to know it. A shallow clone cannot work it out."""

    def list_files(self) -> FileList: ...

    def fetch_merge_base(self) -> str:
        """The merge base's commit id, or "" if the forge does not give it."""

    def fetch_file(self, commit: str, path: str) -> bytes | None:
        """A file's bytes at a commit, or None if it is not there."""

    def list_paths(self, commit: str) -> set[str] | None:
        """The paths of all files in a commit, or None if the forge does not list them in full."""

    def list_folder(self, commit: str, folder: str) -> list[str]:
        """The paths of all that is under a folder, for a repository that is too large to list."""
