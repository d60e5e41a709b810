"""The grader: pairs comments with labels, one to one, on place and claim together."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from reviewlab.core.case import Case, Label
from reviewlab.core.change import FileChange
from reviewlab.core.finding import Finding
from reviewlab.core.matching import assign
from reviewlab.core.review import Decision, Review
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import BlocksOf, DiffBlock, Fit, compare_places, find_changed_blocks, format_place
from reviewlab.grading.replacements import FixCheck, check_replacements, has_one_right_fix
from reviewlab.grading.texts import compare_text
from reviewlab.grading.verdict import Grade, Match, classify_case

TextJudge = Callable[[Label, str], Fit]


class _PairScore(NamedTuple):
    """How well one comment fits one label. A `score` of 0 is no match."""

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
    blocks_of: BlocksOf | None = None,
    judge: TextJudge | None = None,
    fix_checks: Iterable[FixCheck] | None = None,
    require_known_fix: bool = False,
) -> Grade:
    """Grades a review, or bare findings and their `decision`.

    A reviewer that `abstained` gave no decision where one was due, which counts as a wrong one.
    With `allow_unplaced`, a comment that gives no place may match on its claim alone; a wrong place never matches.
    `blocks_of` gives the changed blocks of a file, for a case whose code has been left out.
    A `judge` compares texts in place of the matcher, and is asked only about a comment whose place fits.
    A right replacement matches whatever its text, and a wrong one never. `fix_checks` are their results, if those are
    at hand. One that is not the known fix is wrong for a fault that was made from it, or with `require_known_fix`.
    """
    if isinstance(answer, Review):
        decision, abstained, answer = answer.decision, answer.decision is None, answer.findings
    comments = tuple(item if isinstance(item, Comment) else Comment.of(item) for item in answer)
    blocks_of = blocks_of or _cache_blocks(case)
    compare = partial(_compare, case, blocks_of=blocks_of, allow_unplaced=allow_unplaced, judge=judge)
    checks = check_replacements(case, comments) if fix_checks is None else fix_checks
    by_pair = {(check.label, check.comment): check for check in checks}
    pairs = []
    for i, label in enumerate(case.labels):
        is_strict = require_known_fix or has_one_right_fix(case, label)
        pairs.append([compare(label, comment, by_pair.get((i, j)), is_strict) for j, comment in enumerate(comments)])
    chosen = _assign(case.labels, comments, pairs)
    found, used = {label for label, _ in chosen}, {comment for _, comment in chosen}
    return Grade(
        classify_case(case),
        case.labels,
        comments,
        tuple(Match(i, j, pairs[i][j].is_located, pairs[i][j].explanation) for i, j in chosen),
        {i: _explain_unmatched(row, "comment") for i, row in enumerate(pairs) if i not in found},
        {j: _explain_unmatched([row[j] for row in pairs], "label") for j in range(len(comments)) if j not in used},
        decision == case.decision if (decision or abstained) and case.decision else None,
        frozenset(j for (i, j), check in by_pair.items() if check.outcome == "partial" and i in found) - used,
    )


def _cache_blocks(case: Case) -> BlocksOf:
    """Diffs each file on first use: most grades need no diff, and training asks for thousands a second."""

    @cache
    def blocks_of(path: str) -> Sequence[DiffBlock]:
        texts = case.files.get(path)
        return find_changed_blocks(FileChange.from_texts(path, texts.before, texts.after)) if texts else ()

    return blocks_of


def _compare(
    case: Case,
    label: Label,
    comment: Comment,
    check: FixCheck | None,
    is_strict: bool,
    blocks_of: BlocksOf,
    allow_unplaced: bool,
    judge: TextJudge | None,
) -> _PairScore:
    if check and check.is_right:
        return _PairScore(1, True, check.explanation)
    place = compare_places(label, comment, blocks_of) if label.path else None
    if place and not place.score:
        return _PairScore(0, False, place.explanation, comment.path != label.path)
    if check and check.is_wrong(is_strict):
        return _PairScore(0, place is not None, check.explanation)
    if not place and not (label.text and (allow_unplaced or not label.path)):
        return _PairScore(0, False, "without a place to compare")
    fits = [place] if place else []
    if judge and label.text:
        fits.append(judge(label, comment.text))
    else:
        fits.append(compare_text(case, label, comment, is_located=bool(place and label.start_line)))
    score = sum(fit.score for fit in fits) / 2 if all(fit.score for fit in fits) else 0
    return _PairScore(score, place is not None, "; ".join(fit.explanation for fit in fits))


def _assign(
    labels: Sequence[Label], comments: Sequence[Comment], pairs: Sequence[Sequence[_PairScore]]
) -> list[tuple[int, int]]:
    """Matches as many labels with text as possible, then as many other labels, and then the closest fits."""
    step = len(labels) + 1
    bonuses = [2 * step * step if label.text else step for label in labels]
    columns = [
        tuple(row[index].score and row[index].score + bonus for row, bonus in zip(pairs, bonuses, strict=True))
        for index in range(len(comments))
    ]
    # A repeated comment may match only the labels that it fits best, or its copies would collect the others too.
    keys = [(format_place(comment), comment.text, column) for comment, column in zip(comments, columns, strict=True)]
    copies = Counter(keys)
    for index, column in enumerate(columns):
        if copies[keys[index]] > 1:
            columns[index] = tuple(weight if weight == max(column) else 0 for weight in column)
    return assign(list(zip(*columns, strict=True)))


def _explain_unmatched(pairs: Sequence[_PairScore], other: str) -> str:
    if not pairs:
        return f"there is no {other}"
    nearest = max(pairs, key=lambda pair: (pair.score, pair.is_located, not pair.is_in_another_file))
    if nearest.score:
        return f"the {other} that fits it is already matched"
    if other == "label" and len(pairs) == 1 and nearest.is_located:
        return nearest.explanation
    return f"the best {other}: {nearest.explanation}"
