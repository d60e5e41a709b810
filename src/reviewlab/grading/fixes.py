"""Compares a proposed edit with the fix that a label holds."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain, combinations
from textwrap import dedent, indent
from typing import Literal, NamedTuple

from reviewlab.core.case import Case, Edit, FileTexts, Label
from reviewlab.core.text import split_lines
from reviewlab.grading.places import NEARBY_LINES
from reviewlab.grading.same_code import find_difference, load_source

FixResult = Literal["right", "wrong", "unknown"]
Mismatch = Literal["different", "unchanged", "broken", "unknown"]

_FENCED = re.compile(r"\s*```[\w+#-]*\n(.*?)\n?[ \t]*```\s*", re.DOTALL)
_MAX_COMBINED = 4  # edits, whose every subset is tried
_SPARE_LENGTH = 2000  # characters, for comments


class Effect(NamedTuple):
    """What an edit does: it makes the known edits in `made` and nothing else, or else has a `mismatch`."""

    made: frozenset[Edit] = frozenset()
    mismatch: Mismatch | None = None


def check_fix(case: Case, label: Label, edit: Edit) -> FixResult:
    """Whether `edit` makes the label's fix. It is unknown without the fix or the code, and for a part of the fix."""
    effect = find_effect(case, label, edit)
    if is_fixed_by(case, label, effect.made):
        return "right"
    return "unknown" if effect.mismatch in (None, "unknown") else "wrong"


def find_effect(case: Case, label: Label, edit: Edit) -> Effect:
    """Compares the file as `edit` leaves it with the file as each part of the known fixes would."""
    text = read_text(case, edit.path)
    if not label.fix or text is None:
        return Effect(mismatch="unknown")
    others = tuple(one for other in case.labels if other is not label for one in other.fix)
    return _find_effect(text, edit, tuple(list_fixes(label)), others)


@lru_cache(maxsize=512)  # the rollouts of a group often agree
def _find_effect(text: str, edit: Edit, fixes: tuple[tuple[Edit, ...], ...], others: tuple[Edit, ...]) -> Effect:
    lines = split_lines(text)
    if not 0 <= edit.start_line - 1 <= edit.end_line <= len(lines):
        return Effect(mismatch="broken")
    known = [*lines[edit.start_line - 1 : edit.end_line], *(one.text or "" for one in chain(*fixes, others))]
    if len(edit.text or "") > 2 * sum(map(len, known)) + _SPARE_LENGTH:  # which could take seconds to parse
        return Effect(mismatch="different")
    faulty = load_source(edit.path, _apply(lines, []))
    offers = [faulty.edit(_apply(lines, [reading])) for reading in _list_readings(lines, edit)]
    goals = {made: faulty.edit(_apply(lines, made)) for made in _list_goals(edit, fixes, others)}
    for made, goal in goals.items():
        if goal.text != faulty.text and any(goal.text == offer.text for offer in offers):
            return Effect(made)
    for made, goal in goals.items():
        if any(goal.is_same(offer) and not faulty.is_same(offer) for offer in offers):
            return Effect(made)
    if faulty.is_same(offers[0]):
        return Effect(mismatch="unchanged")
    if any(goal.may_be_same(offer) and not faulty.may_be_same(offer) for goal in goals.values() for offer in offers):
        return Effect(mismatch="unknown")
    return Effect(mismatch="broken" if all(offer.is_broken for offer in offers) else "different")


def is_fixed_by(case: Case, label: Label, made: frozenset[Edit]) -> bool:
    return bool(made) and any(made.issuperset(list_essential_edits(case, label, fix)) for fix in list_fixes(label))


def list_fixes(label: Label) -> list[tuple[Edit, ...]]:
    return [label.fix, *label.other_fixes] if label.fix else []


def list_essential_edits(case: Case, label: Label, fix: Sequence[Edit]) -> list[Edit]:
    """The edits that show the fault to be understood: those at its place, and the other half of any move.

    The rest, such as an import, follow from them.
    """
    if len(fix) == 1:
        return list(fix)
    start = label.start_line or 0
    own = [edit for edit in fix if edit.path == label.path and start]
    gaps = {edit: measure_gap(edit, start, label.end_line or start) for edit in own}
    nearest = [edit for edit in own if gaps[edit] == min(gaps.values())] or list(fix)
    lines = split_lines(read_text(case, nearest[0].path) or "")
    removed = {line.strip() for edit in nearest for line in lines[edit.start_line - 1 : edit.end_line]}
    removed -= {line.strip() for edit in nearest for line in (edit.text or "").split("\n")}
    moved = {line for line in removed if re.search(r"\w", line)}
    return [edit for edit in fix if edit in nearest or moved & {*map(str.strip, (edit.text or "").split("\n"))}]


def merge_fix(case: Case, label: Label) -> Edit | None:
    """The label's fix as one replacement of whole lines, which is what a comment can carry."""
    if not label.fix:
        return None
    essential = list_essential_edits(case, label, label.fix)
    path, lines = essential[0].path, split_lines(read_text(case, essential[0].path) or "")
    if not lines or any(edit.path != path for edit in essential):
        return None
    start = min(len(lines), *(edit.start_line for edit in essential))
    end = max(start, *(edit.end_line for edit in essential))
    within = [edit for edit in label.fix if edit.path == path and start <= edit.start_line and edit.end_line <= end]
    fixed = split_lines(_apply(lines[:end], within))[start - 1 :]
    return Edit(path, start, end, "\n".join(fixed) + "\n" * (fixed[-1:] == [""]) if fixed else None)


def measure_gap(edit: Edit, start: int, end: int) -> int:
    """How many lines lie from an edit to a range. An insertion touches the lines on both sides of it."""
    first, last = sorted((edit.start_line, edit.end_line))
    return max(first - end, start - last, 0)


def _list_goals(edit: Edit, fixes: Iterable[Sequence[Edit]], others: Sequence[Edit]) -> Iterator[frozenset[Edit]]:
    """The sets of known edits that `edit` may stand for, largest first. It may mend `others` on its way."""
    for fix in fixes:
        own = [one for one in fix if one.path == edit.path]
        extra = [one for one in others if one.path == edit.path and not any(_overlap(one, mine) for mine in own)]
        gaps = {one: measure_gap(one, edit.start_line, edit.end_line) for one in (*own, *extra)}
        near = [one for one, gap in gaps.items() if gap <= NEARBY_LINES]
        if len(near) <= _MAX_COMBINED:
            subsets = [[*subset] for size in range(len(near), 0, -1) for subset in combinations(near, size)]
        else:
            subsets = [near, [one for one in near if not gaps[one]], *([one] for one in near if one in own)]
        # Among repeated lines, the same insertion can be written far from where the fix has it.
        yield from map(frozenset, filter(None, [*subsets, own]))


def _overlap(one: Edit, other: Edit) -> bool:
    return one == other or (one.start_line <= other.end_line and other.start_line <= one.end_line)


def _list_readings(lines: Sequence[str], edit: Edit) -> list[Edit]:
    """The edit as written, and as meant if all its lines or the first lack their indentation. Likeliest first."""
    if edit.text is None:
        return [edit]
    text = edit.text.replace("\r\n", "\n")
    text = (fenced[1] if (fenced := _FENCED.fullmatch(text)) else text).removesuffix("\n")
    code = next((line for line in lines[edit.start_line - 1 :] if line.strip()), "")
    margin = code[: len(code) - len(code.lstrip())]
    flush = dedent(text)
    first = flush.lstrip("\n")
    shifted = margin.removesuffix(first[: len(first) - len(first.lstrip())])
    indented = [indent(flush, shifted), margin + text.lstrip()]
    texts = dict.fromkeys([text, *indented] if text.lstrip("\n")[:1].isspace() else [*indented, text])
    return [Edit(edit.path, edit.start_line, edit.end_line, reading) for reading in texts]


def settle_indentation(text: str, edit: Edit) -> Edit:
    """The likeliest reading of an edit to this text that parses."""
    lines = split_lines(text)
    source, readings = load_source(edit.path, _apply(lines, [])), _list_readings(lines, edit)
    return next((one for one in readings if not source.edit(_apply(lines, [one])).is_broken), readings[0])


def read_text(case: Case, path: str) -> str | None:
    """A file as the change leaves it."""
    text = case.files[path].after if path in case.files else case.context.get(path)
    return text and text.removeprefix("\ufeff")


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Applies edits, which must not overlap, to the text of their file. Every line then ends in a newline."""
    return _apply(split_lines(text), edits)


def _apply(lines: list[str], edits: Iterable[Edit]) -> str:
    lines = lines.copy()
    for edit in sorted(edits, key=lambda edit: (edit.start_line, edit.end_line), reverse=True):
        lines[edit.start_line - 1 : edit.end_line] = [] if edit.text is None else split_lines(edit.text + "\n")
    return "\n".join([*lines, ""])


def find_fix(faulty: Mapping[str, FileTexts], clean: Mapping[str, FileTexts]) -> tuple[Edit, ...]:
    """The edits that turn a change into its clean twin."""
    edits = []
    for path in (path for path in faulty if path in clean and faulty[path].after != clean[path].after):
        wrong, right = (split_lines(files[path].after or "") for files in (faulty, clean))
        first, wrong_end, right_end = find_difference(wrong, right)
        wrong, right = wrong[first:wrong_end], right[first:right_end]
        for tag, start, end, new_start, new_end in SequenceMatcher(None, wrong, right, autojunk=False).get_opcodes():
            if tag != "equal":
                text = None if tag == "delete" else "\n".join(right[new_start:new_end])
                edits.append(Edit(path, first + start + 1, first + end, text))
    return tuple(edits)
