"""The bot's inline comments on GitLab: a thread for each finding, which is resolved when that is fixed."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

from reviewlab.core.diff.parser import parse_patch
from reviewlab.core.hunks import Hunk
from reviewlab.forges.errors import Rejected
from reviewlab.forges.gitlab.merge_requests import MergeRequestApi
from reviewlab.integrations.bot.forge import InlineComment
from reviewlab.integrations.bot.inline import read_fingerprint
from reviewlab.runtime.loose_json import at, text_at


class Discussions:
    """`is_own` tells the bot's account from others, since anyone can type its marker."""

    def __init__(self, api: MergeRequestApi, head: str, is_own: Callable[[object], bool]) -> None:
        self._api, self._head, self._is_own = api, head, is_own
        self._path = f"{api.path}/discussions"
        self.posted: set[str] = set()
        self.refused = 0

    def post(self, comments: Sequence[InlineComment], limit: int) -> None:
        fresh = {}
        for comment in comments:
            if not (thread := self._threads.get(comment.fingerprint)):
                fresh[comment.fingerprint] = comment
                continue
            # The fault is back. What a person resolved stays so.
            if at(thread, "notes", 0, "resolved") and self._is_own(at(thread, "notes", 0, "resolved_by")):
                self._mark(thread, resolved=False)
            self.posted.add(comment.fingerprint)
        for comment in list(fresh.values())[:limit]:
            # Where lines repeat, two diffs can differ on which were added. GitLab goes by its own.
            if self._start(comment, comment.file.hunks) or self._start(comment, self._fetch_hunks(comment.file.path)):
                self.posted.add(comment.fingerprint)
            else:
                self.refused += 1

    def resolve(self, fingerprints: Collection[str]) -> None:
        for fingerprint in sorted(fingerprints):
            if (thread := self._threads.get(fingerprint)) and not at(thread, "notes", 0, "resolved"):
                self._mark(thread, resolved=True)

    def _start(self, comment: InlineComment, hunks: Iterable[Hunk]) -> bool:
        """Starts a thread, and returns whether GitLab took its position."""
        if not (lines := _number_line(comment, hunks)):
            return False
        version, file = self._api.find_version(self._head), comment.file
        position = {
            "position_type": "text",
            "base_sha": version.base,
            "start_sha": version.start,
            "head_sha": version.head,
            "old_path": file.path if file.status == "copied" else file.old_path or file.path,
            "new_path": file.path,
            **lines,
        }
        record = {"body": comment.body, "position": position}
        try:
            self._api.gitlab.write(
                "POST", self._path, record, find_result=lambda: self._list().get(comment.fingerprint)
            )
        except Rejected:
            return False
        return True

    def _mark(self, thread: object, *, resolved: bool) -> None:
        path = f"{self._path}/{text_at(thread, 'id')}"
        self._api.gitlab.write("PUT", path, {"resolved": resolved}, find_result=lambda: None)

    def _fetch_hunks(self, path: str) -> tuple[Hunk, ...]:
        patches = (listed.patch for listed in self._api.files if listed.file.path == path)
        return parse_patch(next((patch for patch in patches if patch.startswith("@@ ")), ""))

    @cached_property
    def _threads(self) -> dict[str, Any]:
        return self._list()

    def _list(self) -> dict[str, Any]:
        """The bot's threads, by fingerprint."""
        threads = self._api.gitlab.paginate(self._path)
        marked = ((read_fingerprint(text_at(thread, "notes", 0, "body")), thread) for thread in threads)
        return {key: thread for key, thread in marked if key and self._is_own(at(thread, "notes", 0, "author"))}


def _number_line(comment: InlineComment, hunks: Iterable[Hunk]) -> dict[str, int]:
    """The comment's last line, by its number on each side that has it."""
    for row in (row for hunk in hunks for row in hunk.rows()):
        numbers = ({} if row.mark == "+" else {"old_line": row.old}) | (
            {} if row.mark == "-" else {"new_line": row.new}
        )
        if numbers.get(f"{comment.side}_line") == comment.end_line:
            return numbers
    return {}
