"""The bot's comments on GitHub: those in the conversation, and those on lines."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from reviewlab.core.text import count
from reviewlab.forges.errors import BadToken, Forbidden, ForgeError, NotFound, Rejected
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.pulls import make_pull_path, read_user
from reviewlab.forges.records import Comment, PullRequest, read_time
from reviewlab.integrations.bot.clearing.commands import parse_commands
from reviewlab.integrations.bot.forge import InlineComment
from reviewlab.integrations.bot.inline import read_fingerprint
from reviewlab.runtime.loose_json import at, count_at, text_at

_ACTIONS = "github-actions[bot]"
_LAST_EDITS = "query($ids: [ID!]!) { nodes(ids: $ids) { ... on IssueComment { id lastEditedAt } } }"
_MAX_NODES = 100
_MAX_SPLITS = 10  # enough to find two bad anchors among a full review's
_BAD_ANCHOR = re.compile(r"(?i)\b(line|path|position|diff|hunk)\b")


class Author:
    """The account that the bot posts as. Anyone can type the bot's marker, so a comment's author is checked too."""

    def __init__(self, github: GitHub, login: str | None) -> None:
        self._github, self._given = github, login

    @cached_property
    def login(self) -> str:
        """The account's login. Only a personal token can be asked for it; an app other than Actions must be named."""
        try:
            return self._given or text_at(self._github.get("/user"), "login") or _ACTIONS
        except (BadToken, Forbidden, ForgeError, NotFound):
            return _ACTIONS

    def wrote(self, record: object) -> bool:
        """Whether the bot wrote a comment. Only one with a marker is worth the request for the login."""
        is_marked = text_at(record, "body").startswith("<!-- reviewlab ")
        return is_marked and text_at(record, "user", "login").lower() == self.login.lower()

    def is_another_app(self, posted: object) -> bool:
        """Whether what was just posted came out under a name that the next run would not know."""
        login = text_at(posted, "user", "login")
        return login.endswith("[bot]") and login.lower() != (self._given or _ACTIONS).lower()


class Conversation:
    """The comments on a pull request as a whole."""

    def __init__(self, github: GitHub, pull: PullRequest, author: Author) -> None:
        self._github, self._author = github, author
        self._issues = f"/repos/{pull.repository}/issues"
        self._comments = f"{self._issues}/{pull.number}/comments"

    def read(self) -> Iterator[Comment]:
        records = list(self._github.paginate(self._comments))
        unedited = self._list_unedited(records)
        for record in records:
            times = "created_at", "created_at" if text_at(record, "node_id") in unedited else "updated_at"
            created, updated = (read_time(record, name) for name in times)
            user, body = read_user(at(record, "user")), text_at(record, "body")
            yield Comment(count_at(record, "id") or 0, user, body, created, updated, self._author.wrote(record))

    def _list_unedited(self, records: Sequence[object]) -> set[str]:
        """The commands that only look edited. A new comment's `updated_at` can be a second after its `created_at`."""
        changed = (each for each in records if text_at(each, "updated_at") != text_at(each, "created_at"))
        if ids := [text_at(each, "node_id") for each in changed if parse_commands(text_at(each, "body"))]:
            with suppress(ForgeError):  # they then count as edited
                nodes = at(self._github.query(_LAST_EDITS, ids=ids[-_MAX_NODES:]), "data", "nodes") or ()
                return {text_at(node, "id") for node in nodes if text_at(node, "id") and not node["lastEditedAt"]}
        return set()

    def write(self, marker: str, body: str, earlier: Comment | None) -> Any:
        """Creates or edits a comment, and returns GitHub's record of it."""
        if earlier:
            path = f"{self._issues}/comments/{earlier.id}"
            with suppress(NotFound):  # someone has just deleted it
                return self._github.write("PATCH", path, {"body": body}, find_result=lambda: None)
        return self._github.write("POST", self._comments, {"body": body}, find_result=lambda: self._find(marker))

    def _find(self, marker: str) -> Any:
        marked = (each for each in self._github.paginate(self._comments) if text_at(each, "body").startswith(marker))
        return next(filter(self._author.wrote, marked), None)


class ReviewThreads:
    """Posts findings on their lines, as one review."""

    def __init__(self, github: GitHub, pull: PullRequest, author: Author) -> None:
        self._github, self._pull, self._author = github, pull, author
        self.posted: set[str] = set()
        self.refused = self._splits = 0

    def post(self, comments: Sequence[InlineComment], limit: int) -> None:
        if comments:
            self.posted |= self._list_posted()
        if fresh := [comment for comment in comments if comment.fingerprint not in self.posted]:
            self._submit(fresh[:limit])

    def resolve(self, fingerprints: Collection[str]) -> None:
        """The REST API cannot resolve a thread. GitHub marks one as outdated when its lines change."""

    def _submit(self, pending: Sequence[InlineComment]) -> None:
        """Posts a review.

        One bad anchor fails all of it and GitHub does not say which, so that is found by bisection.
        """
        review = {
            "commit_id": self._pull.head,
            "event": "COMMENT",
            "body": f"reviewlab left {count(len(pending), 'comment')} on these lines.",
            "comments": list(map(_describe_comment, pending)),
        }
        try:
            path, first = f"{make_pull_path(self._pull)}/reviews", pending[0].fingerprint
            self._github.write("POST", path, review, find_result=lambda: first in self._list_posted() or None)
        except Rejected as error:
            if not any(map(_BAD_ANCHOR.search, error.details)):
                raise
            if len(pending) == 1 or self._splits == _MAX_SPLITS:
                self.refused += len(pending)
                return
            self._splits += 1
            self._submit(pending[: len(pending) // 2])
            self._submit(pending[len(pending) // 2 :])
        else:
            self.posted.update(comment.fingerprint for comment in pending)

    def _list_posted(self) -> set[str]:
        comments = self._github.paginate(f"{make_pull_path(self._pull)}/comments")
        return {read_fingerprint(text_at(comment, "body")) for comment in comments if self._author.wrote(comment)}


def _describe_comment(comment: InlineComment) -> dict[str, Any]:
    side = "RIGHT" if comment.side == "new" else "LEFT"
    start = {"start_line": comment.start_line, "start_side": side} if comment.start_line < comment.end_line else {}
    return {"path": comment.file.path, "body": comment.body, "line": comment.end_line, "side": side, **start}
