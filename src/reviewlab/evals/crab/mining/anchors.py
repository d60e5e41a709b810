"""Which lines a comment is about, and where those are in the revised code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from reviewlab.core.change import Side
from reviewlab.core.hunks import Row, make_hunks
from reviewlab.core.text import split_lines
from reviewlab.evals.crab.mining.listing import ReviewComment
from reviewlab.evals.crab.reasons import FailureReason, MiningError


@dataclass(frozen=True)
class Anchor:
    """The commented lines. `first` is None for one line. The old side is the base, the new the reviewed commit."""

    side: Side
    first: int | None
    last: int


def side_of(comment: ReviewComment) -> Side:
    return "old" if comment.side == "LEFT" else "new"


def find_anchor(comment: ReviewComment, lines: Sequence[str]) -> Anchor:
    """Locates a comment in `lines`, the text of its side. A range from the other side is cut to its last line."""
    first, last = comment.original_start_line, comment.original_line or _find_hunk_end(comment, lines)
    if last is None and comment.commit_id in ("", comment.original_commit_id):
        first, last = comment.start_line, comment.line
    if last is None:
        raise MiningError(FailureReason.NO_LINES)
    if not 0 < last <= len(lines):
        raise MiningError(FailureReason.NO_LINES, f"The file has no line {last}")
    is_range = first is not None and 0 < first < last and comment.start_side in (None, comment.side)
    return Anchor(side_of(comment), first if is_range else None, last)


def track_lines(anchor: Anchor, old: Sequence[str], new: Sequence[str]) -> list[int]:
    """The new numbers of the commented lines, and of any inserted between them. Deleted lines have none."""
    commented = range(anchor.first or anchor.last, anchor.last + 1)
    reached = [line for origin, line in _map_lines(old, new) if origin in commented]
    return list(range(min(reached), max(reached) + 1)) if reached else []


def _map_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs each old line with the new lines that correspond to it."""
    done = shift = 0
    for hunk in make_hunks(old, new):
        yield from ((line, line + shift) for line in range(done + 1, hunk.old_start))
        for is_kept, group in groupby(hunk.rows(), lambda row: row.mark == " "):
            rows = list(group)
            yield from ((row.old, row.new) for row in rows) if is_kept else _map_replaced_lines(rows)
        done = hunk.old_start + len(hunk.old_lines()) - 1
        shift += len(hunk.new_lines()) - len(hunk.old_lines())
    yield from ((line, line + shift) for line in range(done + 1, len(old) + 1))


def _map_replaced_lines(rows: Sequence[Row]) -> Iterator[tuple[int, int]]:
    """Pairs replaced lines: by text if only reindented, else one to one if they are as many, else each with all."""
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


def _find_hunk_end(comment: ReviewComment, lines: Sequence[str]) -> int | None:
    """The last line of the comment's hunk, which is the commented line in comments from before GitHub gave lines."""
    header, *rows = split_lines(comment.diff_hunk or "") or [""]
    starts = re.match(r"@@ -(\d+)(?:,\d+)? \+(\d+)", header)
    if not (comment.original_position and starts and rows):
        return None
    start, other = (starts[1], "+") if side_of(comment) == "old" else (starts[2], "-")
    line = int(start) + sum(not row.startswith((other, "\\")) for row in rows) - 1
    return line if [text.strip() for text in lines[line - 1 : line]] == [rows[-1][1:].strip()] else None
