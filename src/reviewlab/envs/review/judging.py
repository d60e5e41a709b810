"""Pairs an episode's comments with its labels."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewlab.envs.review.screening import ON_LINE_THRESHOLD, is_guesswork, screen
from reviewlab.envs.review.tasks import ReviewTask
from reviewlab.grading.comment import Comment
from reviewlab.grading.grader import TextJudge, grade


class Judgement(NamedTuple):
    """A comment, the index of the label that it matches if any, and why."""

    comment: Comment
    label: int | None
    is_located: bool
    why: str


def judge_comments(task: ReviewTask, comments: Sequence[Comment], judge: TextJudge | None = None) -> list[Judgement]:
    if not (comments and task.case.labels):
        return [Judgement(comment, None, False, "this change has no known defect") for comment in comments]
    judgements, offered, places = [], [], []
    # The screening makes up for what the matcher cannot see. A judge is not asked about a label with no text.
    is_judged = judge and all(label.text for label in task.case.labels)
    for index, comment in enumerate(comments):
        own, objection = (comment, "") if is_judged else screen(task, comment)
        judgements.append(Judgement(comment, None, False, objection))
        if own:
            offered.append(own)
            places.append(index)
    blocks_of = task.workspace.blocks_of
    verdict = grade(
        offered, task.case, allow_unplaced=True, on_line_threshold=ON_LINE_THRESHOLD, blocks_of=blocks_of, judge=judge
    )
    for number, why in verdict.extra.items():
        index = places[number]
        judgements[index] = Judgement(comments[index], None, False, judgements[index].why or why)
    for match in verdict.matches:
        index = places[match.comment]
        judgements[index] = Judgement(comments[index], match.label, match.is_located, match.explanation)
    return judgements


def are_guesses(task: ReviewTask, judgements: Sequence[Judgement]) -> bool:
    hits = [(comment, task.case.labels[label]) for comment, label, _, _ in judgements if label is not None]
    return is_guesswork(hits, [judgement.comment for judgement in judgements if judgement.label is None])
