"""Comparing and formatting the values that calls return. This happens outside the sandbox, on plain data."""

import math
import reprlib
from typing import Any

from reviewlab.sandbox.warm import Unordered

_RELATIVE_MARGIN, _ABSOLUTE_MARGIN = 1e-9, 1e-12
_MAX_SHOWN = 400


class AnyOrder(list[Any]):
    """An expected list that stands for a set."""


def mark_unordered(expected: Any, right: Any) -> Any:
    """Returns `expected` with an `AnyOrder` wherever the solution's value, `right`, has a set.

    If a set were accepted everywhere, returning one would pass every test of ordering.
    """
    if isinstance(expected, list) and isinstance(right, Unordered):
        return AnyOrder(expected)
    if isinstance(expected, list) and isinstance(right, list) and len(expected) == len(right):
        return list(map(mark_unordered, expected, right))
    if isinstance(expected, dict) and isinstance(right, dict):
        return {key: mark_unordered(value, right.get(key)) for key, value in expected.items()}
    return expected


def values_equal(actual: Any, expected: Any) -> bool:
    """Compares as JSON does: `1` equals `1.0` but not `true`. An expected float allows for rounding."""
    if isinstance(actual, bool) or isinstance(expected, bool):
        return actual is expected
    if isinstance(expected, float) and isinstance(actual, int | float):
        return _is_close(actual, expected)
    if isinstance(expected, AnyOrder):
        items = actual.items if isinstance(actual, Unordered) else actual
        return isinstance(items, list) and _same_in_any_order(items, list(expected))
    if isinstance(expected, list | tuple):
        has_length = isinstance(actual, list | tuple) and len(actual) == len(expected)
        return has_length and all(map(values_equal, actual, expected))
    if isinstance(expected, dict):
        has_keys = isinstance(actual, dict) and actual.keys() == expected.keys()
        return has_keys and all(values_equal(actual[key], value) for key, value in expected.items())
    return bool(actual == expected)


def format_value(value: Any) -> str:
    """Formats a value as Python, abbreviated however large or deep it is."""
    text = _ShortRepr().repr(value)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}..."


def format_call(function: str, args: list[Any]) -> str:
    return f"{function}({', '.join(map(format_value, args))})"


class _ShortRepr(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxdict = 30
        self.maxstring = self.maxlong = 200

    def repr_AnyOrder(self, value: AnyOrder, level: int) -> str:
        return self.repr_list(value, level)

    def repr_Unordered(self, value: Unordered, level: int) -> str:
        return f"set({self.repr_list(value.items, level)})"


def _is_close(actual: float, expected: float) -> bool:
    try:
        if math.isnan(expected):
            return math.isnan(actual)
        return math.isclose(actual, expected, rel_tol=_RELATIVE_MARGIN, abs_tol=_ABSOLUTE_MARGIN)
    except OverflowError:
        return False


def _same_in_any_order(items: list[Any], expected: list[Any]) -> bool:
    if len(items) != len(expected):
        return False
    for item in items:
        index = next((index for index, candidate in enumerate(expected) if values_equal(item, candidate)), None)
        if index is None:
            return False
        del expected[index]
    return True
