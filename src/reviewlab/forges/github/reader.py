"""GitHub's `PullReader`."""

from reviewlab.core.change import FileChange, Status
from reviewlab.forges.errors import ForgeError
from reviewlab.forges.github import pulls
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.reader import FileList, ListedFile
from reviewlab.forges.records import PullRequest
from reviewlab.runtime.loose_json import count_at, text_at

_STATUSES: dict[str, Status] = {"added": "added", "removed": "deleted", "renamed": "renamed", "copied": "copied"}


class GitHubReader:
    known_merge_base = ""

    def __init__(self, github: GitHub, pull: PullRequest) -> None:
        self._github, self.pull, self.access = github, pull, github.access

    def list_files(self) -> FileList:
        files, total = list(map(_read_entry, pulls.list_files(self._github, self.pull))), self.pull.changed_files
        is_full = len(files) >= pulls.MAX_LISTED_FILES
        if total is None and is_full:
            # The record that a push leads to has no count.
            total = pulls.get_pull(self._github, self.pull.repository, self.pull.number).changed_files
        return FileList(files, total, is_cut_short=total is None and is_full)

    def fetch_merge_base(self) -> str:
        return pulls.fetch_merge_base(self._github, self.pull)

    def fetch_file(self, commit: str, path: str) -> bytes | None:
        return pulls.fetch_file(self._github, self.pull.repository, commit, path)

    def list_paths(self, commit: str) -> set[str] | None:
        return pulls.list_paths(self._github, self.pull.repository, commit)

    def list_folder(self, commit: str, folder: str) -> list[str]:
        return pulls.list_folder(self._github, self.pull.repository, commit, folder)


def _read_entry(record: object) -> ListedFile:
    if not (path := text_at(record, "filename")):
        raise ForgeError("GitHub's list of changed files has an entry with no name", "Check GITHUB_API_URL.")
    status = _STATUSES.get(text_at(record, "status"), "modified")
    old_path = None if status == "added" else text_at(record, "previous_filename") or path
    file = FileChange(old_path, None if status == "deleted" else path, status)
    is_only_moved = status == "renamed" and count_at(record, "changes") == 0
    return ListedFile(file, text_at(record, "patch"), text_at(record, "sha"), is_only_moved)
