"""The files of a pull request's repository, at one request each."""

from collections.abc import Collection, Mapping
from functools import cache, cached_property

from reviewlab.core.text import MAX_FILE_BYTES, decode, is_binary
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.errors import GitHubError
from reviewlab.forges.github.pulls import PullRequest, contents, merge_base, paths_at
from reviewlab.git.trees import is_plain
from reviewlab.settings.files import POLICY_FILES

MAX_DOWNLOADS = 300  # a workflow's token has 1,000 requests an hour for the whole repository
_MAX_GUESSES = 50  # at paths, in a repository that is too large to list


class Remote:
    """Changed files are asked for until `MAX_DOWNLOADS` or the first failure. `obstacle` then says which."""

    def __init__(self, github: GitHub, pull: PullRequest) -> None:
        self.github, self.pull = github, pull
        self.obstacle = ""
        self._downloads = 0
        self._policy = cache(self._fetch)  # read first for the exclusions, and again with the rest

    def new_contents(self, path: str) -> bytes | None:
        return self._download(path, is_new=True)

    def old_contents(self, path: str) -> bytes | None:
        return self._download(path, is_new=False)

    def _download(self, path: str, *, is_new: bool) -> bytes | None:
        return self._policy(path, is_new) if path in POLICY_FILES else self._fetch(path, is_new)

    def _fetch(self, path: str, is_new: bool) -> bytes | None:
        if self._downloads >= MAX_DOWNLOADS:
            self.obstacle = f"no more than {MAX_DOWNLOADS} files are downloaded"
        if self.obstacle or not is_plain(path):
            return None
        self._downloads += 1
        try:
            return contents(self.github, self.pull.repository, self.pull.head if is_new else self._start, path)
        except GitHubError as error:
            self.obstacle = error.cause
            return None

    @cached_property
    def _start(self) -> str:
        return merge_base(self.github, self.pull) or self.pull.base


class RemoteTree:
    """The base, for its policy, dismissals and instructions. It is too costly to list for a search, and has none."""

    def __init__(self, remote: Remote) -> None:
        self._github, self._pull = remote.github, remote.pull
        self._texts: dict[str, str | None] = {}
        self._guesses = 0

    def read(self, path: str) -> str | None:
        if path not in self._texts:
            may_exist = self._pull.base and is_plain(path) and self._may_have(path)
            data = contents(self._github, self._pull.repository, self._pull.base, path) if may_exist else None
            is_text = data is not None and len(data) <= MAX_FILE_BYTES and not is_binary(data)
            self._texts[path] = decode(data or b"") if is_text else None
        return self._texts[path]

    def blob_ids(self) -> Mapping[str, str]:
        return {}

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        return []

    def _may_have(self, path: str) -> bool:
        if self._paths is not None:
            return path in self._paths
        # Each finding asks for its dismissal. Past the limit it stands, which is the safe way to be wrong.
        self._guesses += 1
        return self._guesses <= _MAX_GUESSES or path in POLICY_FILES

    @cached_property
    def _paths(self) -> set[str] | None:
        return paths_at(self._github, self._pull.repository, self._pull.base)
