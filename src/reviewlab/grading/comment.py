"""A comment: what the grader needs of a finding. Other tools and agents may leave out all but the text."""

from dataclasses import dataclass

from reviewlab.core.change import Side
from reviewlab.core.finding import Category, Finding, Severity


@dataclass(frozen=True)
class Comment:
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

    @classmethod
    def of(cls, finding: Finding) -> "Comment":
        # SARIF has no confidence, so that of its findings is only a placeholder.
        is_unrated = bool(finding.reviewers) and all(name.startswith("sarif:") for name in finding.reviewers)
        title = finding.title.rstrip(".")
        return cls(
            finding.body if finding.body.startswith(title) else f"{title}. {finding.body}".strip(),
            finding.path,
            finding.side,
            finding.start_line,
            finding.end_line,
            finding.category,
            finding.severity,
            None if is_unrated else finding.confidence,
            finding.rule,
            finding.reviewers,
        )
