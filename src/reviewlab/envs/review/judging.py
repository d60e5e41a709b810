"""Matching comments to labels. Copied text and keyword lists are screened out before the grader sees them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reviewlab.core.matching.claim import MAX_CHARACTERS, Claim, read_claim
from reviewlab.core.matching.reassurance import complaints
from reviewlab.envs.review.tasks import ReviewTask
from reviewlab.grading.comment import Comment
from reviewlab.grading.grader import grade

_MAX_FAULTS = 4
_MISSES_PER_HIT = 3
_TERMS_OF_A_DIAGNOSIS = 3
# The matcher's own threshold was fitted on text alone. Finding the very line is evidence too.
_ON_LINE_THRESHOLD = 0.24


class Judgement(NamedTuple):
    """A comment, the index of the label that it matches if any, and why."""

    comment: Comment
    label: int | None
    is_located: bool
    why: str


def judge_comments(task: ReviewTask, comments: Sequence[Comment]) -> list[Judgement]:
    if not (comments and task.case.labels):
        return [Judgement(comment, None, False, "this change has no known defect") for comment in comments]
    wanted = [read_claim(label.text) for label in task.case.labels]
    judgements, offered, places = [], [], []
    for index, comment in enumerate(comments):
        own, objection = _screen(task, comment, wanted)
        judgements.append(Judgement(comment, None, False, objection))
        if own:
            offered.append(own)
            places.append(index)
    verdict = grade(
        offered,
        task.case,
        allow_unplaced=True,
        on_line_threshold=_ON_LINE_THRESHOLD,
        blocks_of=task.workspace.blocks_of,
    )
    for number, why in verdict.extra.items():
        index = places[number]
        judgements[index] = Judgement(comments[index], None, False, judgements[index].why or why)
    for match in verdict.matches:
        index = places[match.comment]
        judgements[index] = Judgement(comments[index], match.label, match.is_located, match.explanation)
    return judgements


def is_guesswork(task: ReviewTask, judgements: Sequence[Judgement]) -> bool:
    """Whether the comments try one kind of fault after another, which would pay at 0.03 a miss."""
    hits = [
        (judgement.comment, task.case.labels[judgement.label])
        for judgement in judgements
        if judgement.label is not None
    ]
    misses = [judgement.comment for judgement in judgements if judgement.label is None]
    if len(misses) > _MISSES_PER_HIT * len(hits):
        return True
    if any(_is_diagnosis(read_claim(comment.text), read_claim(label.text)) for comment, label in hits):
        return False
    right = {fault for comment, _ in hits for fault in read_claim(comment.text).faults}
    return any(read_claim(comment.text).faults - right for comment in misses)


def _is_diagnosis(claim: Claim, label: Claim) -> bool:
    return len(claim.terms & label.terms) >= min(_TERMS_OF_A_DIAGNOSIS, len(label.terms))


def _screen(task: ReviewTask, comment: Comment, wanted: Sequence[Claim]) -> tuple[Comment | None, str]:
    """Returns the gradable part of a comment, and why anything was left out. A label's own words always pass."""
    whole = read_claim(comment.text)
    if whole in wanted and (whole.terms or whole.faults):
        return comment, ""
    if not whole.stems and not complaints(comment.text[:MAX_CHARACTERS]):  # a label with no text would take it
        return None, "it says that the code is fine"
    text = task.copy_detector.strip_prose(comment.text)
    claim, own = read_claim(text), task.copy_detector.strip_code(text)
    if claim.is_stuffed or len(claim.faults) > max(_MAX_FAULTS, *(len(label.faults) for label in wanted)):
        return None, "it lists many faults at once"
    if _touches(claim, wanted) and not _touches(own, wanted):
        return None, "it only quotes the code"
    if comment.start_line is None and claim.faults and all(_is_bare_guess(claim, label) for label in wanted):
        return None, "it names a kind of fault, but neither a line nor the code at fault"
    if text != comment.text:
        return (replace(comment, text=text) if own.terms or own.faults else None), "it is pasted from the pull request"
    return comment, ""


def _touches(claim: Claim, wanted: Sequence[Claim]) -> bool:
    return any(claim.terms & label.terms or claim.faults & label.faults for label in wanted)


def _is_bare_guess(claim: Claim, label: Claim) -> bool:
    return bool(label.terms) and label.terms.isdisjoint(claim.terms)
