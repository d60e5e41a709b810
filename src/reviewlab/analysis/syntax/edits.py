"""Tells a tree how its text was edited, so that the parser can reuse the parts that stay the same."""

from collections.abc import Collection
from itertools import accumulate

import tree_sitter


def edit_lines(
    tree: tree_sitter.Tree, before: bytes, after: bytes, removed: Collection[int], added: Collection[int]
) -> tree_sitter.Tree | None:
    """A copy of `before`'s tree, marked with the edits. None if these lines, from 1, are not the whole difference."""
    old, new = before.split(b"\n"), after.split(b"\n")
    # An edit is given as whole lines, with their ends.
    if len(old) in removed or len(new) in added or _keep(old, removed) != _keep(new, added):
        return None
    old_offsets, new_offsets = ([0, *accumulate([len(line) + 1 for line in lines])] for lines in (old, new))
    tree = tree.copy()
    old_row = new_row = 0
    while old_row < len(old):
        if old_row + 1 in removed or new_row + 1 in added:
            old_end, new_end = _skip(old_row, removed), _skip(new_row, added)
            start = new_offsets[new_row]
            tree.edit(
                start_byte=start,
                old_end_byte=start + old_offsets[old_end] - old_offsets[old_row],
                new_end_byte=new_offsets[new_end],
                start_point=(new_row, 0),
                old_end_point=(new_row + old_end - old_row, 0),
                new_end_point=(new_end, 0),
            )
            old_row, new_row = old_end, new_end
        old_row, new_row = old_row + 1, new_row + 1
    return tree


def _keep(lines: list[bytes], changed: Collection[int]) -> list[bytes]:
    return [line for number, line in enumerate(lines, 1) if number not in changed]


def _skip(row: int, changed: Collection[int]) -> int:
    """The first row from here, counted from 0, that is not changed."""
    while row + 1 in changed:
        row += 1
    return row
