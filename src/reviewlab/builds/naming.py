"""Names for new test files."""

import re
from collections.abc import Callable, Collection
from itertools import chain, count


def words_of(label: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", label.lower())[:8]


def unused_path(files: Collection[str], numbered: Callable[[str], str]) -> str:
    return next(path for number in chain([""], map(str, count(2))) if (path := numbered(number)) not in files)
