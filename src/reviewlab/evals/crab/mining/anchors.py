"""Which lines a comment is about, and where those are in the revised code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from reviewlab.core.change import Side
from reviewlab.core.hunks import Row, make_hunks
from reviewlab.core.text import split_lines
from reviewlab.evals.crab.mining.listing import ReviewComment
from reviewlab.evals.crab.mining.outcomes import MiningError
from reviewlab.evals.crab.reasons import FailureReason


@dataclass(frozen=True)
class Anchor:
    """`first` is None for one line. The old side is the base, and the new one the reviewed commit."""

    side: Side
    first: int | None
    last: int


def side_of(comment: ReviewComment) -> Side:
    return "old" if comment.side == "LEFT" else "new"


def find_anchor(comment: ReviewComment, lines: Sequence[str]) -> Anchor:
    """`lines` are those of the comment's side. A range that begins on the other side is cut to its last line."""
    first, last = comment.original_start_line, comment.original_line or _end_of_hunk(comment, lines)
    if last is None and comment.commit_id in ("", comment.original_commit_id):
        first, last = comment.start_line, comment.line
    if last is None:
        raise MiningError(FailureReason.NO_LINES)
    if not 0 < last <= len(lines):
        raise MiningError(FailureReason.NO_LINES, f"The file has no line {last}")
    is_range = first is not None and 0 < first < last and comment.start_side in (None, comment.side)
    return Anchor(side_of(comment), first if is_range else None, last)


def follow(anchor: Anchor, old: Sequence[str], new: Sequence[str]) -> list[int]:
    """What became of the lines, and any put between them. None are left of lines that were only deleted."""
    commented = range(anchor.first or anchor.last, anchor.last + 1)
    reached = [line for origin, line in _descent(old, new) if origin in commented]
    return list(range(min(reached), max(reached) + 1)) if reached else []


def _descent(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of an old line and a new one that stands for it."""
    done = shift = 0
    for hunk in make_hunks(old, new):
        yield from ((line, line + shift) for line in range(done + 1, hunk.old_start))
        for is_kept, group in groupby(hunk.rows(), lambda row: row.mark == " "):
            rows = list(group)
            yield from ((row.old, row.new) for row in rows) if is_kept else _replaced(rows)
        done = hunk.old_start + len(hunk.old_lines()) - 1
        shift += len(hunk.new_lines()) - len(hunk.old_lines())
    yield from ((line, line + shift) for line in range(done + 1, len(old) + 1))


def _replaced(rows: Sequence[Row]) -> Iterator[tuple[int, int]]:
    """A line that was only indented is itself. Else line for line if they are as many, and else each stands for all."""
    removed, added = [row for row in rows if row.mark == "-"], [row for row in rows if row.mark == "+"]
    places: dict[str, list[int]] = {}
    for row in added:
        places.setdefault(row.text.strip(), []).append(row.new)
    for at, row in enumerate(removed):
        if len(same := places.get(row.text.strip(), [])) == 1:
            yield row.old, same[0]
        elif len(removed) == len(added):
            yield row.old, added[at].new
        else:
            yield from ((row.old, end.new) for end in added[:1] + added[-1:])


def _end_of_hunk(comment: ReviewComment, lines: Sequence[str]) -> int | None:
    """Comments from before GitHub gave lines have a position, and a hunk that is cut off at the commented line."""
    header, *rows = split_lines(comment.diff_hunk or "") or [""]
    starts = re.match(r"@@ -(\d+)(?:,\d+)? \+(\d+)", header)
    if not (comment.original_position and starts and rows):
        return None
    start, other = (starts[1], "+") if side_of(comment) == "old" else (starts[2], "-")
    line = int(start) + sum(not row.startswith((other, "\\")) for row in rows) - 1
    return line if [text.strip() for text in lines[line - 1 : line]] == [rows[-1][1:].strip()] else None
