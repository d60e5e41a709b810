"""Pairs an episode's comments with its labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reviewlab.core.case import Label
from reviewlab.envs.review.screening import ON_LINE_THRESHOLD, is_guesswork, screen
from reviewlab.envs.review.tasks import ReviewTask
from reviewlab.grading.comment import Comment
from reviewlab.grading.grader import TextJudge, grade
from reviewlab.grading.replacements import FixCheck, check_replacements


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


def judge_comments(task: ReviewTask, comments: Sequence[Comment], judge: TextJudge | None = None) -> list[Judgement]:
    if not (comments and task.case.labels):
        return [Judgement(comment, None, False, "this change has no known defect") for comment in comments]
    checks = check_replacements(task.case, comments, None)
    verified = {(check.label, check.comment) for check in checks if check.is_right}
    partial = {check.comment for check in checks if check.outcome == "partial"}
    wrong = Counter(check.comment for check in checks if check.is_wrong(is_strict=True))
    decided = {index for _, index in verified} | {index for index in wrong if wrong[index] == len(task.case.labels)}
    # The screening makes up for what the matcher cannot see. A judge is not asked about a label with no text.
    is_judged = judge and all(label.text for label in task.case.labels)
    judgements, offered, places = [], [], []
    for index, comment in enumerate(comments):
        own, objection = (comment, "") if is_judged or index in decided else screen(task, comment)
        judgements.append(Judgement(comment, None, False, objection))
        if own or index in partial:
            offered.append(own or replace(comment, text="", path=None))
            places.append(index)
    verdict = grade(
        offered,
        task.case,
        allow_unplaced=True,
        on_line_threshold=ON_LINE_THRESHOLD,
        blocks_of=task.workspace.blocks_of,
        judge=judge,
        fix_checks=_renumber(checks, places),
        # A reward that fell back on the text would teach a policy that any code will do.
        require_known_fix=True,
    )
    for number, why in verdict.extra.items():
        index, is_supporting = places[number], number in verdict.supporting
        why = "its replacement is another part of the fix" if is_supporting else judgements[index].why or why
        judgements[index] = Judgement(comments[index], None, False, why, is_supporting=is_supporting)
    for label, number, is_located, why in verdict.matches:
        index = places[number]
        judgements[index] = Judgement(comments[index], label, is_located, why, (label, index) in verified)
    return judgements


def _renumber(checks: Sequence[FixCheck], kept: Sequence[int]) -> list[FixCheck]:
    return [replace(check, comment=kept.index(check.comment)) for check in checks if check.comment in kept]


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
