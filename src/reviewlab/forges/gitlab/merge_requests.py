"""A merge request, and reading it and the files of its project."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import quote

from reviewlab.core.change import FileChange, Status
from reviewlab.core.diff.parser import kind_of
from reviewlab.core.text import encode_path
from reviewlab.forges.errors import ForgeError, NotFound
from reviewlab.forges.gitlab.client import GitLab
from reviewlab.forges.reader import FileList, ListedFile
from reviewlab.forges.records import PullRequest, User, read_commit, read_time
from reviewlab.runtime.loose_json import at, count_at, text_at

_DIFFS_PER_PAGE = 30  # some releases answer 500 to more
_MAX_LISTED_PATHS = 1000  # at a hundred a request
_STATUSES: dict[str, Status] = {"new_file": "added", "deleted_file": "deleted", "renamed_file": "renamed"}


@dataclass(frozen=True)
class MergeRequest(PullRequest):
    """`base` is the merge base, and is empty until GitLab has made the diff. `is_cut_short`: it stopped at a limit."""

    is_cut_short: bool = False

    noun = "merge request"

    def __str__(self) -> str:
        return f"{self.repository}!{self.number}" if self.number else self.branch


class Version(NamedTuple):
    """The diff after one push: from the merge base `base`, when the target branch was at `start`."""

    head: str
    base: str
    start: str
    created_at: datetime | None = None


class MergeRequestApi:
    """One merge request's endpoints. `project` is the path; the `project_id` still works after a move."""

    def __init__(self, gitlab: GitLab, project: str, number: int, project_id: str = "") -> None:
        self.gitlab, self.project, self.number = gitlab, project, number
        self.project_path = f"/projects/{quote(project_id or project, safe='')}"
        self.path = f"{self.project_path}/merge_requests/{number}"

    def fetch(self) -> MergeRequest:
        record = self.gitlab.get(self.path)
        if not (head := read_commit(record, "sha") or read_commit(record, "diff_refs", "head_sha")):
            raise ForgeError(f"{self.project}!{self.number} has no commits yet", "Try again after a push.")
        has_diff = read_commit(record, "diff_refs", "head_sha") == head
        changes = text_at(record, "changes_count")  # such as "3", or "1000+"
        return MergeRequest(
            self.project,
            self.number,
            head,
            read_commit(record, "diff_refs", "base_sha") if has_diff else "",
            text_at(record, "source_branch"),
            text_at(record, "title"),
            text_at(record, "description"),
            tuple(map(str, at(record, "labels") or ())),
            text_at(record, "state") not in ("closed", "merged"),
            int(changes) if changes.isdecimal() else None,
            read_user(at(record, "author")),
            text_at(record, "target_branch"),
            target=read_commit(record, "diff_refs", "start_sha") if has_diff else "",
            is_cut_short=changes.endswith("+"),
        )

    @cached_property
    def versions(self) -> list[Version]:
        """Newest first."""
        try:
            records = list(self.gitlab.paginate(f"{self.path}/versions"))
        except NotFound:
            return []
        names = "head_commit_sha", "base_commit_sha", "start_commit_sha"
        return [Version._make([*(read_commit(x, name) for name in names), read_time(x, "created_at")]) for x in records]

    def find_version(self, head: str) -> Version:
        if version := next((each for each in self.versions if each.head == head and each.base), None):
            return version
        if (now := self.fetch()).head == head and now.base:
            self.versions.insert(0, Version(head, now.base, now.target or now.base))
            return self.versions[0]
        raise NotFound(f"GitLab has no diff for {head[:8]}", "Just after a push, try again.")

    @cached_property
    def files(self) -> list[ListedFile]:
        """The files of the newest version."""
        return list(map(_read_diff, self.gitlab.paginate(f"{self.path}/diffs", per_page=_DIFFS_PER_PAGE)))

    def list_tree(self, commit: str, **query: str) -> Iterator[Any]:
        return self.gitlab.paginate(f"{self.project_path}/repository/tree", ref=commit, **query)


class MergeRequestReader:
    """A `PullReader` for GitLab."""

    def __init__(self, api: MergeRequestApi, pull: PullRequest) -> None:
        self._api, self.pull, self.access = api, pull, api.gitlab.access
        self.known_merge_base = pull.base

    def list_files(self) -> FileList:
        files = self._api.files
        # Asked afterwards, since the list is of whichever version is the newest.
        now = self._api.fetch()
        if now.head != self.pull.head or not (now.base and self.pull.base):
            raise ForgeError(f"GitLab's diff of {now} is not of {self.pull.head[:8]}", "Try again, or use a clone.")
        return FileList(files, now.changed_files, now.is_cut_short)

    def fetch_merge_base(self) -> str:
        return self.pull.base

    def fetch_file(self, commit: str, path: str) -> bytes | None:
        raw = f"{self._api.project_path}/repository/files/{quote(encode_path(path), safe='')}/raw"
        try:
            return self._api.gitlab.download(raw, "*/*", ref=commit)
        except NotFound:
            return None

    def list_paths(self, commit: str) -> set[str] | None:
        try:
            entries = list(islice(self._api.list_tree(commit, recursive="true"), _MAX_LISTED_PATHS))
        except ForgeError:
            return None
        paths = {text_at(entry, "path") for entry in entries if text_at(entry, "type") != "tree"}
        return paths if len(entries) < _MAX_LISTED_PATHS else None

    def list_folder(self, commit: str, folder: str) -> list[str]:
        try:
            entries = list(self._api.list_tree(commit, path=folder, recursive="true"))
        except NotFound:
            return []
        return [text_at(entry, "path") for entry in entries if text_at(entry, "type") != "tree"]


def read_user(record: object) -> User:
    """Only a user's full record says whether it is a bot, but an access token's account is also known by its name."""
    name = text_at(record, "username")
    is_bot = at(record, "bot") is True or bool(re.match(r"(project|group)_\d+_bot|service_account_", name))
    return User(name, count_at(record, "id"), is_bot)


def _read_diff(record: object) -> ListedFile:
    old_path, new_path = text_at(record, "old_path"), text_at(record, "new_path")
    if not (old_path and new_path):
        raise ForgeError("GitLab's list of changed files has an entry with no name", "Check GITLAB_URL.")
    status: Status = next((status for flag, status in _STATUSES.items() if at(record, flag)), "modified")
    kind = kind_of(text_at(record, "a_mode" if status == "deleted" else "b_mode").encode())
    paths = (None if status == "added" else old_path, None if status == "deleted" else new_path)
    # Before 18.4, nothing tells a collapsed diff from an empty one.
    is_whole = at(record, "collapsed") is False and at(record, "too_large") is False
    patch = "" if at(record, "collapsed") or at(record, "too_large") else text_at(record, "diff")
    is_only_moved = status == "renamed" and is_whole and not patch
    return ListedFile(FileChange(*paths, status, kind=kind), patch, is_only_moved=is_only_moved)
