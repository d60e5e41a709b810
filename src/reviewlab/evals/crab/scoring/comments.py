"""Scoring a comment: CRAB's three measures, and the grader's verdict."""

from dataclasses import asdict, replace

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.entry import CrabComment, DatasetEntry
from reviewlab.evals.crab.exports.training import label_of
from reviewlab.evals.crab.paraphrases import compute_bleu
from reviewlab.evals.crab.scoring.scorecard import TaskScore
from reviewlab.evals.crab.scoring.submissions import SubmittedComment
from reviewlab.grading.comment import Comment
from reviewlab.grading.grader import TextJudge, grade


def score_comment(entry: DatasetEntry, proposal: SubmittedComment, judge: TextJudge | None = None) -> TaskScore:
    reference = entry.comments[0]
    wordings = [reference.body, *reference.paraphrases]
    scores = [round(compute_bleu(proposal.body, text), 2) for text in wordings]
    lines = CrabComment(proposal.body, proposal.path, proposal.from_, proposal.to).lines
    is_right_file = proposal.path == reference.file
    distance: int | str = "NA"
    if is_right_file and lines and reference.lines:
        distance = max(lines[0] - reference.lines[1], reference.lines[0] - lines[1], 0)
    measures = {
        "max_bleu_score": max(scores),
        "bleu_scores": scores,
        "proposed_comment": asdict(proposal),
        "correct_file": is_right_file,
        "distance": distance,
    }
    if not proposal.body.strip():
        return TaskScore("missed", "the comment is empty", measures)
    label = label_of(entry)  # a submission has no side, so it takes the reviewer's
    comment = Comment(proposal.body, proposal.path, label.side, *(lines or (None, None)))
    # A comment such as "Why?" makes no claim to compare. For its very words, the place alone decides.
    is_copy = proposal.body.split() in [text.split() for text in wordings]
    texts = [""] if is_copy else [text for text in wordings if text.strip()]
    labels = [replace(label, text=text) for text in texts]
    if judge and texts:  # one call for all the wordings
        labels = [replace(label, text=texts[0], statements=tuple(texts[1:]))]
    try:
        grades = [grade([comment], Case(entry.id, {}, labels=(wording,)), judge=judge) for wording in labels]
    except ReviewlabError as error:
        return TaskScore("unscored", str(error), measures)
    if match := next((match for result in grades for match in result.matches), None):
        return TaskScore("solved", match.explanation + "; the same words" * is_copy, measures)
    why = grades[0].missed[0].removeprefix("the best comment: ") if grades else "nothing to compare"
    return TaskScore("missed", why, measures)
