"""The grader: pairs comments with labels, one to one, on place and claim together."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from reviewlab.core.case import Case, Label
from reviewlab.core.change import FileChange
from reviewlab.core.finding import Finding
from reviewlab.core.matching import MATCH_THRESHOLD, ClaimMatch, compare_claims, pair_matches
from reviewlab.core.review import Decision, Review
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import BlocksOf, DiffBlock, Fit, changed_blocks, compare_places, place_of
from reviewlab.grading.verdict import Grade, Match, kind_of


class _Pair(NamedTuple):
    score: float
    is_located: bool
    explanation: str
    is_in_another_file: bool = False


def grade(
    answer: Review | Iterable[Finding | Comment],
    case: Case,
    *,
    decision: Decision | None = None,
    abstained: bool = False,
    allow_unplaced: bool = False,
    on_line_threshold: float = MATCH_THRESHOLD,
    blocks_of: BlocksOf | None = None,
) -> Grade:
    """Grades a review, or bare findings and their `decision`.

    A reviewer that `abstained` gave no decision where one was due, which counts as a wrong one.
    With `allow_unplaced`, a comment that gives no place may match on its claim alone; a wrong place never matches.
    `on_line_threshold` is the score that a claim needs where it stands on its label's own lines.
    `blocks_of` stands in for the case's files, where those are not at hand.
    """
    if isinstance(answer, Review):
        decision, abstained, answer = answer.decision, answer.decision is None, answer.findings
    comments = tuple(each if isinstance(each, Comment) else Comment.of(each) for each in answer)
    blocks_of = blocks_of or _blocks_in(case)
    compare = partial(_compare, blocks_of=blocks_of, allow_unplaced=allow_unplaced, on_line_threshold=on_line_threshold)
    pairs = [[compare(label, each) for each in comments] for label in case.labels]
    chosen = _assign(case.labels, comments, pairs)
    found, used = {label for label, _ in chosen}, {comment for _, comment in chosen}
    return Grade(
        kind_of(case),
        case.labels,
        comments,
        tuple(Match(i, j, pairs[i][j].is_located, pairs[i][j].explanation) for i, j in chosen),
        {i: _why_not(row, "comment") for i, row in enumerate(pairs) if i not in found},
        {j: _why_not([row[j] for row in pairs], "label") for j in range(len(comments)) if j not in used},
        decision == case.decision if (decision or abstained) and case.decision else None,
    )


def _blocks_in(case: Case) -> BlocksOf:
    """Made on demand: most grades need no diff, and a reward is asked for thousands of times a second."""

    @cache
    def blocks_of(path: str) -> Sequence[DiffBlock]:
        texts = case.files.get(path)
        return changed_blocks(FileChange.from_texts(path, texts.before, texts.after)) if texts else ()

    return blocks_of


def _compare(
    label: Label, comment: Comment, blocks_of: BlocksOf, allow_unplaced: bool, on_line_threshold: float
) -> _Pair:
    place = compare_places(label, comment, blocks_of) if label.path else None
    if place and not place.score:
        return _Pair(0, False, place.explanation, comment.path != label.path)
    if not place and not (label.text and (allow_unplaced or not label.path)):
        return _Pair(0, False, "without a place to compare")
    threshold = on_line_threshold if place and place.score == 1 and label.start_line else MATCH_THRESHOLD
    fits = [fit for fit in (place, _compare_claim(label, comment, threshold) if label.text else None) if fit]
    score = sum(fit.score for fit in fits) / 2 if all(fit.score for fit in fits) else 0
    return _Pair(score, place is not None, "; ".join(fit.explanation for fit in fits))


def _compare_claim(label: Label, comment: Comment, threshold: float) -> Fit:
    claim = compare_claims(label.text, comment.text)
    if 0 < claim.score < threshold:
        return Fit(0, f"too little in common ({claim.explanation})")
    return Fit(claim.score, claim.explanation)


def _assign(
    labels: Sequence[Label], comments: Sequence[Comment], pairs: Sequence[Sequence[_Pair]]
) -> list[tuple[int, int]]:
    """As many labels with text as can be answered, then as many others, and then the closest fits."""
    step = len(labels) + 1
    # Equal columns are taken for copies of one comment, so each carries what tells it from the others.
    identities = [f"{place_of(each)} {each.text}" for each in comments]

    def weighed(label: Label, row: Sequence[_Pair]) -> list[ClaimMatch]:
        worth = 2 * step * step if label.text else step
        return [ClaimMatch(x.score and x.score + worth, name) for x, name in zip(row, identities, strict=True)]

    return pair_matches(list(map(weighed, labels, pairs)))


def _why_not(pairs: Sequence[_Pair], other: str) -> str:
    if not pairs:
        return f"there is no {other}"
    nearest = max(pairs, key=lambda pair: (pair.score, pair.is_located, not pair.is_in_another_file))
    if nearest.score:
        return f"the {other} that fits it is already matched"
    return f"the best {other}: {nearest.explanation}"
