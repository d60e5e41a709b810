"""The report as Markdown, in which text from code, users and models stays text."""

import re
from collections.abc import Iterator

from reviewlab.core.finding import Finding
from reviewlab.core.hunks import Row
from reviewlab.core.review import Review
from reviewlab.core.text import one_line, printable
from reviewlab.reports.dismissing import format_dismiss_command
from reviewlab.reports.excerpt import Excerpts
from reviewlab.reports.registry import Screen
from reviewlab.reports.summary import describe_support, format_evidence, format_place, summarise

_MAX_LINE = 200
# An underscore within a word means nothing, and names stay searchable if it is left alone.
_MARKUP = re.compile(r"[<>&\\`*\[\]|~#!$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def render(review: Review, screen: Screen) -> str:
    excerpts = Excerpts(review)
    decision = review.decision or ("no decision" if review.has_reason("unread") else "nothing to review")
    blocks = [f"## reviewlab: {decision}", "\n".join(f"- {escape_prose(reason)}" for reason in review.reasons)]
    for finding in review.findings:
        blocks += _render_finding(finding, excerpts.rows(finding), describe_support(finding, review))
    facts = [("Change", review.origin)] if review.origin else []
    blocks += ["---", "\n".join(f"- **{label}:** {escape_prose(text)}" for label, text in [*facts, *summarise(review)])]
    return "\n\n".join(blocks) + "\n"


def _render_finding(finding: Finding, rows: list[Row], support: str) -> Iterator[str]:
    yield f"### {finding.severity.capitalize()}: {escape_prose(finding.title)}"
    place = format_span(format_place(finding)) + (" (before the change)" if finding.side == "old" else "")
    about = [place, format_span(finding.rule)]
    yield " · ".join(filter(None, [*about, f"CWE-{finding.cwe}" if finding.cwe else "", escape_prose(support)]))
    if rows:
        yield format_block("\n".join(f"{row.mark} {row.text[:_MAX_LINE]}" for row in rows), "diff")
    yield f"**Why:** {escape_prose(finding.body)}"
    if finding.evidence:
        yield "\n".join(f"- See: {escape_prose(format_evidence(evidence))}" for evidence in finding.evidence)
    if proof := finding.proof:
        yield f"**{proof.result.replace('_', ' ').capitalize()}:** {format_span(proof.test)}"
        yield from (format_block(text) for text in (proof.source, proof.output) if text)
    if finding.advice:
        yield f"**What to do:** {escape_prose(finding.advice)}"
    if finding.fix:
        yield "**Fix:** `reviewlab fix` offers this."
        yield format_block(finding.fix.replacement)
    yield f"False positive? `{format_dismiss_command(finding)}`"


def escape_prose(text: str) -> str:
    """Escapes text as one line of Markdown, in which only code spans keep their meaning."""
    parts = re.split(r"`([^`]+)`", printable(text).replace("\n", " "))
    return "".join(format_span(part) if at % 2 else _escape(part) for at, part in enumerate(parts))


def _escape(text: str) -> str:
    text = _MARKUP.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), text)
    # A zero-width space keeps forges from making mentions and links of these.
    return re.sub(r"(@|#(?=\d)|:(?=//)|www(?=\.))", r"\1&#8203;", text)


def format_span(text: str) -> str:
    text = one_line(text)
    ticks = "`" * (_count_backticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def format_block(text: str, language: str = "") -> str:
    fence = "`" * max(_count_backticks(text) + 1, 3)
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def _count_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
