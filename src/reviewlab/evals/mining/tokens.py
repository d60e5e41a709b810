"""Code as tokens and as lines without comments, for following it from one version of a file to another."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import compress, count

from reviewlab.core.text import split_lines
from reviewlab.evals.mining.comments import blank_comments
from reviewlab.evals.mining.edits import diff_lines

_TOKEN = re.compile(r"[\w$]+|[=!<>]=+|&&|\|\||\?[?.]|[^\s\w;]")
_QUOTES = str.maketrans("'`", '""')


def split_tokens(lines: Iterable[str]) -> list[str]:
    """Words and signs, in strings too. Quotes are made alike and semicolons left out, as formatters change both."""
    return _TOKEN.findall("\n".join(lines).translate(_QUOTES))


def is_word(token: str) -> bool:
    return token[0].isalpha() or token[0] in "_$"


@lru_cache(maxsize=64)  # several checks read each version
def _split_code(path: str, text: str) -> tuple[list[str], list[int]]:
    lines = list(map(str.rstrip, split_lines(blank_comments(text, path))))
    return lines, list(compress(count(1), lines))


class CodeLines:
    """One version of a file. `lines` have no comments, and keep their numbers."""

    def __init__(self, path: str, text: str | None) -> None:
        self.lines, self.numbers = _split_code(path, text or "")

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"[\w$]+", "\n".join(self.lines)))

    def list_tokens(self, start: int, end: int) -> list[str]:
        return split_tokens(self.lines[max(start, 1) - 1 : end - 1])

    def list_numbers(self, start: int, end: int) -> list[int]:
        """The lines from `start` up to `end` that hold code."""
        return self.numbers[bisect_right(self.numbers, start - 1) : bisect_right(self.numbers, end - 1)]

    def find_neighbours(self, line: int) -> list[int]:
        """The lines of code on each side of the gap above `line`."""
        at = bisect_right(self.numbers, line - 1)
        return self.numbers[max(at - 1, 0) : at + 1]

    def map_to(self, other: "CodeLines") -> dict[int, int]:
        """Where each line of code stands in another version, if it is unchanged there."""
        blocks = diff_lines(*([side.lines[number - 1] for number in side.numbers] for side in (self, other)))
        mapped: dict[int, int] = {}
        own = theirs = 0
        for block in blocks:
            mapped.update(zip(self.numbers[own : block.old_start - 1], other.numbers[theirs:], strict=False))
            own, theirs = block.old_end - 1, block.new_end - 1
        mapped.update(zip(self.numbers[own:], other.numbers[theirs:], strict=True))
        return mapped
