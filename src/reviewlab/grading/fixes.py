"""Checks a proposed edit against the fix that a label holds."""

from collections.abc import Iterable
from typing import Literal

from reviewlab.core.case import Case, Edit, Label
from reviewlab.core.text import split_lines

FixResult = Literal["right", "wrong", "unknown"]


def check_fix(case: Case, label: Label, edit: Edit) -> FixResult:
    """Whether `edit` gives the code that the label's fix gives. It is unknown without the fix or the code."""
    texts = case.files.get(edit.path)
    if not (label.fix and texts and texts.after):
        return "unknown"
    right = apply_edits(texts.after, [fix for fix in label.fix if fix.path == edit.path])
    return "right" if "".join(apply_edits(texts.after, [edit]).split()) == "".join(right.split()) else "wrong"


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Applies edits to the text of their file. They must not overlap."""
    lines = split_lines(text)
    for edit in sorted(edits, key=lambda edit: (edit.start_line, edit.end_line), reverse=True):
        lines[edit.start_line - 1 : edit.end_line] = [] if edit.text is None else [edit.text]
    return "".join(line + "\n" for line in lines)
