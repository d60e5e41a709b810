"""Works out operations on constants, so that a branch which can never run is not followed."""

import operator
from collections.abc import Callable
from typing import Any

from reviewlab.analysis.taint.values import Value, constant

_MAX_NUMBER = 2**31  # past this, Java's `int` wraps round

_OPERATORS: dict[str, Callable[..., Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "is": operator.eq,
    "is not": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda part, whole: part in whole,
    "not in": lambda part, whole: part not in whole,
}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}
_TRUNCATING: dict[str, Callable[..., Any]] = {"/": lambda a, b: int(a / b), "%": lambda a, b: a - b * int(a / b)}
_ON_STRINGS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("len", "length"), len),
    **dict.fromkeys(("[]", "charAt"), operator.getitem),
    **dict.fromkeys(("lower", "toLowerCase"), str.lower),
    **dict.fromkeys(("upper", "toUpperCase"), str.upper),
    **dict.fromkeys(("strip", "trim"), str.strip),
    **dict.fromkeys(("startswith", "startsWith"), str.startswith),
    **dict.fromkeys(("endswith", "endsWith"), str.endswith),
    **dict.fromkeys(("find", "indexOf"), str.find),
    "contains": operator.contains,
    "equals": operator.eq,
    "isEmpty": operator.not_,
    "substring": lambda text, start, end=None: text[start:end],
}


def fold(op: str, left: Value, right: Value, truncates: bool) -> Value | None:
    """The result of an operator on two constants. With `truncates`, integer division rounds toward zero."""
    if op in _OPERATORS:
        return _apply(_OPERATORS[op], [left, right])
    if op not in _ARITHMETIC or not all(isinstance(operand.constant, int | float) for operand in (left, right)):
        return None
    whole = truncates and isinstance(left.constant, int) and isinstance(right.constant, int)
    return _apply(_TRUNCATING[op] if whole and op in _TRUNCATING else _ARITHMETIC[op], [left, right])


def fold_string(method: str, operands: list[Value]) -> Value | None:
    """The first operand is the string."""
    if method in _ON_STRINGS and operands and isinstance(operands[0].constant, str):
        return _apply(_ON_STRINGS[method], operands)
    return None


def _apply(function: Callable[..., Any], operands: list[Value]) -> Value | None:
    if not all(operand.is_constant for operand in operands):
        return None
    try:
        result = function(*(operand.constant for operand in operands))
    except (TypeError, ArithmeticError, IndexError, ValueError):
        return None
    return None if isinstance(result, int | float) and not abs(result) < _MAX_NUMBER else constant(result)
