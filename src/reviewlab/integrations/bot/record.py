"""What a run keeps with its verdict, where no person can edit it.

A run that a comment starts takes the review from here. So it runs no code, pays no model, and cannot pass where the
review failed.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from reviewlab.core.change import Change, FileChange
from reviewlab.core.errors import check_format_version
from reviewlab.core.finding import Withheld
from reviewlab.core.review import FileOutcome, Reason, Review
from reviewlab.core.usage import Usage
from reviewlab.engine.last_review import parse_finding
from reviewlab.forges.records import PullRequest
from reviewlab.integrations.bot.hidden import hide, reveal

FORMAT = 1
_NAME = "record"
_MAX_ENCODED = 60_000
_TOO_LARGE = "the review was too large to keep whole; run its job again"


@dataclass(frozen=True)
class Record:
    """`review` is as it was before any clearing. `is_gate`: the run had `--fail-on`. For `seen`, see `Discussion`."""

    number: int
    base_branch: str
    review: dict[str, Any]
    is_gate: bool
    tests: str = ""
    test_output: str = ""
    has_run_tests: bool = False
    unseen: list[str] = field(default_factory=list)
    seen: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def decode(cls, text: str | None) -> "Record | None":
        match reveal(_NAME, text or ""):
            case [version, dict(fields)]:
                check_format_version(version, FORMAT, "the check run's record")
                return cls(**fields)
        return None

    def is_of(self, pull: PullRequest) -> bool:
        """One commit may head several pull requests, and against another base it is another change."""
        return (self.number, self.base_branch) == (pull.number, pull.base_branch)

    def encode(self) -> str:
        for smaller in self._shrink():
            if len(text := hide(_NAME, [FORMAT, vars(smaller)])) <= _MAX_ENCODED:
                return text
        return ""

    def restore(self, change: Change) -> Review:
        stored, known = self.review, change.by_path
        findings = tuple(map(parse_finding, stored["findings"]))
        outcomes = {path: outcome for path, *outcome in stored["files"]}
        paths = dict.fromkeys([*known, *outcomes, *(finding.path for finding in findings)])
        files = (known.get(path) or FileChange(path, path, "modified") for path in paths)
        return Review(
            tuple(map(_parse_reason, stored["reasons"])),
            tuple(FileOutcome(file, *outcomes.get(file.path, ["reviewed"])) for file in files),
            findings,
            tuple(Withheld(**held | {"finding": parse_finding(held["finding"])}) for held in stored["withheld"]),
            tuple(stored["reviewers"]),
            Usage(**stored["usage"]),
            change.origin,
            tuple(stored["notes"]),
            seconds=stored["seconds"],
        )

    def _shrink(self) -> Iterator["Record"]:
        """The record, and then ever smaller ones. One that has lost a finding has a failure in its place."""
        yield self
        review = self.review | {"withheld": [], "findings": list(map(_abbreviate, self.review["findings"]))}
        yield replace(self, review=review)
        review = review | {"reasons": [asdict(Reason("failure", _TOO_LARGE))]}
        while review["findings"] or review["files"]:
            review = review | {name: review[name][: len(review[name]) // 2] for name in ("findings", "files")}
            yield replace(self, review=review, unseen=[])


def store_review(review: Review) -> dict[str, Any]:
    """A review as `Record` holds it: all but the files' text, which is read again."""
    files = (each for each in review.files if each.coverage != "reviewed" or each.reason)
    return {
        "reasons": list(map(asdict, review.rationale)),
        "files": [[each.file.path, each.coverage, each.reason, each.is_unread] for each in files],
        "findings": list(map(asdict, review.findings)),
        "withheld": list(map(asdict, review.withheld)),
        "reviewers": review.reviewers,
        "usage": asdict(review.usage),
        "notes": review.notes,
        "seconds": review.seconds,
    }


def _parse_reason(entry: dict[str, Any]) -> Reason:
    fields: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in entry.items()}
    return Reason(**fields)


def _abbreviate(finding: dict[str, Any]) -> dict[str, Any]:
    return finding | {"body": "", "advice": "", "quote": "", "evidence": [], "proof": None, "fix": None}
