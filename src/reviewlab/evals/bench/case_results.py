"""A run case by case: what was matched, missed and false in each, to filter, page through and show with its code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from reviewlab.core.case import Case, Label
from reviewlab.core.file_change import FileChange, Side
from reviewlab.core.finding import Category, Severity
from reviewlab.core.review import Decision, FileOutcome
from reviewlab.core.secrets.files import find_values, scrub
from reviewlab.evals.bench.runfile import Record
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import format_place
from reviewlab.grading.verdict import Grade, Kind
from reviewlab.reports.html import FileDiff, build_diff

Filter = Literal["all", "matched", "missed", "false", "wrong-decision", "failed"]
FILTERS: tuple[Filter, ...] = get_args(Filter)

_NO_FINDING = "the review has no finding"
_LEFT_OUT = "the explanation is left out, since its words could give away a secret"


@dataclass(frozen=True, slots=True)
class PlacedText:
    """A label or a finding. `replacement` is the code that it would put in place of its lines."""

    place: str
    text: str
    path: str | None
    side: Side
    start_line: int | None
    end_line: int | None
    category: Category | None
    severity: Severity | None
    replacement: str | None

    def mask(self, values: frozenset[str]) -> "PlacedText":
        replacement = self.replacement and scrub(self.replacement, values)
        return replace(self, text=scrub(self.text, values), replacement=replacement)


@dataclass(frozen=True, slots=True)
class Pairing:
    """A label and the finding that matches it. A missed label has no `finding`, and an extra finding has no `label`.

    An extra finding is `false` only where the labels can show that, and is otherwise `unjudged`.
    """

    outcome: Literal["matched", "missed", "false", "unjudged"]
    label: PlacedText | None
    finding: PlacedText | None
    why: str

    def mask(self, values: frozenset[str]) -> "Pairing":
        label, finding = self.label and self.label.mask(values), self.finding and self.finding.mask(values)
        why = scrub(self.why, values)
        pairs = (self.label, label), (self.finding, finding)
        # The matcher quotes words in pieces and in lower case, in which no mask would know a secret.
        if any(plain and masked and plain.text != masked.text for plain, masked in pairs):
            why = _LEFT_OUT
        return Pairing(self.outcome, label, finding, why)


@dataclass(frozen=True, slots=True)
class CaseResult:
    """The result of one case. With a `failure`, the case was not scored."""

    id: str
    failure: str | None
    title: str = ""
    kind: Kind | None = None
    decision: Decision | None = None
    expected: Decision | None = None
    is_decision_right: bool | None = None
    matches: list[Pairing] = field(default_factory=list)
    missed: list[Pairing] = field(default_factory=list)
    extra: list[Pairing] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)

    def list_filters(self) -> list[Filter]:
        """The filters that let this case through."""
        passed = {"all", *(pairing.outcome for pairing in (*self.matches, *self.missed, *self.extra))}
        passed |= {"failed"} if self.failure else {"wrong-decision"} if self.is_decision_right is False else set()
        return [name for name in FILTERS if name in passed]

    def list_remarks(self) -> list[PlacedText]:
        pairings = (*self.matches, *self.missed, *self.extra)
        return [remark for pairing in pairings for remark in (pairing.label, pairing.finding) if remark]

    def mask(self, values: frozenset[str]) -> "CaseResult":
        """Labels, and other tools' findings, are stored as they were written, and may quote one of these secrets."""
        matches, missed, extra = ([one.mask(values) for one in own] for own in (self.matches, self.missed, self.extra))
        title, failure = scrub(self.title, values), self.failure and scrub(self.failure, values)
        return replace(self, title=title, failure=failure, matches=matches, missed=missed, extra=extra)


def explain_case(record: Record, graded: Grade) -> CaseResult:
    labels, comments = list(map(_place, graded.labels)), list(map(_place, graded.comments))
    false = graded.extra.keys() - graded.supporting if graded.kind in ("described", "clean") else set()
    return CaseResult(
        record.case.id,
        None,
        record.case.title,
        graded.kind,
        record.answer.decision,
        record.case.decision,
        graded.is_decision_right,
        [Pairing("matched", labels[i], comments[j], why) for i, j, _, why in graded.matches],
        [Pairing("missed", labels[i], None, why if comments else _NO_FINDING) for i, why in graded.missed.items()],
        [Pairing("false" if j in false else "unjudged", None, comments[j], why) for j, why in graded.extra.items()],
        list(record.blocks),
    )


def find_secrets(case: Case) -> frozenset[str]:
    """What masking hides in a case's files, or in the few lines that a run keeps of them."""
    changed = (file.masked.values for file in case.for_reviewers()[0].files)
    return frozenset().union(*changed, *(find_values(path, text) for path, text in case.context.items()))


def build_diffs(case: Case, remarks: Sequence[PlacedText]) -> Iterator[FileDiff]:
    """The case's change, masked, and then each unchanged file that a label or finding is in."""
    change, project = case.for_reviewers()
    files = list(change.files)
    named = {remark.path for remark in remarks if remark.path} - {path for file in files for path in file.paths}
    files += (FileChange.from_texts(path, text, text) for path in sorted(named) if (text := project.head.read(path)))
    return (build_diff(FileOutcome(file, "reviewed")) for file in files)


def _place(item: Label | Comment) -> PlacedText:
    if isinstance(item, Comment):
        text, replacement = item.text, item.replacement
    else:
        text = item.text or (item.fix_subject and f"Later fixed by: {item.fix_subject}")
        replacement = "\n".join(edit.text for edit in item.fix if edit.text) or None
    lines = item.start_line, item.end_line or item.start_line
    return PlacedText(format_place(item), text, item.path, item.side, *lines, item.category, item.severity, replacement)
