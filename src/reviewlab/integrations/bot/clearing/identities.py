"""Tells whether two commits make the same change to a file."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from reviewlab.core.project import blob_id
from reviewlab.forges.errors import NotFound
from reviewlab.forges.records import PullRequest
from reviewlab.git.repository import GitError, Repository
from reviewlab.integrations.bot.forge import Forge

# A file at the merge base and at the commit: its mode and blob id, only the id if it was downloaded, or "" if absent.
Sides = tuple[str, str]


@dataclass(frozen=True)
class Identities:
    """Asks the checkout, which costs no request, and otherwise the forge."""

    forge: Forge
    repository: Repository | None

    def of_change(self, pull: PullRequest, commit: str, paths: Collection[str]) -> dict[str, Sides]:
        """It is empty for a mistyped id, or a commit that a force-push left behind and the forge has dropped."""
        try:
            start = self._find_local_base(pull, commit) or self.forge.find_merge_base(pull, commit)
        except NotFound:
            return {}
        old, new = (self._of_files(each, paths) for each in (start, commit))
        return {path: (old.get(path, ""), new.get(path, "")) for path in paths}

    def _find_local_base(self, pull: PullRequest, commit: str) -> str | None:
        if not self.repository or self.repository.is_shallow:
            return None
        return self.repository.line("merge-base", pull.target or pull.base, commit)

    def _of_files(self, commit: str, paths: Collection[str]) -> Mapping[str, str]:
        if self.repository:
            with suppress(GitError):
                entries = (entry.partition("\t") for entry in self.repository.paths("ls-tree", "-r", "-z", commit))
                return {path: " ".join(about.split()[::2]) for about, _, path in entries if path in paths}
        with suppress(NotFound):
            return self.forge.identify_files(commit, paths)
        files = {path: self.forge.fetch_file(commit, path) for path in paths}
        return {path: blob_id(data) for path, data in files.items() if data is not None}


def is_same(then: Sides, now: Sides) -> bool:
    """The old side counts too: the same file on a newer base would undo what the base has gained.

    A name that the forge spells otherwise, as one that is not UTF-8, is on neither side.
    """
    pairs = zip(then, now, strict=True)
    return any(then) and all(a == b or a.endswith(f" {b}") or b.endswith(f" {a}") for a, b in pairs)
