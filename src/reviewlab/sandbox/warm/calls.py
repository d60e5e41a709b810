"""The requests and results of a fork-server's child. No result is trusted."""

import json
import marshal
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox.options import MEGABYTE
from reviewlab.sandbox.warm.guest.child import MAX_OUTPUT, SET_MARK

_MAX_VARIABLES = 20
_MAX_CLASSES = 50
_MAX_TEXT = 300


@dataclass(frozen=True)
class CallLimits:
    """The limits on all the calls of one run. Time is CPU time, so that a busy machine cannot fail correct code."""

    cpu_seconds: float = 1.0
    memory_mb: int = 256
    result_mb: int = 8

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < 1e6:
                raise ReviewlabError(f"the limit {name} is {value}", "Give a number above zero and below a million.")

    @property
    def wall_seconds(self) -> float:
        """The wall-clock limit, for code that sleeps or waits."""
        return 2 + 3 * self.cpu_seconds


@dataclass(frozen=True)
class CallRequest:
    """Code, and the JSON arguments of each call to its `function`. `variables` asks for the locals on an error."""

    code: str
    function: str
    calls: Sequence[list[Any]]
    limits: CallLimits = CallLimits()
    variables: bool = False

    def encode(self) -> bytes:
        seconds, memory = self.limits.cpu_seconds, self.limits.memory_mb * MEGABYTE
        code = self.code.removeprefix("\ufeff")
        # Version 2 shares no objects, so a call that changes its arguments cannot change another's.
        data = marshal.dumps((code, self.function, list(self.calls), seconds, memory, self.variables), 2)
        return len(data).to_bytes(8) + data


class CallOutcome(StrEnum):
    """How a call ended."""

    RETURNED = "returned"
    RAISED = "raised"
    UNLOADABLE = "unloadable"
    EXITED = "exited"
    CRASHED = "crashed"
    OUT_OF_TIME = "out_of_time"
    OUT_OF_MEMORY = "out_of_memory"
    TOO_LARGE = "too_large"
    GARBLED = "garbled"

    @property
    def ends_run(self) -> bool:
        return self not in (CallOutcome.RETURNED, CallOutcome.RAISED)


@dataclass(frozen=True)
class Unordered:
    """A set that a call returned."""

    items: list[Any]


@dataclass(frozen=True)
class CallResult:
    """The result of one call. `value` holds JSON values and `Unordered`; `line` is the last line that ran.

    `classes` are the qualified names of the class that it raised, and of its bases.
    """

    outcome: CallOutcome
    value: Any = None
    error: str = ""
    line: int | None = None
    output: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    classes: tuple[str, ...] = ()


def _decode_set(record: dict[str, Any]) -> object:
    return Unordered(record[SET_MARK]) if isinstance(record.get(SET_MARK), list) else record


_decode = json.JSONDecoder(object_hook=_decode_set).decode


def read_call(line: bytes | bytearray) -> CallResult:
    try:
        record = _decode(line.decode())
        number, variables = record.get("line"), list(record.get("variables", {}).items())[:_MAX_VARIABLES]
        return CallResult(
            CallOutcome(record["outcome"]),
            record.get("value"),
            _read_text(record.get("error", "")),
            number if type(number) is int and 0 < number < 1 << 31 else None,
            _read_text(record.get("output", ""), MAX_OUTPUT),
            {_read_text(name): _read_text(value) for name, value in variables},
            tuple(map(_read_text, record.get("classes", ())[:_MAX_CLASSES])),
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return CallResult(CallOutcome.GARBLED)


def _read_text(value: object, most: int = _MAX_TEXT) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value[:most]
