"""The commits that lead up to a base."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from time import gmtime, strftime

from reviewlab.core.file_change import FileChange
from reviewlab.core.project import Commit
from reviewlab.core.text import decode_line
from reviewlab.git.files import PATCH_FLAGS, read_patch
from reviewlab.git.repository import GitError, Repository, quote_pathspec

_MAX_PATHS = 500  # past this, naming them costs more than it saves


class GitHistory:
    """A `History` that asks git."""

    def __init__(self, repository: Repository, base: str) -> None:
        self._repository = repository
        self._base = base

    def recent(self, limit: int) -> list[Commit]:
        listing = self._repository.run(
            "rev-list", "--no-merges", f"-n{limit}", "--format=%H%x00%s%x00%as", self._base, "--"
        )
        return [Commit(*line.split("\0")) for line in decode_line(listing).split("\n") if line.count("\0") == 2]

    def edits(self, commits: Sequence[Commit], paths: Collection[str]) -> Iterator[tuple[Commit, FileChange]]:
        if not commits or not paths:
            return
        by_id = {commit.id: commit for commit in commits}
        ids = "".join(f"{commit}\n" for commit in by_id).encode()
        named = map(quote_pathspec, paths if len(paths) <= _MAX_PATHS else ())
        arguments = ("diff-tree", "--stdin", "-r", *PATCH_FLAGS, "-U0", "--no-renames", "--diff-filter=M", "--", *named)
        output = self._repository.attempt(*arguments, stdin=ids, is_limited=True).stdout
        _, *parts = re.split(rb"(?m)^([0-9a-f]{40,64})\n", output)
        for commit, patch in zip(parts[::2], parts[1::2], strict=True):
            yield from ((by_id[commit.decode()], file) for file in read_patch(patch).values() if file.path in paths)

    def blame(self, path: str, lines: Iterable[int]) -> dict[int, Commit]:
        ranges = [f"-L{line},{line}" for line in sorted(set(lines))]
        options = ("--line-porcelain", "-w", "--no-textconv", "--ignore-revs-file=", *ranges, self._base)
        try:
            output = decode_line(self._repository.attempt("blame", *options, "--", path, is_limited=True).stdout)
        except GitError:  # out of time: the lines' origin is unknown, as when git cannot trace them
            return {}
        found = re.finditer(r"(?ms)^([0-9a-f]{40,64}) \d+ (\d+).*?^author-time (\d+)$.*?^summary (.*?)$", output)
        return {
            int(entry[2]): Commit(entry[1], entry[4], strftime("%Y-%m-%d", gmtime(int(entry[3])))) for entry in found
        }
