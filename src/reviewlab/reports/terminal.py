"""The report for a terminal: the code, the place, what is wrong, why it matters and what to do."""

import textwrap
from collections.abc import Iterator
from unicodedata import combining, east_asian_width

from click import style

from reviewlab.core.finding import Finding
from reviewlab.core.hunks import Row
from reviewlab.core.review import Review
from reviewlab.core.text import one_line, printable
from reviewlab.reports.dismissing import format_dismiss_command
from reviewlab.reports.excerpt import Excerpts, is_at
from reviewlab.reports.registry import Screen
from reviewlab.reports.summary import describe_support, format_evidence, format_place, summarise

_COLOURS = {
    "critical": "bright_red", "major": "red", "minor": "yellow", "approve": "green", "reject": "red",
    "escalate": "magenta", "Failed": "red", "+": "green", "-": "red", "frame": "blue",
}  # fmt: skip
_MIN_WIDTH = 30
_MAX_PROSE_WIDTH = 110
_MAX_QUOTED_LINES = 3
_MAX_PROOF_LINES = 30


def render(review: Review, screen: Screen) -> str:
    printer, excerpts = _Printer(screen), Excerpts(review)
    lines = [*printer.wrap("Reviewing ", review.origin), ""] if review.origin else []
    for finding in review.findings:
        lines += [*printer.render_finding(finding, excerpts.rows(finding), describe_support(finding, review)), ""]
    for label, text in summarise(review):
        lines += printer.wrap(f"{label}: ", text, label)
    decision = f"Decision: {review.decision or 'none'}"
    if len(review.reasons) == 1:
        lines += printer.wrap(decision, f" ({review.reasons[0]})", review.decision or "none", indent=2)
    else:
        lines.append(printer.paint(decision, review.decision or "none"))
        lines += (line for reason in review.reasons for line in printer.wrap("  - ", reason))
    return "\n".join(lines) + "\n"


class _Printer:
    def __init__(self, screen: Screen) -> None:
        self.width = max(screen.width, _MIN_WIDTH)
        self.colour = screen.colour

    def paint(self, text: str, role: str, *, bold: bool = True) -> str:
        return style(text, fg=_COLOURS.get(role), bold=bold or None) if self.colour and role else text

    def wrap(self, label: str, text: str, role: str = "", indent: int | None = None) -> list[str]:
        """Wrapped text after a label. Paths and names are never broken."""
        hanging = " " * (indent if indent is not None else len(label) if len(label) < self.width // 4 else 4)
        flat = printable(text).replace("\n", " ")
        width = min(self.width, _MAX_PROSE_WIDTH)
        first, *rest = textwrap.wrap(
            label + flat, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False
        )
        return [self.paint(first[: len(label)], role) + first[len(label) :], *rest]

    def render_finding(self, finding: Finding, rows: list[Row], support: str) -> Iterator[str]:
        margin = " " * max((len(str(row.old if finding.side == "old" else row.new)) for row in rows), default=1)
        yield from self.wrap(f"{finding.severity}[{one_line(finding.rule)}]: ", finding.title, finding.severity, 4)
        where = one_line(format_place(finding)) + (" (before the change)" if finding.side == "old" else "")
        yield f"{margin}{self.paint('-->', 'frame')} {where}"
        if rows:
            yield self.paint(f"{margin} |", "frame")
            yield from self.render_code(finding, rows, margin)
            yield self.paint(f"{margin} |", "frame")
        yield from self.render_explanation(finding, margin, support)

    def render_explanation(self, finding: Finding, margin: str, support: str) -> Iterator[str]:
        def wrap_note(label: str, text: str) -> list[str]:
            return self.wrap(f"{margin} = {label}: ", text, "label", len(margin) + 3) if text else []

        def quote_lines(text: str, most: int, mark: str = " ") -> Iterator[str]:
            lines = textwrap.dedent(text).strip("\n").split("\n") if text else []
            for line in lines[:most] + ["..."] * (len(lines) > most):
                shown = self.fit(f"{margin}   {mark} {_make_printable(line)}", self.width)
                yield self.paint(shown, mark.strip(), bold=False)

        yield from wrap_note("why", finding.body + (f" (CWE-{finding.cwe})" if finding.cwe else ""))
        for evidence in finding.evidence:
            yield from wrap_note("see", format_evidence(evidence))
            if evidence.text.count("\n") < _MAX_QUOTED_LINES:
                yield from quote_lines(evidence.text, _MAX_QUOTED_LINES)
        if proof := finding.proof:
            yield from wrap_note(proof.result.replace("_", " "), proof.test)
            yield from quote_lines(proof.source, _MAX_PROOF_LINES)
            yield from quote_lines(proof.output, _MAX_PROOF_LINES)
        yield from wrap_note("help", finding.advice)
        if finding.fix:
            yield from wrap_note("fix", "`reviewlab fix` offers this:")
            yield from quote_lines(finding.fix.replacement, _MAX_PROOF_LINES, "+")
        yield from wrap_note("from", support)
        yield from wrap_note("dismiss", format_dismiss_command(finding))

    def render_code(self, finding: Finding, rows: list[Row], margin: str) -> Iterator[str]:
        texts = [_make_printable(row.text) for row in rows]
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
                quote = _make_printable(finding.quote.strip().split("\n")[0]).rstrip()
                quote = quote if quote and quote in text else text.strip()
                start = min(_count_columns(text[: text.index(quote)]), room - 3)
                carets = "^" * min(_count_columns(quote), room - start)
                yield f"{self.paint(f'{margin} |', 'frame')}   {' ' * start}{self.paint(carets, finding.severity)}"

    @staticmethod
    def fit(text: str, room: int) -> str:
        if len(text) <= room and _count_columns(text) <= room:
            return text
        text = text[: room - 3]
        while _count_columns(text) > room - 3:
            text = text[:-1]
        return f"{text}..."


def _make_printable(line: str) -> str:
    return printable(line).expandtabs(4)


def _count_columns(text: str) -> int:
    """How many columns a terminal gives the text."""
    return sum(0 if combining(character) else 2 if east_asian_width(character) in "WF" else 1 for character in text)
