"""The comment, which is what the grader needs of a finding."""

from dataclasses import dataclass

from reviewlab.core.case import Edit
from reviewlab.core.change import Side
from reviewlab.core.finding import Category, Finding, Severity

# Labels name a kind of fault in words, so a finding's CWE is spelled out for the matcher.
_WEAKNESSES = {
    22: "path traversal", 78: "command injection", 79: "cross-site scripting", 89: "SQL injection",
    90: "LDAP injection", 94: "code injection", 190: "overflow", 193: "off by one", 327: "weak cipher",
    328: "weak hash", 330: "predictable", 352: "CSRF", 362: "race condition", 369: "division by zero",
    390: "swallowed", 476: "null dereference", 601: "open redirect", 639: "authorisation", 643: "XPath injection",
    667: "race condition", 772: "resource leak", 798: "hard-coded credential", 862: "authorisation",
    863: "authorisation", 918: "SSRF",
}  # fmt: skip


def format_claim(title: str, body: str, cwe: int | None) -> str:
    """Joins a finding's title, body and CWE into the one text that is graded."""
    title = title.rstrip(".")
    text = body if body.startswith(title) else f"{title}. {body}".strip()
    return f"{text} ({_WEAKNESSES[cwe]})" if cwe in _WEAKNESSES else text


@dataclass(frozen=True)
class Comment:
    """A finding as it is graded. Other tools and agents may leave out everything but the text.

    `replacement` is the code that should stand in place of its lines, as in a forge's suggestion. "" deletes them.
    `replaced_lines` are the first and last of those lines in the new file, where they are not the comment's own.
    """

    text: str
    path: str | None = None
    side: Side = "new"
    start_line: int | None = None
    end_line: int | None = None
    category: Category | None = None
    severity: Severity | None = None
    confidence: float | None = None
    rule: str = ""
    reviewers: tuple[str, ...] = ()
    replacement: str | None = None
    replaced_lines: tuple[int, int] | None = None

    @property
    def edit(self) -> Edit | None:
        own = (self.start_line, self.end_line or self.start_line) if self.start_line and self.side == "new" else None
        if self.replacement is None or not self.path or not (lines := self.replaced_lines or own):
            return None
        return Edit(self.path, *lines, self.replacement or None)

    @classmethod
    def of(cls, finding: Finding) -> "Comment":
        # SARIF has no confidence, so that of its findings is only a placeholder.
        is_unrated = bool(finding.reviewers) and all(name.startswith("sarif:") for name in finding.reviewers)
        return cls(
            format_claim(finding.title, finding.body, finding.cwe),
            finding.path,
            finding.side,
            finding.start_line,
            finding.end_line,
            finding.category,
            finding.severity,
            None if is_unrated else finding.confidence,
            finding.rule,
            finding.reviewers,
            finding.fix.replacement if finding.fix else None,
            (finding.fix.start_line, finding.fix.end_line) if finding.fix else None,
        )
