"""Compares what a comment says with what is known of a label's fault. The benchmark and the environment share it."""

from dataclasses import replace
from functools import lru_cache

from reviewlab.core.case import Case, Label
from reviewlab.core.matching.claim import read_claim
from reviewlab.core.matching.diagnosis import judge_diagnosis, judge_undescribed
from reviewlab.core.matching.reference import FaultyCode, Reference, read_reference
from reviewlab.core.text import split_lines
from reviewlab.grading.comment import Comment
from reviewlab.grading.copying import strip_pasted
from reviewlab.grading.places import NEARBY_LINES, Fit

_MOST_LINES = 100


def compare_text(case: Case, label: Label, comment: Comment, *, is_located: bool) -> Fit:
    """Scores a comment's text against a label. One that `is_located` there is also read against the code."""
    text = comment.text if comment.text in (label.text, *label.statements) else strip_pasted(comment.text, case)
    if not (label.text or label.fix_subject or case.basis == "reversed-fix"):
        label = replace(label, fix=())  # its author asked only for the place, which is all that a classifier gives
    reference = _read_label(label, _get_text(case, label.path))
    if reference.is_exact and (comment.end_line or 0) - (comment.start_line or 0) > 2 * NEARBY_LINES:
        is_located = False  # a slip is on one line, and a long range does not say which
    match = (
        judge_diagnosis(reference, text, is_located=is_located) if label.text else judge_undescribed(reference, text)
    )
    if not match.matches:
        why = f"too little in common ({match.explanation})" if match.score else match.explanation
        return Fit(0, why if text == comment.text else "it is pasted from the pull request")
    terms = reference.pooled.terms
    if comment.start_line is None and label.start_line and terms and terms.isdisjoint(read_claim(text).terms):
        return Fit(0, "it names a kind of fault, but neither a line nor the code at fault")
    return Fit(match.score, match.explanation)


def excerpt_code(case: Case) -> dict[str, str]:
    """Each labelled file, blank but for the lines that `compare_text` reads. It may stand in the case's `context`."""
    excerpts = {}
    for path in sorted({label.path for label in case.labels if label.path}):
        kept = {line for label in case.labels if label.path == path for line in _list_lines_read(label)}
        lines = enumerate(split_lines(_get_text(case, path)), 1)
        excerpts[path] = "\n".join(line if number in kept else "" for number, line in lines).rstrip("\n")
    return excerpts


def _get_text(case: Case, path: str | None) -> str:
    return (case.files[path].after or "") if path in case.files else case.context.get(path or "", "")


def _list_lines_read(label: Label) -> set[int]:
    lines = _list_faulty_lines(label)
    if not label.text:  # a fix that only inserts has no faulty line, and quoting its neighbours must not count
        lines |= {edit.start_line for edit in label.fix if edit.path == label.path}
    return {line + step for line in lines for step in range(-NEARBY_LINES, NEARBY_LINES + 1)}


@lru_cache(maxsize=1024)
def _read_label(label: Label, after: str) -> Reference:
    texts = (label.text, *label.statements) if label.text else (label.fix_subject,)
    lines = dict(enumerate(split_lines(after), 1))
    faulty = {number: lines.get(number, "") for number in sorted(_list_faulty_lines(label))}
    fixed = dict(faulty)
    edits = [edit for edit in label.fix if edit.path == label.path]
    for edit in edits:
        fixed |= dict.fromkeys(range(edit.start_line, edit.end_line + 1), "")
    for edit in edits:
        fixed[edit.start_line] = f"{edit.text or ''}\n{fixed.get(edit.start_line, '')}"
    nearby = (lines.get(number, "") for number in sorted(_list_lines_read(label)))
    right = "\n".join(fixed[number] for number in sorted(fixed)) if edits and after else None
    return read_reference(texts, FaultyCode("\n".join(faulty.values()).strip(), "\n".join(nearby), right))


def _list_faulty_lines(label: Label) -> set[int]:
    """The lines of the new file that the label points to or that its fix replaces."""
    spans = [(edit.start_line, edit.end_line) for edit in label.fix if edit.path == label.path]
    if label.start_line and label.side == "new":
        spans.append((label.start_line, label.end_line or label.start_line))
    return {line for start, end in spans for line in range(start, min(end, start + _MOST_LINES) + 1)}
