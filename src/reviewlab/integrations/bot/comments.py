"""The bot's comments: one summary and, on request, inline comments. A hidden marker keeps each from being repeated."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from reviewlab.core.change import FileChange, Side
from reviewlab.core.finding import Finding, fingerprint
from reviewlab.core.review import Review
from reviewlab.core.text import count, printable
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.errors import BadToken, Forbidden, NotFound, Rejected
from reviewlab.forges.github.pulls import PullRequest
from reviewlab.integrations.bot.markdown import describe_kind, escape_html_comments, escape_text, explain
from reviewlab.integrations.bot.options import CHECK_NAME
from reviewlab.reports.markdown import format_block
from reviewlab.runtime.loose_json import count_at, text_at

_ACTIONS = "github-actions[bot]"
MAX_PER_RUN = 30
_MAX_SUGGESTION = 10_000
_MAX_SPLITS = 10  # enough to find two bad anchors among a full review's
_BAD_ANCHOR = re.compile(r"(?i)\b(line|path|position|diff|hunk)\b")
_MARKER = re.compile(r"<!-- reviewlab finding (\w+) -->")
_PendingComment = tuple[str, dict[str, Any]]  # the finding's fingerprint, and the comment


class Author:
    """The account that the bot posts as. Anyone can type the bot's marker, so a comment's author is checked too."""

    def __init__(self, github: GitHub, login: str | None) -> None:
        self._github, self._given = github, login

    @cached_property
    def login(self) -> str:
        """The account's login. Only a personal token can be asked for it; an app other than Actions must be named."""
        try:
            return self._given or text_at(self._github.get("/user"), "login") or _ACTIONS
        except (BadToken, Forbidden, NotFound):
            return _ACTIONS

    def wrote(self, record: object) -> bool:
        return text_at(record, "user", "login").lower() == self.login.lower()

    def is_another_app(self, posted: object) -> bool:
        """Whether what was just posted came out under a name that the next run would not know."""
        login = text_at(posted, "user", "login")
        return login.endswith("[bot]") and login.lower() != (self._given or _ACTIONS).lower()


class SummaryComment:
    """The bot's summary comment, looked up on construction.

    Each check name has its own, so two workflows can share a PR.
    """

    def __init__(self, github: GitHub, pull: PullRequest, author: Author, name: str) -> None:
        self._github, self._author = github, author
        self._issues = f"/repos/{pull.repository}/issues"
        self._comments = f"{self._issues}/{pull.number}/comments"
        self.marker = "<!-- reviewlab -->" if name == CHECK_NAME else f"<!-- reviewlab {fingerprint(name)} -->"
        self._record = self._find()

    @property
    def body(self) -> str:
        return text_at(self._record, "body")

    def write(self, body: str) -> Any:
        """Creates or edits the comment, and returns GitHub's record of it."""
        if (id_ := count_at(self._record, "id")) is not None:
            if body == self.body:
                return self._record
            path = f"{self._issues}/comments/{id_}"
            with suppress(NotFound):  # someone has just deleted it
                return self._github.write("PATCH", path, {"body": body}, find_result=lambda: None)
        return self._github.write("POST", self._comments, {"body": body}, find_result=self._find)

    def _find(self) -> Any:
        # Only at the very start: other workflows share the author, and may quote anything.
        comments = self._github.paginate(self._comments)
        marked = (comment for comment in comments if text_at(comment, "body").startswith(self.marker))
        return next(filter(self._author.wrote, marked), None)


class InlineComments:
    """Posts findings on their lines, as one review."""

    def __init__(self, github: GitHub, pull: PullRequest, author: Author, review: Review) -> None:
        self._github, self._pull, self._author, self._review = github, pull, author, review
        self.posted: set[str] = set()
        self.refused = self._splits = 0

    def post(self, skipping: Collection[str]) -> None:
        files = {outcome.file.path: outcome.file for outcome in self._review.files}
        wanted = [finding for finding in self._review.findings if finding.fingerprint not in skipping]
        pending = [
            (finding.fingerprint, draft)
            for finding in wanted
            if (draft := _build_comment(finding, files[finding.path]))
        ]
        if pending:
            self.posted |= self._list_posted()
        if fresh := [draft for draft in pending if draft[0] not in self.posted]:
            self._submit(fresh[:MAX_PER_RUN])

    def _submit(self, pending: Sequence[_PendingComment]) -> None:
        """Posts a review.

        One bad anchor fails all of it and GitHub does not say which, so that is found by bisection.
        """
        review = {
            "commit_id": self._pull.head,
            "event": "COMMENT",
            "body": f"reviewlab left {count(len(pending), 'comment')} on these lines.",
            "comments": [comment for _, comment in pending],
        }
        try:
            path = f"{self._pull.api_path}/reviews"
            self._github.write("POST", path, review, find_result=lambda: pending[0][0] in self._list_posted() or None)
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
            self.posted.update(fingerprint for fingerprint, _ in pending)

    def _list_posted(self) -> set[str]:
        comments = self._github.paginate(f"{self._pull.api_path}/comments")
        return {
            marker[1]
            for comment in comments
            if (marker := _MARKER.match(text_at(comment, "body"))) and self._author.wrote(comment)
        }


def _build_comment(finding: Finding, file: FileChange) -> dict[str, Any] | None:
    """A finding's inline comment, or None if the diff does not show its lines."""
    blocks = [f"**{describe_kind(finding)}:** {escape_text(finding.title)}", *explain(finding)]
    fix = finding.fix
    code = fix.replacement if fix else ""
    # A suggestion gets committed as it stands, so one that would have to be altered is left out.
    is_postable = len(code) <= _MAX_SUGGESTION and escape_html_comments(printable(code)) == code
    if fix and is_postable and (anchor := _find_anchor(file, "new", fix.start_line, fix.end_line)):
        # An empty block deletes the lines, where one with a blank line would leave that.
        blocks.append(format_block(code, "suggestion") if code else "```suggestion\n```")
    else:
        start, end = finding.start_line, finding.end_line
        anchor = _find_anchor(file, finding.side, start, end) or _find_anchor(file, finding.side, start, start)
    if not anchor:
        return None
    body = f"<!-- reviewlab finding {finding.fingerprint} -->\n\n" + escape_html_comments("\n\n".join(blocks))
    return {"path": finding.path, "body": body, **anchor}


def _find_anchor(file: FileChange, side: Side, start: int, end: int) -> dict[str, Any] | None:
    """GitHub's fields for a range of lines, or None unless both ends lie in one hunk."""
    for hunk in file.hunks:
        first, lines = (hunk.new_start, hunk.new_lines()) if side == "new" else (hunk.old_start, hunk.old_lines())
        if first <= start <= end < first + len(lines):
            name = "RIGHT" if side == "new" else "LEFT"
            return {"line": end, "side": name} | ({"start_line": start, "start_side": name} if start < end else {})
    return None
