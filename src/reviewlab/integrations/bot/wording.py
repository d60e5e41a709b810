"""One finding as Markdown. Text from the pull request or a model gets here only through `prose`, `span` or `fenced`."""

from collections.abc import Iterator, Sequence
from textwrap import dedent
from urllib.parse import quote

from reviewlab.core.finding import Finding
from reviewlab.core.hunks import Row
from reviewlab.core.text import encode_path
from reviewlab.engine.reviewers.classifier.reviewer import RULE as CLASSIFIED
from reviewlab.reports.markdown import fenced, prose, span
from reviewlab.reports.summary import cited, place

_MARKS = {"critical": "🔴", "major": "🟠", "minor": "🟡"}
_MAX_LINE = 200
_MAX_TEXT = 1200
_MAX_EVIDENCE = 4


def in_full(finding: Finding, rows: Sequence[Row], files_url: str) -> Iterator[str]:
    yield f"#### {_MARKS[finding.severity]} {text(finding.title)}"
    facts = [kind(finding), _where(finding, files_url), span(finding.rule), f"CWE-{finding.cwe}" if finding.cwe else ""]
    yield " · ".join(filter(None, facts))
    if rows:
        yield fenced("\n".join(_numbered(rows)), "diff")
    yield from explanation(finding)
    if finding.fix and 0 < len(finding.fix.replacement) <= _MAX_TEXT:
        yield fenced(dedent(finding.fix.replacement))


def in_brief(finding: Finding, files_url: str) -> str:
    return f"- {_MARKS[finding.severity]} {kind(finding)} · {_where(finding, files_url)} · {text(finding.title)}"


def explanation(finding: Finding) -> Iterator[str]:
    # A classifier's few sentences are its suggestion, unless another model has given one.
    why, advice = (finding.body, finding.advice) if finding.rule != CLASSIFIED else ("", finding.advice or finding.body)
    if why:
        yield f"**Why:** {text(why)}"
    if finding.evidence:
        yield "\n".join(f"- See: {text(cited(each))}" for each in finding.evidence[:_MAX_EVIDENCE])
    if proof := finding.proof:
        yield f"**{proof.result.replace('_', ' ').capitalize()}:** {span(proof.test[:_MAX_LINE])}"
    if advice:
        yield f"**Suggestion:** {text(advice)}"


def kind(finding: Finding) -> str:
    return f"{finding.severity.capitalize()} {finding.category.replace('_', ' ')}"


def text(words: str) -> str:
    return prose(words if len(words) <= _MAX_TEXT else f"{words[:_MAX_TEXT]}…")


def without_comments(markdown: str) -> str:
    """Code is shown as it is, so this keeps a marker out of the source of a page too."""
    return markdown.replace("<!--", "<\u200b!--")


def _numbered(rows: Sequence[Row]) -> Iterator[str]:
    numbers = [str(row.old if row.mark == "-" else row.new) for row in rows]
    for row, number in zip(rows, numbers, strict=True):
        yield f"{row.mark} {number.rjust(max(map(len, numbers)))}  {row.text[:_MAX_LINE]}".rstrip()


def _where(finding: Finding, files_url: str) -> str:
    if finding.side == "old":
        return f"{span(place(finding))} (removed)"
    lines = f"L{finding.start_line}" + (f"-L{finding.end_line}" if finding.end_line > finding.start_line else "")
    return f"[{span(place(finding))}]({files_url}/{quote(encode_path(finding.path))}#{lines})"
