"""Indexes for rules that would otherwise search a whole function or file once for each thing in it."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)

_MAX_SEARCHES = 20


def index_by(items: Iterable[_Item], keys: Callable[[_Item], Iterable[_Key]]) -> dict[_Key, list[_Item]]:
    """The items, in order, under each of their keys."""
    index: dict[_Key, list[_Item]] = {}
    for item in items:
        for key in keys(item):
            index.setdefault(key, []).append(item)
    return index


def group_by(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def index_lines(lines: Iterable[str]) -> dict[str, list[str]]:
    """The lines in which each word stands."""
    return index_by(lines, lambda line: set(re.findall(r"\w+", line)))


class LinesByWord(Mapping[str, list[str]]):
    """`index_lines`, put off. Most files are asked about a few words, and searching for those costs less."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._found: dict[str, list[str]] = {}

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        return index_lines(self._lines)

    def __getitem__(self, word: str) -> list[str]:
        if word not in self._found:
            if len(self._found) >= _MAX_SEARCHES:
                return self._index[word]
            self._found[word] = [line for line in self._lines if word in line and word in re.findall(r"\w+", line)]
        if not self._found[word]:
            raise KeyError(word)
        return self._found[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)
