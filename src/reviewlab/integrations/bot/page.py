"""The review as Markdown, for the comment, the check run and the job's summary, each within its limit."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from reviewlab.core.finding import SEVERITIES, Finding
from reviewlab.core.text import count
from reviewlab.core.usage import Usage
from reviewlab.engine.reviewers.model.reviewer import UNSEEN
from reviewlab.integrations.bot.history import FindingHistory, PastFinding, Status
from reviewlab.integrations.bot.job import BotRun
from reviewlab.integrations.bot.wording import in_brief, in_full, text, without_comments
from reviewlab.reports.excerpt import Excerpts
from reviewlab.reports.markdown import fenced, span
from reviewlab.reports.summary import closing_lines

# Sizes are taken in bytes, which are never fewer than characters however GitHub counts those.
MAX_COMMENT = 65_536
_MAX_CHECK_SUMMARY = 65_535
_MAX_JOB_SUMMARY = 1_000_000
_MAX_OUTPUT = 3000
_STATUSES: dict[Status, str] = {"new": "new", "open": "still open", "fixed": "fixed"}
_FOOTER = (
    "<sub>reviewlab only proposes, and changes no code. If a finding is wrong, put a comment on its line, or where "
    "the code was removed, that says <code>reviewlab: ignore[RULE]</code> and why.</sub>"
)
_OWN_LISTS = ("Failed", "Skipped", "Limited")  # given here at more length
_COVERAGE = {"failed": "Not reviewed", "skipped": "Skipped", "reviewed": "Limited"}


class _Amounts(NamedTuple):
    """How many findings of a section are given in full and in brief, and how many items of any other list."""

    full: int
    brief: int
    items: int


def comment(job: BotRun, room: int) -> str:
    return _fitted(job, room, _Amounts(20, 400, 3000))


def check_summary(job: BotRun) -> str:
    return _fitted(job, _MAX_CHECK_SUMMARY, _Amounts(0, 400, 3000))


def job_summary(job: BotRun) -> str:
    return _fitted(job, _MAX_JOB_SUMMARY, _Amounts(200, 5000, 5000))


def failure(cause: str) -> str:
    return without_comments(f"## reviewlab: the review failed\n\nNothing was reviewed.\n\n{fenced(cause)}\n")


def headline(job: BotRun) -> str:
    severities = Counter(finding.severity for finding in job.review.findings)
    split = ", ".join(f"{severities[each]:,} {each}" for each in SEVERITIES if severities[each])
    found = f"{count(severities.total(), 'finding')} ({split})" if severities else "No findings"
    if job.gaps:
        state = "Needs a person" if job.decision == "escalate" else "Not all code was read"
        state = "Incomplete review" if job.review.has_reason("failure") else state if job.decision else "No decision"
        return f"{state}, with {found.lower()}" if job.review.files else state
    return found if job.decision else "Nothing to review"


def _fitted(job: BotRun, room: int, amounts: _Amounts) -> str:
    history, excerpts = job.history, Excerpts(job.review)
    while True:
        markdown = without_comments("\n\n".join(_blocks(job, history, excerpts, amounts))) + "\n"
        if len(markdown.encode(errors="backslashreplace")) <= room or not any(amounts):
            return markdown
        amounts = _Amounts(*(amount * 3 // 4 for amount in amounts))


def _blocks(job: BotRun, history: FindingHistory, excerpts: Excerpts, amounts: _Amounts) -> Iterator[str]:
    yield f"## {text(job.options.check_name)}: {headline(job)}"
    yield _standing(history)
    yield from _alert(["[!WARNING]", "**A person must look, because:**"], job.gaps, amounts)
    yield from _alert(["[!NOTE]"], job.mishaps, amounts)
    statuses = {entry.fingerprint: entry.status for entry in history.entries}
    for status, title in (("new", "New"), ("open", "Still open")):
        if findings := [each for each in job.review.findings if statuses[each.fingerprint] == status]:
            yield f"### {title} ({len(findings):,})"
            yield from _findings(job, findings, excerpts, amounts)
    yield from _earlier("Fixed", "✅", history.with_status("fixed"), amounts)
    yield from _earlier("Not checked again", "❔", history.with_status("unchecked"), amounts)
    if job.test_output.strip():
        yield _folded("The end of the tests' output", fenced(job.test_output[-_MAX_OUTPUT:].strip()))
    if facts := _some(list(_facts(job, amounts)), amounts.items):
        yield from ("---", "\n".join(facts))
    yield _FOOTER


def _alert(opening: Sequence[str], causes: Sequence[str], amounts: _Amounts) -> Iterator[str]:
    if causes:
        lines = [*opening, *_some([f"- {text(cause)}" for cause in causes], amounts.items)]
        yield "\n".join(f"> {line}" for line in lines)


def _standing(history: FindingHistory) -> str:
    if not history.since:
        return f"At commit {span(history.head[:8])}."
    counts = {word: len(history.with_status(status)) for status, word in _STATUSES.items()}
    changes = ", ".join(f"**{number:,} {word}**" for word, number in counts.items() if number)
    return f"At commit {span(history.head[:8])}." + (f" Since {span(history.since[:8])}: {changes}." if changes else "")


def _findings(job: BotRun, findings: Sequence[Finding], excerpts: Excerpts, amounts: _Amounts) -> Iterator[str]:
    files_url = f"{job.github.access.web_url}/{job.pull.repository}/blob/{job.pull.head}"
    for finding in findings[: amounts.full]:
        yield from in_full(finding, excerpts.rows(finding), files_url)
    if rest := findings[amounts.full :]:
        yield from [f"#### {len(rest):,} more, in brief"] if amounts.full else []
        yield "\n".join(_some([in_brief(each, files_url) for each in rest], amounts.brief))


def _earlier(title: str, mark: str, entries: Sequence[PastFinding], amounts: _Amounts) -> Iterator[str]:
    if entries:
        yield f"### {title} ({len(entries):,})"
        lines = [" · ".join(filter(None, [f"- {mark} {span(each.path)}", text(each.title)])) for each in entries]
        yield "\n".join(_some(lines, amounts.brief))


def _facts(job: BotRun, amounts: _Amounts) -> Iterator[str]:
    spending = (*job.review.spending, *(each for pool in job.helpers for each in pool.spending()))
    review = replace(job.review, spending=(), usage=sum((each.usage for each in spending), Usage()))
    lines = [f"- **{label}:** {text(words)}" for label, words in closing_lines(review) if label not in _OWN_LISTS]
    yield from lines[:1]
    limit = f"the limit is {count(job.options.max_files or 0, 'file')}"
    groups = defaultdict(list, {("Not seen by a model", limit): job.unseen})
    for outcome in review.files:
        if reason := "; ".join(part for part in outcome.reason.split("; ") if not part.endswith(UNSEEN)):
            groups[_COVERAGE[outcome.coverage], reason].append(outcome.file.path)
    for (label, reason), paths in groups.items():
        if paths:
            named = ", ".join(_some(list(map(span, paths)), amounts.items, lead=""))
            yield f"- **{label}** ({text(reason)}): {named}"
    if job.tests:
        yield f"- **Tests:** {text(job.tests)}"
    yield from lines[1:]


def _some(items: Sequence[str], most: int, lead: str = "- ") -> list[str]:
    return [*items[:most], *([f"{lead}and {len(items) - most:,} more"] if len(items) > most else [])]


def _folded(title: str, markdown: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{markdown}\n\n</details>"
