"""The review as Markdown for the comment, the check run and the job summary, each within its size limit.

Text from the pull request or a model gets in only through `prose`, `span` or `fenced`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from textwrap import dedent
from typing import NamedTuple

from reviewlab.core.finding import SEVERITIES, Finding
from reviewlab.core.hunks import Row
from reviewlab.core.text import count
from reviewlab.core.usage import Usage
from reviewlab.engine.reviewers.classifier.reviewer import RULE as CLASSIFIED
from reviewlab.engine.reviewers.model.reviewer import UNSEEN
from reviewlab.integrations.bot.clearing.wording import explain_accepting, explain_dismissing, list_cleared
from reviewlab.integrations.bot.history import FindingHistory, PastFinding, Status
from reviewlab.integrations.bot.job import BotRun
from reviewlab.reports.excerpt import Excerpts
from reviewlab.reports.markdown import escape_prose, format_block, format_span
from reviewlab.reports.summary import format_evidence, format_place, summarise

# Sizes are taken in bytes, which are never fewer than characters however a forge counts those.
_MAX_CHECK_SUMMARY = 65_535
_MAX_JOB_SUMMARY = 1_000_000
MAX_OUTPUT = 3000
_STATUSES: dict[Status, str] = {"new": "new", "open": "still open", "fixed": "fixed"}
_MAX_NOTES = 10
_OWN_LISTS = ("Failed", "Skipped", "Limited")  # given here at more length
_COVERAGE = {"failed": "Not reviewed", "skipped": "Skipped", "reviewed": "Limited"}
_MARKS = {"critical": "🔴", "major": "🟠", "minor": "🟡"}
_MAX_LINE = 200
_MAX_TEXT = 1200
_MAX_EVIDENCE = 4
_Link = Callable[[str, int, int], str]  # from a path and a range of lines to their URL


class _Limits(NamedTuple):
    """How many findings of a section are given in full and in brief, and how many items of any other list."""

    full: int
    brief: int
    items: int


def render_comment(job: BotRun, max_bytes: int) -> str:
    return _render_to_fit(job, max_bytes, _Limits(20, 400, 3000))


def render_check_summary(job: BotRun) -> str:
    return _render_to_fit(job, _MAX_CHECK_SUMMARY, _Limits(0, 400, 3000))


def render_job_summary(job: BotRun) -> str:
    return _render_to_fit(job, _MAX_JOB_SUMMARY, _Limits(200, 5000, 5000))


def render_failure(cause: str) -> str:
    return escape_html_comments(f"## reviewlab: the review failed\n\nNothing was reviewed.\n\n{format_block(cause)}\n")


def render_headline(job: BotRun) -> str:
    severities = Counter(finding.severity for finding in job.review.findings)
    split = ", ".join(f"{severities[severity]:,} {severity}" for severity in SEVERITIES if severities[severity])
    found = f"{count(severities.total(), 'finding')} ({split})" if severities else "No findings"
    if job.review_reasons:
        state = "Needs human review" if job.review.decision == "escalate" else "Not all code was read"
        state = (
            "Incomplete review" if job.review.has_reason("failure") else state if job.review.decision else "No decision"
        )
        return f"{state}, with {found.lower()}" if job.review.files else state
    return found if job.review.decision else "Nothing to review"


def _render_to_fit(job: BotRun, max_bytes: int, limits: _Limits) -> str:
    history, excerpts = job.history, Excerpts(job.review)
    while True:
        blocks = _render_blocks(job, history, excerpts, limits)
        markdown = job.forge.dialect.defuse(escape_html_comments("\n\n".join(blocks))) + "\n"
        if len(markdown.encode(errors="backslashreplace")) <= max_bytes or not any(limits):
            return markdown
        limits = _Limits(*(limit * 3 // 4 for limit in limits))


def _render_blocks(job: BotRun, history: FindingHistory, excerpts: Excerpts, limits: _Limits) -> Iterator[str]:
    yield f"## {escape_text(job.options.check_name)}: {render_headline(job)}"
    counts = {word: len(history.with_status(status)) for status, word in _STATUSES.items()}
    changes = ", ".join(f"**{number:,} {word}**" for word, number in counts.items() if number)
    since = f" Since {format_span(history.since[:8])}: {changes}." if history.since and changes else ""
    yield f"At commit {format_span(history.head[:8])}.{since}"
    yield from _render_alert(["[!WARNING]", "**Needs human review, because:**"], job.review_reasons, limits)
    yield from filter(None, [explain_accepting(job)])
    yield from _render_alert(["[!NOTE]"], [*job.warnings, *job.clearing_notes[:_MAX_NOTES]], limits)
    if cleared := [f"- {escape_text(line)}" for line in list_cleared(job)]:
        yield from (f"### Cleared ({len(cleared):,})", "\n".join(_truncate(cleared, limits.brief)))
    statuses = {entry.fingerprint: entry.status for entry in history.entries}
    for status, title in (("new", "New"), ("open", "Still open")):
        if findings := [finding for finding in job.review.findings if statuses[finding.fingerprint] == status]:
            yield f"### {title} ({len(findings):,})"
            yield from _render_findings(job, findings, excerpts, limits)
    yield from _render_earlier("Fixed", "✅", history.with_status("fixed"), limits)
    yield from _render_earlier("Not checked again", "❔", history.with_status("unchecked"), limits)
    if job.test_output.strip():
        output = format_block(job.test_output[-MAX_OUTPUT:].strip())
        yield f"<details><summary>The end of the tests' output</summary>\n\n{output}\n\n</details>"
    if facts := _truncate(list(_render_facts(job, limits)), limits.items):
        yield from ("---", "\n".join(facts))
    yield explain_dismissing(job)


def _render_alert(opening: Sequence[str], causes: Sequence[str], limits: _Limits) -> Iterator[str]:
    if causes:
        lines = [*opening, *_truncate([f"- {escape_text(cause)}" for cause in causes], limits.items)]
        yield "\n".join(f"> {line}" for line in lines)


def _render_findings(job: BotRun, findings: Sequence[Finding], excerpts: Excerpts, limits: _Limits) -> Iterator[str]:
    link = partial(job.forge.link_lines, job.pull.head)
    for finding in findings[: limits.full]:
        yield from render_in_full(finding, excerpts.rows(finding), link)
    if rest := findings[limits.full :]:
        yield from [f"#### {len(rest):,} more, in brief"] if limits.full else []
        yield "\n".join(_truncate([render_in_brief(finding, link) for finding in rest], limits.brief))


def _render_earlier(title: str, mark: str, entries: Sequence[PastFinding], limits: _Limits) -> Iterator[str]:
    if entries:
        yield f"### {title} ({len(entries):,})"
        lines = [
            " · ".join(filter(None, [f"- {mark} {format_span(entry.path)}", escape_text(entry.title)]))
            for entry in entries
        ]
        yield "\n".join(_truncate(lines, limits.brief))


def _render_facts(job: BotRun, limits: _Limits) -> Iterator[str]:
    spending = (*job.review.spending, *(spent for pool in job.model_pools for spent in pool.spending()))
    review = replace(job.review, spending=(), usage=sum((spent.usage for spent in spending), Usage()))
    lines = [f"- **{label}:** {escape_text(words)}" for label, words in summarise(review) if label not in _OWN_LISTS]
    yield from lines[:1]
    limit = f"the limit is {count(job.options.max_files or 0, 'file')}"
    groups = defaultdict(list, {("Not seen by a model", limit): job.unseen})
    for outcome in review.files:
        if reason := "; ".join(part for part in outcome.reason.split("; ") if not part.endswith(UNSEEN)):
            groups[_COVERAGE[outcome.coverage], reason].append(outcome.file.path)
    for (label, reason), paths in groups.items():
        if paths:
            named = ", ".join(_truncate(list(map(format_span, paths)), limits.items, lead=""))
            yield f"- **{label}** ({escape_text(reason)}): {named}"
    if job.tests:
        yield f"- **Tests:** {escape_text(job.tests)}"
    yield from lines[1:]


def _truncate(items: Sequence[str], most: int, lead: str = "- ") -> list[str]:
    return [*items[:most], *([f"{lead}and {len(items) - most:,} more"] if len(items) > most else [])]


def render_in_full(finding: Finding, rows: Sequence[Row], link: _Link) -> Iterator[str]:
    yield f"#### {_MARKS[finding.severity]} {escape_text(finding.title)}"
    cwe = f"CWE-{finding.cwe}" if finding.cwe else ""
    facts = [describe_kind(finding), _render_location(finding, link), format_span(finding.rule), cwe]
    yield " · ".join(filter(None, [*facts, f"fingerprint {format_span(finding.fingerprint)}"]))
    if rows:
        numbered = [(row, str(row.old if row.mark == "-" else row.new)) for row in rows]
        width = max(len(number) for _, number in numbered)
        lines = (f"{row.mark} {number:>{width}}  {row.text[:_MAX_LINE]}".rstrip() for row, number in numbered)
        yield format_block("\n".join(lines), "diff")
    yield from explain(finding)
    if finding.fix and 0 < len(finding.fix.replacement) <= _MAX_TEXT:
        yield format_block(dedent(finding.fix.replacement))


def render_in_brief(finding: Finding, link: _Link) -> str:
    facts = [describe_kind(finding), _render_location(finding, link), escape_text(finding.title)]
    return f"- {_MARKS[finding.severity]} {' · '.join(facts)} · {format_span(finding.fingerprint)}"


def explain(finding: Finding) -> Iterator[str]:
    # A classifier's few sentences are its suggestion, unless another model has given one.
    why, advice = (finding.body, finding.advice) if finding.rule != CLASSIFIED else ("", finding.advice or finding.body)
    if why:
        yield f"**Why:** {escape_text(why)}"
    if finding.evidence:
        shown = finding.evidence[:_MAX_EVIDENCE]
        yield "\n".join(f"- See: {escape_text(format_evidence(evidence))}" for evidence in shown)
    if proof := finding.proof:
        yield f"**{proof.result.replace('_', ' ').capitalize()}:** {format_span(proof.test[:_MAX_LINE])}"
    if advice:
        yield f"**Suggestion:** {escape_text(advice)}"


def describe_kind(finding: Finding) -> str:
    return f"{finding.severity.capitalize()} {finding.category.replace('_', ' ')}"


def escape_text(words: str) -> str:
    return escape_prose(words if len(words) <= _MAX_TEXT else f"{words[:_MAX_TEXT]}…")


def escape_html_comments(markdown: str) -> str:
    """Breaks up `<!--`, so that quoted code cannot forge one of the bot's markers."""
    return markdown.replace("<!--", "<\u200b!--")


def _render_location(finding: Finding, link: _Link) -> str:
    if finding.side == "old":
        return f"{format_span(format_place(finding))} (removed)"
    return f"[{format_span(format_place(finding))}]({link(finding.path, finding.start_line, finding.end_line)})"
