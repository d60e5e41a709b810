"""Compares the places of a comment and a label, even if one counts old lines and the other new."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from reviewlab.core.case import Label
from reviewlab.core.change import FileChange
from reviewlab.core.text import count
from reviewlab.grading.comment import Comment

NEARBY_LINES = 3
WIDEST_COMMENT = 30  # in lines; one that spans more, and more than its label, has pointed at nothing


class DiffBlock(NamedTuple):
    """A run of changed lines. Each end is the first line after it."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


BlocksOf = Callable[[str], Sequence[DiffBlock]]


class Fit(NamedTuple):
    """How well a place or a claim matches, from 0 for no match to 1."""

    score: float
    explanation: str


def find_changed_blocks(file: FileChange) -> tuple[DiffBlock, ...]:
    blocks = []
    for hunk in file.hunks:
        for is_changed, run in groupby(hunk.rows(), lambda row: row.mark != " "):
            if is_changed:
                rows = list(run)
                old, new, removed = rows[0].old, rows[0].new, sum(row.mark == "-" for row in rows)
                blocks.append(DiffBlock(old, old + removed, new, new + len(rows) - removed))
    return tuple(blocks)


def compare_places(label: Label, comment: Comment, blocks_of: BlocksOf) -> Fit | None:
    """Scores a comment's place against a label that has a path. None if the comment gives too little to tell."""
    if comment.path is None:
        return None
    if comment.path != label.path:
        return Fit(0, "in another file")
    if label.start_line is None:
        return Fit(1, "in the same file")
    if comment.start_line is None:
        return None
    wanted, given = _get_lines(label), _get_lines(comment)
    if len(given) > max(WIDEST_COMMENT, len(wanted) + 2 * NEARBY_LINES):
        return Fit(0, f"spread over {len(given):,} lines")
    if label.side != comment.side:
        if label.side == "old":
            wanted = _map_to_new_side(wanted, blocks_of(comment.path))
        else:
            given = _map_to_new_side(given, blocks_of(comment.path))
    gap = max(wanted[0] - given[-1], given[0] - wanted[-1], 0)
    return Fit(max(1 - gap / (NEARBY_LINES + 1), 0), f"{count(gap, 'line')} away" if gap else "on the same lines")


def format_place(item: Label | Comment) -> str:
    if item.path is None or item.start_line is None:
        return item.path or "no place"
    lines = _get_lines(item)
    return f"{item.path}:{lines[0]}{f'-{lines[-1]}' if len(lines) > 1 else ''}{' (old)' if item.side == 'old' else ''}"


def _get_lines(item: Label | Comment) -> range:
    start = item.start_line or 1
    return range(start, max(item.end_line or start, start) + 1)


def _map_to_new_side(old: range, blocks: Sequence[DiffBlock]) -> range:
    return range(_map_line(old[0], blocks)[0], _map_line(old[-1], blocks)[-1] + 1)


def _map_line(old_line: int, blocks: Sequence[DiffBlock]) -> range:
    """Where an old line is after the change: itself, the lines that replaced it, or the line after its removal."""
    shift = 0
    for block in blocks:
        if old_line < block.old_start:
            break
        if old_line < block.old_end:
            return range(block.new_start, max(block.new_end, block.new_start + 1))
        shift = block.new_end - block.old_end
    return range(old_line + shift, old_line + shift + 1)
