"""Tells the lines that a fix was made for from identical ones elsewhere. The reviewed text itself is not kept."""

import re
from difflib import SequenceMatcher

from reviewlab.core.finding import Fix
from reviewlab.core.project import Tree
from reviewlab.core.text import decode, split_lines
from reviewlab.engine.fixes.drafts import Edit
from reviewlab.engine.fixes.source import Refusal
from reviewlab.engine.prove.outlines import around

_RESEMBLANCE = 0.7


def check_identity(edit: Edit, base: Tree, latest: Tree) -> None:
    """Raises `Refusal` on any sign of a lookalike. `latest` is the commit that is checked out."""
    path, fix = edit.source.path, edit.fix
    if edit.span.start + 1 == fix.start_line:
        is_other = _slid_into_place(edit, fix, base.read(path) or "")
    else:
        origins = _origins(latest.read(path) or "", edit.source.lines)
        is_other = origins.get(edit.span.start + 1, fix.start_line) != fix.start_line or _was_reworded(
            edit, fix, origins
        )
    if is_other or _is_in_another_function(edit, fix):
        raise Refusal(
            f"its lines have changed or moved, and those at line {edit.span.start + 1} may only look the same; "
            "review again"
        )


def _origins(earlier: str, lines: list[str]) -> dict[int, int]:
    """For each line that is as it was, its earlier number."""
    blocks = SequenceMatcher(None, split_lines(earlier), lines).get_matching_blocks()
    return {new + step: old + step for old, new, size in blocks for step in range(1, size + 1)}


def _slid_into_place(edit: Edit, fix: Fix, base: str) -> bool:
    """A definition that the change never touched had no finding."""
    own = around(edit.source.path, decode(edit.source.data), fix.start_line)[-1:]
    was_at = _origins(base, edit.source.lines).get(fix.start_line, fix.start_line)
    return was_at != fix.start_line and any(each.text in base for each in own)


def _was_reworded(edit: Edit, fix: Fix, origins: dict[int, int]) -> bool:
    """Whether an edited line, nearer to the finding's place, reads like the original mended by hand."""
    reach, original = abs(edit.span.start + 1 - fix.start_line), split_lines(fix.original + "\n")
    near = [
        text
        for line, text in enumerate(edit.source.lines, 1)
        if abs(line - fix.start_line) < reach and line not in origins and text not in original
    ]
    return any(SequenceMatcher(None, text.strip(), original[0].strip()).ratio() > _RESEMBLANCE for text in near)


def _is_in_another_function(edit: Edit, fix: Fix) -> bool:
    """A model's finding carries the function that it stood in."""
    bodies = [
        each
        for each in edit.finding.evidence
        if each.path == edit.source.path and (each.start_line or 0) < fix.start_line <= (each.end_line or 0)
    ]
    known = {name for each in bodies for name in re.findall(r"(\w+) *[(<\[=:]", each.text)}
    # A part of a long function lacks its header, so only the note names it.
    known |= {name for each in bodies for name in re.findall(r"(\w+)`", each.note)}
    holders = around(edit.source.path, decode(edit.source.data), edit.span.start + 1)
    names = {each.name for each in holders if each.kind == "function" and each.name}
    return bool(known and names) and names.isdisjoint(known)
