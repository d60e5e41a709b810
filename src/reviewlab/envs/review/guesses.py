"""What the environment asks of an episode's comments together, and of the type that they give a bug."""

from collections.abc import Sequence

from reviewlab.core.case import Label
from reviewlab.core.matching.claim import MAX_CHARACTERS, read_claim
from reviewlab.core.matching.diagnosis import judge_diagnosis
from reviewlab.core.matching.quotes import read_quotes
from reviewlab.core.matching.reference import Reference, read_reference
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import NEARBY_LINES

_MISSES_PER_HIT = 3
_TERMS_OF_A_DIAGNOSIS = 3


def is_guesswork(hits: Sequence[tuple[Comment, Label]], misses: Sequence[Comment]) -> bool:
    """Whether the comments try one kind of fault after another, which would pay at 0.03 a miss."""
    if len(misses) > _MISSES_PER_HIT * len(hits):
        return True
    if any(_is_second_try(miss, label) for _, label in hits for miss in misses):
        return True
    for comment, label in hits:
        wanted = _read_label(label).pooled.terms
        if len(read_claim(comment.text).terms & wanted) >= min(_TERMS_OF_A_DIAGNOSIS, len(wanted)):
            return False
    right = {fault for comment, _ in hits for fault in read_claim(comment.text).faults}
    return any(read_claim(comment.text).faults - right for comment in misses)


def names_type(label: Label, comment: Comment) -> bool:
    """Whether a comment gives the label's type of bug: by category, or else by naming no other kind of fault."""
    if comment.category and label.category:
        return comment.category == label.category
    wanted, named = _read_label(label).pooled.faults, read_claim(comment.text).faults
    return not (wanted and named) or not wanted.isdisjoint(named)


def _is_second_try(miss: Comment, label: Label) -> bool:
    """Whether a comment gives another diagnosis of a one-token slip. There are too few to allow more than one."""
    reference = _read_label(label)
    is_far = miss.start_line and label.start_line and abs(miss.start_line - label.start_line) > NEARBY_LINES
    if not reference.is_exact or is_far or miss.path not in (None, label.path):
        return False
    proposes = any(quote.role != "mentioned" for quote in read_quotes(miss.text[:MAX_CHARACTERS]))
    return bool(proposes or read_claim(miss.text).faults) and not judge_diagnosis(reference, miss.text).matches


def _read_label(label: Label) -> Reference:
    return read_reference((label.text, *label.statements))
