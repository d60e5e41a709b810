"""The result of grading: which comments matched which labels, why the rest did not, and the scores."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from reviewlab.core.case import Case, Label
from reviewlab.grading.comment import Comment

Kind = Literal["described", "place-only", "clean", "unlabelled"]
CONTROLS = ("presumed-clean", "reversed-clean")


def classify_case(case: Case) -> Kind:
    """Classifies a case by its labels. One with none is clean only if it says so."""
    if any(label.text for label in case.labels):
        return "described"
    if any(label.path for label in case.labels):
        return "place-only"
    is_clean = case.decision == "approve" or (case.decision is None and case.basis in CONTROLS)
    return "clean" if is_clean else "unlabelled"


class Match(NamedTuple):
    """A matched label and comment, by index. It `is_located` if the label has a place and the comment gave it."""

    label: int
    comment: int
    is_located: bool
    explanation: str


@dataclass(frozen=True)
class Grade:
    """The grade of one review. A score is None where it is undefined.

    `missed` and `extra` give the reason for each unmatched label and comment, by index. The `supporting` comments
    among those make another part of a found label's fix, and are neither right nor wrong.
    """

    kind: Kind
    labels: tuple[Label, ...]
    comments: tuple[Comment, ...]
    matches: tuple[Match, ...]
    missed: dict[int, str]
    extra: dict[int, str]
    is_decision_right: bool | None
    supporting: frozenset[int] = frozenset()

    @property
    def judged_labels(self) -> list[tuple[Label, Comment | None]]:
        """Each label with text, and its answer."""
        answers = {match.label: self.comments[match.comment] for match in self.matches}
        return [(label, answers.get(index)) for index, label in enumerate(self.labels) if label.text]

    @property
    def judged_comments(self) -> list[tuple[Comment, Label | None]]:
        """Each comment known to be right, with its label, or wrong. A label with no text shows neither."""
        if self.kind not in ("described", "clean"):
            return []
        answered = {match.comment: self.labels[match.label] for match in self.matches}
        pairs = ((one, answered.get(index)) for index, one in enumerate(self.comments) if index not in self.supporting)
        return [(comment, label) for comment, label in pairs if label is None or label.text]

    @property
    def found(self) -> int:
        return sum(bool(self.labels[match.label].text) for match in self.matches)

    @property
    def precision(self) -> float | None:
        return self.found / len(judged) if (judged := self.judged_comments) else None

    @property
    def recall(self) -> float | None:
        return self.found / len(judged) if (judged := self.judged_labels) else None

    @property
    def f1(self) -> float | None:
        return 2 * self.found / (len(judged) + len(self.judged_comments)) if (judged := self.judged_labels) else None
