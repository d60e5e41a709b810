"""A review: the findings on a change, an account of every file, and the decision."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from reviewlab.core.change import FileChange
from reviewlab.core.finding import Finding, Withheld
from reviewlab.core.usage import Spending, Usage

SCHEMA = 1

Coverage = Literal["reviewed", "skipped", "failed"]
Decision = Literal["approve", "reject", "escalate"]


@dataclass(frozen=True)
class FileOutcome:
    """What became of one file. For a reviewed one, `reason` names any limit on how well it could be read."""

    file: FileChange
    coverage: Coverage
    reason: str = ""

    def to_dict(self) -> dict[str, Any]:
        return {
            "old_path": self.file.old_path,
            "new_path": self.file.new_path,
            "status": self.file.status,
            "binary": self.file.binary,
            "added_lines": list(self.file.added),
            "removed_lines": list(self.file.removed),
            "coverage": self.coverage,
            "reason": self.reason or None,
        }


@dataclass(frozen=True)
class Review:
    """`decision` is None when there was nothing to read. `notes` are things to know that decide nothing.

    `spending` divides `usage` among the models, and `seconds` is how long their part took; 0 where there is none.
    """

    decision: Decision | None
    reasons: tuple[str, ...]
    files: tuple[FileOutcome, ...]
    findings: tuple[Finding, ...]
    withheld: tuple[Withheld, ...]
    reviewers: tuple[str, ...]
    usage: Usage
    origin: str = ""
    notes: tuple[str, ...] = ()
    spending: tuple[Spending, ...] = ()
    seconds: float = 0.0
    interrupted: bool = False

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
            "usage": _timed(self.usage, self.seconds)
            | {"reviewers": {each.reviewer: _timed(each.usage, each.seconds) for each in self.spending}},
            "files": [outcome.to_dict() for outcome in self.files],
            "findings": [_plain(finding) for finding in self.findings],
            "withheld": [
                _plain(held.finding) | {"why": held.why, "added_by_change": held.added_by_change}
                for held in self.withheld
            ],
        }


def _timed(usage: Usage, seconds: float) -> dict[str, Any]:
    return _plain(usage) | {"seconds": round(seconds, 3)}


def _plain(record: Finding | Usage) -> dict[str, Any]:
    return asdict(record, dict_factory=lambda items: {k: list(v) if isinstance(v, tuple) else v for k, v in items})
