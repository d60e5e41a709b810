"""Checks the replacements of a whole review against the fixes of a case."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from reviewlab.core.case import Case, Edit, Label
from reviewlab.grading.comment import Comment
from reviewlab.grading.fixes import find_effect, is_fixed_by, list_essential_edits, list_fixes, measure_gap

Outcome = Literal["restores", "passes", "partial", "different", "unchanged", "broken", "fails", "hedged"]
# Whether a case's killing tests pass with these edits, and no other breaks. None if that could not be found out.
FixTester = Callable[[Case, Sequence[Edit]], bool | None]

_EXPLANATIONS: dict[Outcome, str] = {
    "restores": "its replacement restores the right code",
    "passes": "its replacement makes the failing tests pass",
    "partial": "its replacement is a part of the fix",
    "different": "its replacement is not the known fix",
    "unchanged": "its replacement changes nothing",
    "broken": "its replacement does not fit the file, or does not parse",
    "fails": "the tests fail with its replacement",
    "hedged": "another replacement for the same lines is not the fix",
}
# These faults were made from their fix. A real bug's later fix is one right answer among many.
_MADE_FROM_THE_FIX = (None, "injected", "injected-untested", "model-labelled")


@dataclass(frozen=True)
class FixCheck:
    """What a comment's replacement does about a label, both by index. It needs no code, so a run can store it."""

    label: int
    comment: int
    outcome: Outcome

    @property
    def is_right(self) -> bool:
        return self.outcome in ("restores", "passes")

    def is_wrong(self, is_strict: bool) -> bool:
        """With `is_strict`, anything but the known fix is wrong. Without it, only what is certainly no fix."""
        return self.outcome in ("unchanged", "broken", "fails") or (
            is_strict and self.outcome in ("different", "hedged")
        )

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self.outcome]


def has_one_right_fix(case: Case, label: Label) -> bool:
    return (label.basis or case.basis) in _MADE_FROM_THE_FIX


def check_replacements(
    case: Case, comments: Sequence[Comment], tester: FixTester | None = None
) -> tuple[FixCheck, ...]:
    """Checks every replacement against every label. Where nothing is known, there is no check."""
    if not any(comment.edit for comment in comments):
        return ()
    tester = tester if len(case.labels) == 1 else None  # with more, the tests might fail for another fault
    return tuple(
        FixCheck(index, number, outcome)
        for index, label in enumerate(case.labels)
        if label.fix or tester
        for number, outcome in sorted(_check_label(case, label, comments, tester).items())
    )


def _check_label(case: Case, label: Label, comments: Sequence[Comment], tester: FixTester | None) -> dict[int, Outcome]:
    edits = {number: edit for number, comment in enumerate(comments) if (edit := comment.edit)}
    effects = {number: find_effect(case, label, edit) for number, edit in edits.items()}
    own = {edit for fix in list_fixes(label) for edit in fix}
    outcomes: dict[int, Outcome] = {}
    for number, (made, mismatch) in effects.items():
        if made & own:
            outcomes[number] = "restores" if is_fixed_by(case, label, made) else "partial"
        elif mismatch and mismatch != "unknown":
            outcomes[number] = mismatch
    if set(outcomes.values()) == {"restores"}:
        return outcomes

    places = list(_list_places(case, label))
    at_fault = [number for number, edit in edits.items() if any(_touches(edit, place) for place in places)]
    together = frozenset[Edit]().union(*(effect.made for effect in effects.values()))
    if "restores" not in outcomes.values() and is_fixed_by(case, label, together):
        outcomes[next(number for number in (*at_fault, *outcomes) if outcomes.get(number) == "partial")] = "restores"
    if tester and len({edits[n] for n in at_fault}) == 1 and outcomes.get(at_fault[0], "different") == "different":
        parts = {edits[number] for number, outcome in outcomes.items() if outcome == "partial"}
        if (passes := tester(case, [edits[at_fault[0]], *parts])) is not None:
            outcomes |= dict.fromkeys(at_fault, "passes" if passes else "fails")

    # Otherwise it would pay to try one operator after another, or to back a guess in words with one in code.
    if any(outcomes.get(number) not in (None, "restores", "passes", "partial") for number in at_fault):
        for number in range(len(comments)):
            if outcomes.get(number) in (None, "restores", "partial"):
                outcomes[number] = "hedged"
    return outcomes


def _list_places(case: Case, label: Label) -> Iterator[Edit]:
    if label.path and label.start_line and label.side == "new":
        yield Edit(label.path, label.start_line, label.end_line or label.start_line)
    for fix in list_fixes(label):
        yield from list_essential_edits(case, label, fix)


def _touches(edit: Edit, place: Edit) -> bool:
    return edit.path == place.path and not measure_gap(place, edit.start_line, edit.end_line)
