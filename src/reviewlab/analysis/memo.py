"""Caching of analyses on the object that they are about."""

from collections.abc import Callable
from typing import Any, Self, TypeVar, TypeVarTuple

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


class Memo:
    """A base for objects that cache the results of analyses run on them."""

    def __init__(self) -> None:
        self._results: dict[object, Any] = {}

    def shared(self, analyse: Callable[[Self, *_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """The result of `analyse(self, *arguments)`, computed once."""
        if (key := (analyse, arguments)) not in self._results:
            self._results[key] = analyse(self, *arguments)
        result: _Result = self._results[key]
        return result
