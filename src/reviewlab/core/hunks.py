"""Hunks: making them from two texts, and applying them to one."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from reviewlab.core.records import frozen

CONTEXT_LINES = 3
_MAX_COMPARISONS = 250_000  # difflib is quadratic; a larger stretch with no unique line counts as replaced


class Row(NamedTuple):
    """One line of a hunk. The side that lacks it has the number of the next line on that side."""

    mark: str
    old: int
    new: int
    text: str


@frozen
class Hunk:
    """One hunk of a diff. Each line begins with ' ', '-' or '+'. An empty side starts at the line after the hunk."""

    old_start: int
    new_start: int
    lines: tuple[str, ...]
    heading: str = ""

    def rows(self) -> Iterator[Row]:
        old, new = self.old_start, self.new_start
        for line in self.lines:
            mark = line[0]
            yield Row(mark, old, new, line[1:])
            old += mark != "+"
            new += mark != "-"

    def old_lines(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] != "+"]

    def new_lines(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] != "-"]

    def with_text(self, old: Sequence[str], new: Sequence[str]) -> "Hunk":
        """The same hunk, with each line's text taken from these versions of the two files."""
        lines = (
            row.mark + "".join(old[row.old - 1 : row.old] if row.mark == "-" else new[row.new - 1 : row.new])
            for row in self.rows()
        )
        return replace(self, lines=tuple(lines))

    def reversed(self) -> "Hunk":
        swapped = {"+": "-", "-": "+", " ": " "}
        lines = tuple(swapped[line[0]] + line[1:] for line in self.lines)
        return Hunk(self.new_start, self.old_start, lines, self.heading)


def apply_hunks(lines: Sequence[str], hunks: Iterable[Hunk]) -> list[str] | None:
    """The lines after the hunks, or None unless each fits exactly where it says."""
    result: list[str] = []
    done = 0
    for hunk in hunks:
        start, expected = hunk.old_start - 1, hunk.old_lines()
        if not done <= start <= len(lines) or list(lines[start : start + len(expected)]) != expected:
            return None
        result += lines[done:start]
        if len(result) + 1 != hunk.new_start:
            return None
        result += hunk.new_lines()
        done = start + len(expected)
    return [*result, *lines[done:]]


def make_hunks(old: Sequence[str], new: Sequence[str]) -> tuple[Hunk, ...]:
    """A patience diff of two lists of lines."""
    rows: list[Row] = []
    i = j = 0
    for same_old, same_new in [*match_lines(old, new), (len(old), len(new))]:
        rows += (Row("-", n + 1, j + 1, old[n]) for n in range(i, same_old))
        rows += (Row("+", same_old + 1, n + 1, new[n]) for n in range(j, same_new))
        if same_old < len(old):
            rows.append(Row(" ", same_old + 1, same_new + 1, old[same_old]))
        i, j = same_old + 1, same_new + 1
    spans: list[list[int]] = []
    for at, row in enumerate(rows):
        if row.mark != " ":
            if not spans or at - CONTEXT_LINES > spans[-1][1]:
                spans.append([max(at - CONTEXT_LINES, 0), 0])
            spans[-1][1] = at + CONTEXT_LINES + 1
    return tuple(hunk_of(rows[start:end]) for start, end in spans)


def hunk_of(rows: Sequence[Row]) -> Hunk:
    return Hunk(rows[0].old, rows[0].new, tuple(row.mark + row.text for row in rows))


def match_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The indexes of the lines that a patience diff keeps, in order."""
    pairs: list[tuple[int, int]] = []
    stretches = [(0, len(old), 0, len(new))]
    while stretches:
        i, i_end, j, j_end = stretches.pop()
        while i < i_end and j < j_end and old[i] == new[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        while i < i_end and j < j_end and old[i_end - 1] == new[j_end - 1]:
            i_end, j_end = i_end - 1, j_end - 1
            pairs.append((i_end, j_end))
        if i == i_end or j == j_end:
            continue
        left, right = old[i:i_end], new[j:j_end]
        if anchors := [(i + a, j + b) for a, b in _match_unique_lines(left, right)]:
            pairs += anchors
            for a, b in [*anchors, (i_end, j_end)]:
                stretches.append((i, a, j, b))
                i, j = a + 1, b + 1
        elif len(left) * len(right) <= _MAX_COMPARISONS:
            from difflib import SequenceMatcher

            blocks = SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks()
            pairs += ((i + a + n, j + b + n) for a, b, size in blocks for n in range(size))
    return sorted(pairs)


def _match_unique_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run of lines that stand once on each side, in the same order."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if new_counts[line] == 1 and old_counts[line] == 1}
    tails: list[int] = []
    previous: dict[int, tuple[int, int | None]] = {}
    for i, line in enumerate(old):
        if (j := places.get(line)) is not None:
            pile = bisect_left(tails, j)
            previous[j] = (i, tails[pile - 1] if pile else None)
            tails[pile : pile + 1] = [j]
    run = []
    last = tails[-1] if tails else None
    while last is not None:
        run.append((previous[last][0], last))
        last = previous[last][1]
    return run[::-1]
