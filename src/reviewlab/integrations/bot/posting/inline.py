"""Comments on the lines themselves. Each carries its finding's fingerprint, and so is posted once."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from reviewlab.core.change import FileChange, Side
from reviewlab.core.finding import Finding
from reviewlab.core.review import Review
from reviewlab.core.text import count, printable
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.errors import Rejected
from reviewlab.forges.github.pulls import PullRequest
from reviewlab.forges.github.records import text_in
from reviewlab.integrations.bot.posting.authorship import Author
from reviewlab.integrations.bot.wording import explanation, kind, text, without_comments
from reviewlab.reports.markdown import fenced

MAX_PER_RUN = 30

_MAX_SUGGESTION = 10_000
_MAX_SPLITS = 10  # enough to find two bad anchors among a full review's
_BAD_ANCHOR = re.compile(r"(?i)\b(line|path|position|diff|hunk)\b")
_MARKER = re.compile(r"<!-- reviewlab finding (\w+) -->")

_Draft = tuple[str, dict[str, Any]]  # the finding's fingerprint, and the comment


class InlineComments:
    def __init__(self, github: GitHub, pull: PullRequest, author: Author, review: Review) -> None:
        self._github, self._pull, self._author, self._review = github, pull, author, review
        self.posted: set[str] = set()
        self.refused = self._splits = 0

    def post(self, skipping: Collection[str]) -> None:
        files = {outcome.file.path: outcome.file for outcome in self._review.files}
        wanted = [finding for finding in self._review.findings if finding.fingerprint not in skipping]
        drafts = [(each.fingerprint, draft) for each in wanted if (draft := _draft(each, files[each.path]))]
        if drafts:
            self.posted |= self._already_there()
        if fresh := [draft for draft in drafts if draft[0] not in self.posted]:
            self._submit(fresh[:MAX_PER_RUN])

    def _submit(self, drafts: Sequence[_Draft]) -> None:
        """One bad anchor sinks a whole review, and GitHub does not say which. So it is looked for by halves."""
        review = {
            "commit_id": self._pull.head,
            "event": "COMMENT",
            "body": f"reviewlab left {count(len(drafts), 'comment')} on these lines.",
            "comments": [comment for _, comment in drafts],
        }
        try:
            path = f"{self._pull.api_path}/reviews"
            self._github.write("POST", path, review, landed=lambda: drafts[0][0] in self._already_there() or None)
        except Rejected as error:
            if not any(map(_BAD_ANCHOR.search, error.details)):
                raise
            if len(drafts) == 1 or self._splits == _MAX_SPLITS:
                self.refused += len(drafts)
                return
            self._splits += 1
            self._submit(drafts[: len(drafts) // 2])
            self._submit(drafts[len(drafts) // 2 :])
        else:
            self.posted.update(fingerprint for fingerprint, _ in drafts)

    def _already_there(self) -> set[str]:
        comments = self._github.each(f"{self._pull.api_path}/comments")
        return {x[1] for each in comments if (x := _MARKER.match(text_in(each, "body"))) and self._author.wrote(each)}


def _draft(finding: Finding, file: FileChange) -> dict[str, Any] | None:
    """None for a finding on lines that the diff does not show."""
    blocks = [f"**{kind(finding)}:** {text(finding.title)}", *explanation(finding)]
    fix = finding.fix
    anchor = fix and _is_postable(fix.replacement) and _anchor(file, "new", fix.start_line, fix.end_line)
    if fix and anchor:
        # An empty block deletes the lines, where one with a blank line would leave that.
        blocks.append(fenced(fix.replacement, "suggestion") if fix.replacement else "```suggestion\n```")
    else:
        start, end = finding.start_line, finding.end_line
        anchor = _anchor(file, finding.side, start, end) or _anchor(file, finding.side, start, start)
    if not anchor:
        return None
    body = f"<!-- reviewlab finding {finding.fingerprint} -->\n\n" + without_comments("\n\n".join(blocks))
    return {"path": finding.path, "body": body, **anchor}


def _is_postable(code: str) -> bool:
    """A suggestion gets committed as it stands, so one that would have to be altered is left out."""
    return len(code) <= _MAX_SUGGESTION and without_comments(printable(code)) == code


def _anchor(file: FileChange, side: Side, start: int, end: int) -> dict[str, Any] | None:
    """Both ends must lie in one hunk."""
    for hunk in file.hunks:
        first, lines = (hunk.new_start, hunk.new_lines()) if side == "new" else (hunk.old_start, hunk.old_lines())
        if first <= start <= end < first + len(lines):
            name = "RIGHT" if side == "new" else "LEFT"
            return {"line": end, "side": name} | ({"start_line": start, "start_side": name} if start < end else {})
    return None
