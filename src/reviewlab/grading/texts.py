"""Compares what a comment says with what a label says."""

from reviewlab.core.case import Case, Label
from reviewlab.core.matching import compare_claims
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import Fit


def compare_text(case: Case, label: Label, comment: Comment, threshold: float) -> Fit:
    """Scores a comment's text against a label that has one. A score below `threshold` is no match."""
    claim = compare_claims(label.text, comment.text)
    if 0 < claim.score < threshold:
        return Fit(0, f"too little in common ({claim.explanation})")
    return Fit(claim.score, claim.explanation)
