"""A review: the findings on a change, an account of every file, and the decision."""

from dataclasses import asdict
from typing import Any, Literal

from reviewlab.core.file_change import FileChange
from reviewlab.core.finding import Finding, Withheld
from reviewlab.core.line_coverage import LineCoverage
from reviewlab.core.records import frozen
from reviewlab.core.usage import ReviewerUsage, Usage

SCHEMA = 1

Coverage = Literal["reviewed", "skipped", "failed"]
Decision = Literal["approve", "reject", "escalate"]
Acceptable = Literal["policy", "sensitive"]
ReasonKind = Literal[
    "failure", "policy", "sensitive", "dispute", "coverage", "findings", "unread", "empty", "clean", "accepted"
]

# The first row that has the kind of any reason gives the decision.
_DECISIONS: dict[Decision | None, set[ReasonKind]] = {
    "escalate": {"failure", "policy", "sensitive", "dispute", "coverage"},
    "reject": {"findings"},
    None: {"unread", "empty"},
    "approve": {"clean"},
}


@frozen
class Reason:
    """One fact that bears on the decision. `cleared_by` is the word with which `--accept` clears it, if any does.

    `fingerprints` are those of the findings that block. `accepted_by` names who cleared it on a pull request.
    """

    kind: ReasonKind
    text: str
    paths: tuple[str, ...] = ()
    cleared_by: Acceptable | None = None
    fingerprints: tuple[str, ...] = ()
    accepted_by: tuple[str, ...] = ()

    @property
    def escalates(self) -> bool:
        return self.kind in _DECISIONS["escalate"]

    def __str__(self) -> str:
        if self.kind == "accepted":
            return f"accepted: {self.text}"
        return self.text + (f"; a person can clear that with --accept {self.cleared_by}" if self.cleared_by else "")


@frozen
class FileOutcome:
    """What became of one file. For a reviewed one, `reason` names any limit on how well it could be read.

    `file` is masked, so every report is.
    `is_unread` marks a skipped file that needed review; the change then cannot be approved.
    """

    file: FileChange
    coverage: Coverage
    reason: str = ""
    is_unread: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "file", self.file.masked)

    def to_dict(self) -> dict[str, Any]:
        numbered = self.file.masked.unmasked  # line numbers are no reason to mask the text
        return {
            "old_path": self.file.old_path,
            "new_path": self.file.new_path,
            "status": self.file.status,
            "binary": self.file.binary,
            "added_lines": list(numbered.added),
            "removed_lines": list(numbered.removed),
            "coverage": self.coverage,
            "reason": self.reason or None,
        }


@frozen
class Review:
    """The result of reviewing a change. The decision follows from `rationale`; `notes` decide nothing.

    `spending` divides `usage` among the models, and `seconds` is how long their part took; 0 where there is none.
    `title` and `description` are the change's, masked.
    """

    rationale: tuple[Reason, ...]
    files: tuple[FileOutcome, ...]
    findings: tuple[Finding, ...]
    withheld: tuple[Withheld, ...]
    reviewers: tuple[str, ...]
    usage: Usage
    origin: str = ""
    notes: tuple[str, ...] = ()
    spending: tuple[ReviewerUsage, ...] = ()
    seconds: float = 0.0
    interrupted: bool = False
    line_coverage: LineCoverage | None = None
    title: str = ""
    description: str = ""
    has_repository: bool = False

    @property
    def decision(self) -> Decision | None:
        """None when nothing blocks, but there was nothing to read or some program source was not read."""
        kinds = {reason.kind for reason in self.rationale}
        return next((decision for decision, deciding in _DECISIONS.items() if kinds & deciding), None)

    @property
    def reasons(self) -> tuple[str, ...]:
        return tuple(map(str, self.rationale))

    def has_reason(self, kind: ReasonKind) -> bool:
        return any(reason.kind == kind for reason in self.rationale)

    def to_dict(self) -> dict[str, Any]:
        """The review as JSON-ready data, as `--format json` prints it."""
        return {
            "schema": SCHEMA,
            "decision": self.decision,
            "reasons": list(self.reasons),
            "origin": self.origin,
            "reviewers": list(self.reviewers),
            "notes": list(self.notes),
            "interrupted": self.interrupted,
            "usage": _serialise_usage(self.usage, self.seconds)
            | {"reviewers": {spent.reviewer: _serialise_usage(spent.usage, spent.seconds) for spent in self.spending}},
            "files": [outcome.to_dict() for outcome in self.files],
            **({"line_coverage": self.line_coverage.to_dict()} if self.line_coverage else {}),
            "findings": [_serialise(finding) for finding in self.findings],
            "withheld": [
                _serialise(held.finding) | {"why": held.why, "added_by_change": held.added_by_change}
                for held in self.withheld
            ],
        }


def _serialise_usage(usage: Usage, seconds: float) -> dict[str, Any]:
    return _serialise(usage) | {"seconds": round(seconds, 3)}


def _serialise(record: Finding | Usage) -> dict[str, Any]:
    return asdict(record, dict_factory=lambda items: {k: list(v) if isinstance(v, tuple) else v for k, v in items})
