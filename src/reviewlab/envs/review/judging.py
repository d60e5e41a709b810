"""Pairs an episode's comments with its labels."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewlab.core.case import Label
from reviewlab.envs.review.guesses import is_guesswork, names_type
from reviewlab.envs.review.tasks import ReviewTask
from reviewlab.grading.comment import Comment
from reviewlab.grading.grader import TextJudge, grade
from reviewlab.grading.replacements import check_replacements


class Judgement(NamedTuple):
    """A comment, the index of the label that it matches if any, and why.

    It `is_verified` if its replacement is right, and `is_supporting` if that is another part of a fix that was found.
    """

    comment: Comment
    label: int | None
    is_located: bool
    why: str
    is_verified: bool = False
    is_supporting: bool = False

    @property
    def is_miss(self) -> bool:
        return self.label is None and not self.is_supporting

    def gives_type(self, label: Label) -> bool:
        """A right replacement shows the type of bug, unless its comment gives another category."""
        if self.is_verified:
            return None in (self.comment.category, label.category) or self.comment.category == label.category
        return names_type(label, self.comment)


def judge_comments(task: ReviewTask, comments: Sequence[Comment], judge: TextJudge | None = None) -> list[Judgement]:
    if not (comments and task.case.labels):
        return [Judgement(comment, None, False, "this change has no known defect") for comment in comments]
    checks = check_replacements(task.case, comments, task.fix_tester)
    verified = {(check.label, check.comment) for check in checks if check.is_right}
    verdict = grade(
        comments,
        task.case,
        allow_unplaced=True,
        blocks_of=task.workspace.blocks_of,
        judge=judge,
        fix_checks=checks,
        # A reward that fell back on the text would teach a policy that any code will do.
        require_known_fix=True,
    )
    judgements = {}
    for index, why in verdict.extra.items():
        is_supporting = index in verdict.supporting
        why = "its replacement is another part of the fix" if is_supporting else why
        judgements[index] = Judgement(comments[index], None, False, why, is_supporting=is_supporting)
    for label, index, is_located, why in verdict.matches:
        judgements[index] = Judgement(comments[index], label, is_located, why, (label, index) in verified)
    return [judgements[index] for index in range(len(comments))]


def list_credited(task: ReviewTask, judgements: Sequence[Judgement]) -> list[tuple[Label, Judgement]]:
    """The matches that were no lucky guess. A right replacement may come with one wrong one for other lines."""
    hits = [(task.case.labels[one.label], one) for one in judgements if one.label is not None]
    misses = [one.comment for one in judgements if one.is_miss]
    verified = [(label, one) for label, one in hits if one.is_verified]
    described = [(label, one) for label, one in hits if not one.is_verified]
    if len({comment.edit for comment in misses} - {None}) > len(verified):
        verified = []
    if described and is_guesswork([(one.comment, label) for label, one in hits], misses):
        described = []
    return verified + described
