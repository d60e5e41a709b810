"""Says in plain words what each comment of a finished episode earned, and why. It changes no score."""

from collections.abc import Sequence
from typing import Literal

from reviewlab.core.case import Label
from reviewlab.core.matching.similarity import NO_COMPLAINT
from reviewlab.envs.review.judging import Judgement, list_credited
from reviewlab.envs.review.tasks import ReviewTask
from reviewlab.grading.places import NEARBY_LINES, compare_places, format_place

Credit = Literal["full", "partial", "none"]

# How the grader's reasons begin where they speak of its own workings, and what they mean to a reviewer.
_PLAIN_REASONS = {
    NO_COMPLAINT: "it does not say what goes wrong there",
    "too little in common": "its words have too little in common with the defect's description",
    "the comments are about different code": "it is about other code than the defect",
    "the label that fits it is already matched": "another comment has already been credited for that defect",
    "without a place to compare": "it needs a file and a line",
}


def explain_comments(task: ReviewTask, judgements: Sequence[Judgement]) -> list[tuple[Credit, str]]:
    credited = [judgement for _, judgement in list_credited(task, judgements)] if judgements else []
    return [_explain(task, judgement, judgement in credited) for judgement in judgements]


def _explain(task: ReviewTask, judgement: Judgement, is_credited: bool) -> tuple[Credit, str]:
    if judgement.is_supporting:
        return "partial", "Its replacement is another part of the fix, so it costs nothing."
    if judgement.label is None:
        return "none", _explain_miss(task, judgement)
    if not is_credited:
        return "none", "It fits the defect, but beside the comments that fit none it counts as a lucky guess."
    label = task.case.labels[judgement.label]
    found = judgement.why if judgement.is_verified else "it describes the defect"
    if lacks := _list_shortcomings(label, judgement):
        return "partial", f"{found.capitalize()}, but {' and '.join(lacks)}."
    return "full", f"{found.capitalize()}."


def _list_shortcomings(label: Label, judgement: Judgement) -> list[str]:
    lacks, given = [], judgement.comment.category
    if label.path and not judgement.is_located:
        lacks.append("it gives no file and line")
    if not judgement.gives_type(label):
        wrong = f"the right category is {label.category}, not {given}".replace("_", " ")
        lacks.append(wrong if given and label.category else "it names another kind of fault")
    return lacks


def _explain_miss(task: ReviewTask, judgement: Judgement) -> str:
    if not task.case.labels:
        if task.right_decisions == ("approve",):
            return "This change has no known defect."
        return "No defect of this change is on record, so a comment neither earns nor costs."
    places = [
        (compare_places(label, judgement.comment, task.workspace.blocks_of) if label.path else None, label)
        for label in task.case.labels
    ]
    misplaced = [(fit, label) for fit, label in places if fit and not fit.score]
    if len(misplaced) == len(places):
        fit, label = next((pair for pair in misplaced if pair[1].path == judgement.comment.path), misplaced[0])
        rule = f"A comment must be within {NEARBY_LINES} lines of a defect, and there is one at {format_place(label)}."
        return f"It is {fit.explanation}. {rule}"
    reason, is_near = judgement.why.removeprefix("the best label: "), False
    for place, _ in places:
        if place and place.score:
            reason, is_near = reason.removeprefix(f"{place.explanation}; "), True
    reason = next((plain for start, plain in _PLAIN_REASONS.items() if reason.startswith(start)), reason)
    return f"It is in the right place, but {reason}." if is_near else f"{reason[:1].upper()}{reason[1:]}."
