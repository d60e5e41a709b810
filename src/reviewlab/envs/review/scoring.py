"""The final score: the only place where an episode's comments and decision are compared with its labels."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

from reviewlab.core.text import count
from reviewlab.envs.review.explaining import explain_comments
from reviewlab.envs.review.judging import Judgement, judge_comments, list_credited
from reviewlab.envs.review.progress import IRRELEVANT_COST, MAX_POINTS, REPEAT_COST, EpisodeProgress, prorate
from reviewlab.envs.review.tasks import ReviewTask
from reviewlab.grading.grader import TextJudge
from reviewlab.grading.places import format_place

MAX_REWARDED_LABELS = 5

_BUG_TYPE = 1500
_ROOT_CAUSE = 1000
_DECISION = 5000
_BARE_DECISION = 1500  # with full inspection that makes 0.4, below every bundled threshold
_ANY_DECISION = 3000
_OFF_TOPIC_COST = 300
_KEPT_WHEN_WRONG = 0.2  # of at most 0.5
_UNPLACED_SHARE = 0.5
_SHORT_OF_PASSING = 100


class ScoreComponent(NamedTuple):
    """One line of the breakdown. `most` is 0 for a cost."""

    name: str
    points: int
    most: int
    why: str


def score_episode(
    task: ReviewTask, progress: EpisodeProgress, judge: TextJudge | None = None
) -> tuple[int, bool | None, dict[str, Any]]:
    """Returns a finished episode's points, whether it is solved (None with no right answer), and the breakdown."""
    if task.mode == "review_only":
        why = "any decision counts" if progress.decision else "the steps ran out before a decision"
        decision = ScoreComponent("decision", _ANY_DECISION * bool(progress.decision), _ANY_DECISION, why)
        summary = "This change has no labels, so the score measures coverage and not correctness."
        return _finalize(task, progress, [*_score_inspection(progress), decision], [], None, summary)

    judgements = judge_comments(task, progress.comments, judge)
    # Only the labels can show that a file which seemed unrelated was not, so its cost is refunded now.
    labelled = sum(path in task.labelled_paths for path in progress.irrelevant)
    why = f"{count(labelled, 'file')} that a label points to"
    refund = ScoreComponent("relevant_after_all", IRRELEVANT_COST * labelled, 0, why)
    parts = [*_score_inspection(progress), refund, *_score_comments(task, progress, judgements)]
    if progress.decision not in task.right_decisions:
        given = f"The decision was {progress.decision}" if progress.decision else "The steps ran out"
        summary = f"{given}, and this change called for {task.right_decisions[0]}."
        earned = max(sum(part.points for part in parts), 0)
        parts.append(ScoreComponent("decision", 0, _DECISION, f"it should be {task.right_decisions[0]}"))
        lost = int(earned * _KEPT_WHEN_WRONG) - earned
        parts.append(ScoreComponent("wrong_decision", lost, 0, "a fifth of the rest is kept"))
        return _finalize(task, progress, parts, judgements, False, summary)

    missing_grounds = _find_missing_grounds(task, progress, judgements)
    points = _BARE_DECISION if missing_grounds else _DECISION
    parts.append(ScoreComponent("decision", points, _DECISION, missing_grounds or "right, and with grounds"))
    summary = f"The decision to {progress.decision} was right{f', but {missing_grounds}' if missing_grounds else ''}."
    return _finalize(task, progress, parts, judgements, not missing_grounds, summary)


def _score_inspection(progress: EpisodeProgress) -> list[ScoreComponent]:
    workspace = progress.workspace
    diffs = f"{len(progress.diffs)} of {count(len(workspace.changed), 'diff')} opened"
    files = f"{count(progress.code_files, 'relevant file')} opened, of {progress.code_files_wanted} wanted"
    if workspace.policies:
        files += f"; the policy was {'read' if progress.has_read_policy else 'not read'}"
    return [
        ScoreComponent("diffs", progress.diff_points, progress.max_points.diffs, diffs),
        ScoreComponent("files", progress.file_points, progress.max_points.files, files),
        _charge("irrelevant_inspections", IRRELEVANT_COST, len(progress.irrelevant), "unrelated file"),
        _charge("repeats", REPEAT_COST, progress.repeats, "repeated action"),
    ]


def _charge(name: str, price: int, times: int, noun: str) -> ScoreComponent:
    return ScoreComponent(name, -price * times, 0, count(times, noun))


def _score_comments(
    task: ReviewTask, progress: EpisodeProgress, judgements: Sequence[Judgement]
) -> list[ScoreComponent]:
    labels = task.case.labels
    # Where a change is known to be wrong but not why, no comment can be called off-topic.
    is_judgeable = bool(labels) or task.right_decisions == ("approve",)
    misses = sum(judgement.is_miss for judgement in judgements) if is_judgeable else 0
    off_topic = _charge("off_topic_comments", _OFF_TOPIC_COST, misses, "unmatched comment")
    if not labels:
        is_earned = progress.decision in task.right_decisions and not progress.unread
        why = "there is no defect to name; this goes with reading every changed file and deciding rightly"
        most = _BUG_TYPE + _ROOT_CAUSE
        return [ScoreComponent("nothing_to_report", most * is_earned, most, why), off_topic]

    found = list_credited(task, judgements)
    wanted = min(len(labels), MAX_REWARDED_LABELS)
    typed = sum(judgement.gives_type(label) for label, judgement in found)
    unplaced = sum(bool(label.path) and not judgement.is_located for label, judgement in found)
    explained = prorate(_ROOT_CAUSE, len(found) - unplaced * (1 - _UNPLACED_SHARE), wanted)
    of_all = f"of {count(len(labels), 'defect')}"
    why = f"{len(found)} {of_all} described{f', {unplaced} without a path and line' if unplaced else ''}"
    named = prorate(_BUG_TYPE, typed, wanted)
    bug_type = ScoreComponent("bug_type", named, _BUG_TYPE, f"{typed} {of_all} given the right type")
    return [bug_type, ScoreComponent("root_cause", explained, _ROOT_CAUSE, why), off_topic]


def _find_missing_grounds(task: ReviewTask, progress: EpisodeProgress, judgements: Sequence[Judgement]) -> str:
    """Says why a right decision may have been a guess, or returns "" if it has grounds.

    Blocking needs a matching comment, and any other decision needs the change to have been read.
    """
    if progress.decision == "escalate" and progress.workspace.policies and not progress.has_read_policy:
        return "the policy went unread"
    if progress.decision == "approve" or not task.case.labels:
        return f"{count(progress.unread, 'changed file')} went unread" if progress.unread else ""
    if all(judgement.label is None for judgement in judgements):
        return "no comment described the defect"
    if not list_credited(task, judgements):
        return "the comment that matched was one guess among many"
    return "" if progress.unread < max(len(progress.workspace.changed), 1) else "the change went unread"


def _finalize(
    task: ReviewTask,
    progress: EpisodeProgress,
    parts: list[ScoreComponent],
    judgements: list[Judgement],
    is_right: bool | None,
    summary: str,
) -> tuple[int, bool | None, dict[str, Any]]:
    earned = sum(part.points for part in parts)
    # Many clients tell a pass by the score alone.
    ceiling = ceil(task.pass_threshold * MAX_POINTS) - _SHORT_OF_PASSING if is_right is False else MAX_POINTS
    points = max(min(earned, ceiling), 0)
    if points > earned:
        parts.append(ScoreComponent("floor", points - earned, 0, "a score is never below 0"))
    elif points < earned:
        parts.append(ScoreComponent("ceiling", points - earned, 0, "only a right decision with grounds may pass"))
    found = {judgement.label for judgement in judgements}
    breakdown = {
        "mode": task.mode,
        "summary": summary,
        "pass_threshold": task.pass_threshold,
        "decision": progress.decision,
        "right_decisions": list(task.right_decisions),
        "parts": [
            {"name": name, "score": score / MAX_POINTS, "most": most / MAX_POINTS, "why": why}
            for name, score, most, why in parts
            if score or most
        ],
        "comments": [
            {
                "text": one.comment.text,
                "replacement": one.comment.replacement,
                "place": format_place(one.comment),
                "category": one.comment.category,
                "label": one.label,
                "why": one.why,
                "credit": credit,
                "explanation": explanation,
            }
            for one, (credit, explanation) in zip(judgements, explain_comments(task, judgements), strict=True)
        ],
        "labels": [
            {
                "text": label.text,
                "statements": list(label.statements),
                "place": format_place(label),
                "category": label.category,
                "fix": [vars(edit).copy() for edit in label.fix],
                "found": index in found,
            }
            for index, label in enumerate(task.case.labels)
        ],
    }
    return points, is_right and points / MAX_POINTS >= task.pass_threshold, breakdown
