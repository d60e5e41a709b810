"""The report for a terminal: the code, the place, what is wrong, why it matters and what to do."""

import textwrap
from collections.abc import Iterator
from unicodedata import combining, east_asian_width

from click import style

from reviewlab.core.finding import Finding
from reviewlab.core.hunks import Row
from reviewlab.core.review import Review
from reviewlab.core.text import one_line, printable
from reviewlab.reports.excerpt import Excerpts, is_at
from reviewlab.reports.registry import Screen
from reviewlab.reports.summary import cited, closing_lines, place, standing

_COLOURS = {
    "critical": "bright_red", "major": "red", "minor": "yellow", "approve": "green", "reject": "red",
    "escalate": "magenta", "Failed": "red", "+": "green", "-": "red", "frame": "blue",
}  # fmt: skip
_MIN_WIDTH = 30
_MAX_PROSE_WIDTH = 110
_MAX_QUOTED_LINES = 3
_MAX_PROOF_LINES = 30


def render(review: Review, screen: Screen) -> str:
    page, excerpts = _Page(screen), Excerpts(review)
    lines = [*page.paragraph("Reviewing ", review.origin), ""] if review.origin else []
    for finding in review.findings:
        lines += [*page.finding(finding, excerpts.rows(finding), standing(finding, review)), ""]
    for label, text in closing_lines(review):
        lines += page.paragraph(f"{label}: ", text, label)
    decision = f"Decision: {review.decision or 'none'}"
    if len(review.reasons) == 1:
        lines += page.paragraph(decision, f" ({review.reasons[0]})", review.decision or "none", indent=2)
    else:
        lines.append(page.paint(decision, review.decision or "none"))
        lines += (line for reason in review.reasons for line in page.paragraph("  - ", reason))
    return "\n".join(lines) + "\n"


class _Page:
    def __init__(self, screen: Screen) -> None:
        self.width = max(screen.width, _MIN_WIDTH)
        self.colour = screen.colour

    def paint(self, text: str, role: str, *, bold: bool = True) -> str:
        return style(text, fg=_COLOURS.get(role), bold=bold or None) if self.colour and role else text

    def paragraph(self, label: str, text: str, role: str = "", indent: int | None = None) -> list[str]:
        """Wrapped text after a label. Paths and names are never broken."""
        hanging = " " * (indent if indent is not None else len(label) if len(label) < self.width // 4 else 4)
        flat = printable(text).replace("\n", " ")
        width = min(self.width, _MAX_PROSE_WIDTH)
        first, *rest = textwrap.wrap(
            label + flat, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False
        )
        return [self.paint(first[: len(label)], role) + first[len(label) :], *rest]

    def finding(self, finding: Finding, rows: list[Row], backers: str) -> Iterator[str]:
        margin = " " * max((len(str(row.old if finding.side == "old" else row.new)) for row in rows), default=1)
        yield from self.paragraph(f"{finding.severity}[{one_line(finding.rule)}]: ", finding.title, finding.severity, 4)
        where = one_line(place(finding)) + (" (before the change)" if finding.side == "old" else "")
        yield f"{margin}{self.paint('-->', 'frame')} {where}"
        if rows:
            yield self.paint(f"{margin} |", "frame")
            yield from self.code(finding, rows, margin)
            yield self.paint(f"{margin} |", "frame")
        yield from self.explanation(finding, margin, backers)

    def explanation(self, finding: Finding, margin: str, backers: str) -> Iterator[str]:
        def note(label: str, text: str) -> list[str]:
            return self.paragraph(f"{margin} = {label}: ", text, "label", len(margin) + 3) if text else []

        def quoted(text: str, most: int, mark: str = " ") -> Iterator[str]:
            lines = textwrap.dedent(text).strip("\n").split("\n") if text else []
            for line in lines[:most] + ["..."] * (len(lines) > most):
                yield self.paint(self.fit(f"{margin}   {mark} {_shown(line)}", self.width), mark.strip(), bold=False)

        yield from note("why", finding.body + (f" (CWE-{finding.cwe})" if finding.cwe else ""))
        for evidence in finding.evidence:
            yield from note("see", cited(evidence))
            yield from quoted(evidence.text if evidence.text.count("\n") < _MAX_QUOTED_LINES else "", _MAX_QUOTED_LINES)
        if proof := finding.proof:
            yield from note(proof.result.replace("_", " "), proof.test)
            yield from quoted(proof.source, _MAX_PROOF_LINES)
            yield from quoted(proof.output, _MAX_PROOF_LINES)
        yield from note("help", finding.advice)
        if finding.fix:
            yield from note("fix", "`reviewlab fix` offers this:")
            yield from quoted(finding.fix.replacement, _MAX_PROOF_LINES, "+")
        yield from note("from", backers)
        yield from note("dismiss", f'reviewlab dismiss {finding.fingerprint} --reason "..."')

    def code(self, finding: Finding, rows: list[Row], margin: str) -> Iterator[str]:
        texts = [_shown(row.text) for row in rows]
        indent = min((len(text) - len(text.lstrip()) for text in texts if text.strip()), default=0)
        room = self.width - len(margin) - 5
        first = next((row for row in rows if is_at(row, finding)), None)
        for row, text in zip(rows, (text[indent:] for text in texts), strict=True):
            # Only the finding's own side is numbered, so that the numbers run in order.
            own, missing = (row.old, "+") if finding.side == "old" else (row.new, "-")
            number = "" if row.mark == missing else own
            gutter = self.paint(f"{number:>{len(margin)}} |", "frame")
            shown = self.paint(f"{row.mark} {self.fit(text, room)}", row.mark.strip(), bold=False)
            yield f"{gutter} {shown}".rstrip()
            if row is first and text.strip():
                quote = _shown(finding.quote.strip().split("\n")[0]).rstrip()
                quote = quote if quote and quote in text else text.strip()
                start = min(_cells(text[: text.index(quote)]), room - 3)
                carets = "^" * min(_cells(quote), room - start)
                yield f"{self.paint(f'{margin} |', 'frame')}   {' ' * start}{self.paint(carets, finding.severity)}"

    @staticmethod
    def fit(text: str, room: int) -> str:
        if len(text) <= room and _cells(text) <= room:
            return text
        text = text[: room - 3]
        while _cells(text) > room - 3:
            text = text[:-1]
        return f"{text}..."


def _shown(line: str) -> str:
    return printable(line).expandtabs(4)


def _cells(text: str) -> int:
    """How many columns a terminal gives the text."""
    return sum(0 if combining(each) else 2 if east_asian_width(each) in "WF" else 1 for each in text)
