"""Tells a tree how its text was edited, so that the parser can reuse the parts that stay the same."""

from collections.abc import Collection
from io import BytesIO
from itertools import accumulate

import tree_sitter


def edit_lines(
    tree: tree_sitter.Tree, before: bytes, after: bytes, removed: Collection[int], added: Collection[int]
) -> tree_sitter.Tree | None:
    """A copy of `before`'s tree, marked with the edits. None if these lines, from 1, are not the whole difference."""
    old_offsets, new_offsets = _list_offsets(before), _list_offsets(after)
    # An edit is given as whole lines, with their ends.
    if max(removed, default=0) >= len(old_offsets) or max(added, default=0) >= len(new_offsets):
        return None
    tree = tree.copy()
    old_row = new_row = 0
    old_lines, new_lines = sorted(removed, reverse=True), sorted(added, reverse=True)
    while old_lines or new_lines:
        kept = min(lines[-1] - 1 - row for lines, row in ((old_lines, old_row), (new_lines, new_row)) if lines)
        old_start, new_start = old_row + kept, new_row + kept
        if old_start >= len(old_offsets) or new_start >= len(new_offsets):
            return None
        start = new_offsets[new_start]
        if before[old_offsets[old_row] : old_offsets[old_start]] != after[new_offsets[new_row] : start]:
            return None
        old_row, new_row = _skip(old_start, old_lines), _skip(new_start, new_lines)
        tree.edit(
            start_byte=start,
            old_end_byte=start + old_offsets[old_row] - old_offsets[old_start],
            new_end_byte=new_offsets[new_row],
            start_point=(new_start, 0),
            old_end_point=(new_start + old_row - old_start, 0),
            new_end_point=(new_row, 0),
        )
    return tree if before[old_offsets[old_row] :] == after[new_offsets[new_row] :] else None


def _list_offsets(data: bytes) -> list[int]:
    """Where each line starts."""
    return [0, *accumulate(map(len, BytesIO(data[: data.rfind(b"\n") + 1])))]


def _skip(row: int, changed: list[int]) -> int:
    """The first row from here, counted from 0, that is not changed. Pops the lines that it passes."""
    while changed and changed[-1] == row + 1:
        row = changed.pop()
    return row
