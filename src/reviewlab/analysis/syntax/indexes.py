"""Indexes for rules that would otherwise search a whole function or file once for each thing in it."""

import re
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


def index_by(items: Iterable[_Item], keys: Callable[[_Item], Iterable[_Key]]) -> dict[_Key, list[_Item]]:
    """The items, in order, under each of their keys."""
    index: dict[_Key, list[_Item]] = {}
    for item in items:
        for key in keys(item):
            index.setdefault(key, []).append(item)
    return index


def group_by(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    return index_by(items, lambda item: [key(item)])


def index_lines(lines: Iterable[str]) -> dict[str, list[str]]:
    """The lines in which each word stands."""
    return index_by(lines, lambda line: set(re.findall(r"\w+", line)))
