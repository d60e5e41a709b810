"""Findings as comments on their lines, with suggestions to commit."""

import re
from collections.abc import Iterator

from reviewlab.core.change import FileChange, Side
from reviewlab.core.finding import Finding
from reviewlab.core.review import Review
from reviewlab.core.text import printable
from reviewlab.integrations.bot.forge import Dialect, InlineComment
from reviewlab.integrations.bot.markdown import describe_kind, escape_html_comments, escape_text, explain
from reviewlab.reports.markdown import format_block

_MAX_SUGGESTION = 10_000
_MARKER = re.compile(r"<!-- reviewlab finding (\w+) -->")


def list_inline_comments(review: Review, dialect: Dialect) -> Iterator[InlineComment]:
    """A comment for each finding whose lines the diff shows."""
    files = {outcome.file.path: outcome.file for outcome in review.files}
    return filter(None, (_build_comment(finding, files[finding.path], dialect) for finding in review.findings))


def read_fingerprint(body: str) -> str:
    """The fingerprint in an inline comment's marker, or ""."""
    return marker[1] if (marker := _MARKER.match(body)) else ""


def _build_comment(finding: Finding, file: FileChange, dialect: Dialect) -> InlineComment | None:
    blocks = [f"**{describe_kind(finding)}:** {escape_text(finding.title)}", *explain(finding)]
    side, start, end = finding.side, finding.start_line, finding.end_line
    if (fix := finding.fix) and _is_in_one_hunk(file, "new", fix.start_line, fix.end_line):
        code, language = fix.replacement, dialect.name_suggestion(fix.end_line - fix.start_line)
        # An empty block deletes the lines, where one with a blank line would leave that.
        block = format_block(code, language) if code else f"```{language}\n```"
        # A suggestion gets committed as it stands, so one that would have to be altered is left out.
        is_intact = escape_html_comments(printable(code)) == code and dialect.defuse(block) == block
        if is_intact and len(code) <= _MAX_SUGGESTION:
            blocks.append(block)
            side, start, end = "new", fix.start_line, fix.end_line
    if not _is_in_one_hunk(file, side, start, end):
        end = start
    if not _is_in_one_hunk(file, side, start, end):
        return None
    text = dialect.defuse(escape_html_comments("\n\n".join(blocks)))
    body = f"<!-- reviewlab finding {finding.fingerprint} -->\n\n{text}"
    return InlineComment(finding.fingerprint, file, side, start, end, body)


def _is_in_one_hunk(file: FileChange, side: Side, start: int, end: int) -> bool:
    for hunk in file.hunks:
        first, lines = (hunk.new_start, hunk.new_lines()) if side == "new" else (hunk.old_start, hunk.old_lines())
        if first <= start <= end < first + len(lines):
            return True
    return False
