"""What the environment asks of a comment's text, over and above the matcher: that it is no copy and no guess."""

from collections.abc import Sequence
from dataclasses import replace

from reviewlab.core.case import Label
from reviewlab.core.matching.claim import MAX_CHARACTERS, Claim, read_claim
from reviewlab.core.matching.reassurance import drop_reassurance
from reviewlab.envs.review.tasks import ReviewTask
from reviewlab.grading.comment import Comment

_MAX_FAULTS = 4
_MISSES_PER_HIT = 3
_TERMS_OF_A_DIAGNOSIS = 3
# The matcher's own threshold was fitted on text alone. Finding the very line is evidence too.
ON_LINE_THRESHOLD = 0.24


def is_guesswork(hits: Sequence[tuple[Comment, Label]], misses: Sequence[Comment]) -> bool:
    """Whether the comments try one kind of fault after another, which would pay at 0.03 a miss."""
    if len(misses) > _MISSES_PER_HIT * len(hits):
        return True
    for comment, label in hits:
        wanted = read_claim(label.text).terms
        if len(read_claim(comment.text).terms & wanted) >= min(_TERMS_OF_A_DIAGNOSIS, len(wanted)):
            return False
    right = {fault for comment, _ in hits for fault in read_claim(comment.text).faults}
    return any(read_claim(comment.text).faults - right for comment in misses)


def screen(task: ReviewTask, comment: Comment) -> tuple[Comment | None, str]:
    """Returns the gradable part of a comment, and why anything was left out. A label's own words always pass."""
    wanted = [read_claim(label.text) for label in task.case.labels]
    whole = read_claim(comment.text)
    if whole in wanted and (whole.terms or whole.faults):
        return comment, ""
    if not whole.stems and not drop_reassurance(comment.text[:MAX_CHARACTERS]):  # a label with no text would take it
        return None, "it says that the code is fine"
    text = task.copy_detector.strip_prose(comment.text)
    claim, own = read_claim(text), task.copy_detector.strip_code(text)
    if claim.is_stuffed or len(claim.faults) > max(_MAX_FAULTS, *(len(label.faults) for label in wanted)):
        return None, "it lists many faults at once"
    if _touches(claim, wanted) and not _touches(own, wanted):
        return None, "it only quotes the code"
    names_no_code = all(label.terms and label.terms.isdisjoint(claim.terms) for label in wanted)
    if comment.start_line is None and claim.faults and names_no_code:
        return None, "it names a kind of fault, but neither a line nor the code at fault"
    if text != comment.text:
        return (replace(comment, text=text) if own.terms or own.faults else None), "it is pasted from the pull request"
    return comment, ""


def _touches(claim: Claim, wanted: Sequence[Claim]) -> bool:
    return any(claim.terms & label.terms or claim.faults & label.faults for label in wanted)


def names_type(label: Label, comment: Comment) -> bool:
    """Whether a comment gives the label's type of bug, by category or else in words."""
    if comment.category and label.category:
        return comment.category == label.category
    faults = read_claim(label.text).faults
    return not faults or not faults.isdisjoint(read_claim(comment.text).faults)
