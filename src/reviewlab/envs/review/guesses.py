"""What the environment asks of an episode's comments together, and of the type that they give a bug."""

from collections.abc import Sequence

from reviewlab.core.case import Label
from reviewlab.core.matching.claim import Claim, read_claim
from reviewlab.core.matching.reference import read_reference
from reviewlab.grading.comment import Comment

_MISSES_PER_HIT = 3
_TERMS_OF_A_DIAGNOSIS = 3


def is_guesswork(hits: Sequence[tuple[Comment, Label]], misses: Sequence[Comment]) -> bool:
    """Whether the comments try one kind of fault after another, which would pay at 0.03 a miss."""
    if len(misses) > _MISSES_PER_HIT * len(hits):
        return True
    for comment, label in hits:
        wanted = _read_label(label).terms
        if len(read_claim(comment.text).terms & wanted) >= min(_TERMS_OF_A_DIAGNOSIS, len(wanted)):
            return False
    right = {fault for comment, _ in hits for fault in read_claim(comment.text).faults}
    return any(read_claim(comment.text).faults - right for comment in misses)


def names_type(label: Label, comment: Comment) -> bool:
    """Whether a comment gives the label's type of bug: by category, or else by naming no other kind of fault."""
    if comment.category and label.category:
        return comment.category == label.category
    wanted, named = _read_label(label).faults, read_claim(comment.text).faults
    return not (wanted and named) or not wanted.isdisjoint(named)


def _read_label(label: Label) -> Claim:
    return read_reference((label.text, *label.statements)).pooled
