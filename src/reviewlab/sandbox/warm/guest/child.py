"""One run: load the code, call its function with each list of arguments, and report a line for each call.

The code can tamper with all of this. That gains it nothing, as a line only says what a call returned or raised.
"""

import builtins
import io
import json
import marshal
import os
import reprlib
import signal
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any, NoReturn

with suppress(ImportError):  # Windows has none, and the host reads this module's constants
    import resource

CHANNEL = 3
SET_MARK = "\0set"
MAX_OUTPUT = 2000
PROGRAM_MODULE = "solution"

_FILE = "solution.py"
_MAX_MESSAGE = 300
_MAX_VARIABLES = 12
_WARM_UP_RUNS = 20
_BUILTINS = dict(vars(builtins))  # as they were before any code could rebind them


class _Output(io.TextIOBase):
    """Keeps the start of what is printed."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text[: MAX_OUTPUT - len(self.text)]
        return len(text)


def _as_json(value: object) -> object:
    if isinstance(value, set | frozenset):
        return {SET_MARK: list(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise TypeError(f"the result holds an object of type {type(value).__name__}, which is not a JSON value")


_encode = json.JSONEncoder(default=_as_json, separators=(",", ":")).encode


class CallRunner:
    """Runs one request in a forked child, and reports each call on the channel."""

    def __init__(self) -> None:
        self._output = _Output()
        self._shows_variables = False

    def answer_request(self) -> NoReturn:
        request = marshal.loads(_receive(int.from_bytes(_receive(8))))
        code, function, calls, seconds, memory, self._shows_variables = request
        _limit(seconds, memory)
        try:
            self._answer(code, function, calls)
        except MemoryError:  # There was not even room to write a report.
            os.write(CHANNEL, b'{"outcome": "out_of_memory"}\n')
        os._exit(0)

    def prepare(self) -> None:
        """Warms Python up, once, in the server, where the channel is /dev/null.

        What Python sets up on first use, such as the classes of `ast`, would otherwise double the cost of each child.
        """
        sys.stdout = sys.stderr = self._output
        signal.signal(signal.SIGPROF, self._handle_timeout)
        for _ in range(_WARM_UP_RUNS):
            self._answer("def f(x): return [x + 1]", "f", [[1], [""]])

    def _answer(self, code: str, name: str, calls: list[list[Any]]) -> None:
        module = sys.modules[PROGRAM_MODULE] = ModuleType(PROGRAM_MODULE)
        try:
            exec(compile(code, _FILE, "exec", dont_inherit=True), vars(module))
            if not callable(function := vars(module).get(name)):
                raise NameError(f"the code defines no function {name!r}")
        except BaseException as error:
            self._report(error, "unloadable")
            return
        for arguments in calls:
            has_returned = False
            try:
                value, has_returned = function(*arguments), True
                line = _encode({"outcome": "returned", "value": value, "output": self._output.text})
                del value
            except BaseException as error:
                self._report(error, "raised", has_returned)
            else:
                _send(line)
            self._output.text = ""

    def _report(self, error: BaseException, outcome: str, has_returned: bool = False) -> None:
        frame, line, trace = None, error.lineno if isinstance(error, SyntaxError) else None, error.__traceback__
        while trace:
            if trace.tb_frame.f_code.co_filename == _FILE:
                frame, line = trace.tb_frame, trace.tb_lineno
            trace = trace.tb_next
        if isinstance(error, MemoryError):
            self._stop("out_of_memory", line)
        if isinstance(error, SystemExit):
            self._stop("exited", line)
        message = error.msg if isinstance(error, SyntaxError) else str(error)
        report = {"outcome": outcome, "error": f"{type(error).__name__}: {message}"[:_MAX_MESSAGE], "line": line}
        variables = _format_locals(frame) if frame and self._shows_variables else {}
        # A generator raises while its result is encoded. Any other error from there is ours, and passes no test.
        bases = () if has_returned and not frame else type(error).__mro__
        classes = [_qualify(cls) for cls in bases if issubclass(cls, BaseException)]
        _send(_encode({**report, "classes": classes, "variables": variables, "output": self._output.text}))

    def _handle_timeout(self, _: int, frame: FrameType | None) -> NoReturn:
        while frame and frame.f_code.co_filename != _FILE:
            frame = frame.f_back
        self._stop("out_of_time", frame.f_lineno if frame else None)

    def _stop(self, outcome: str, line: int | None) -> NoReturn:
        _send(_encode({"outcome": outcome, "line": line, "output": self._output.text}))
        os._exit(0)


def _limit(seconds: float, memory: int) -> None:
    """Limits CPU time and memory. The timer lets a report name the line; the rlimit ends code that ignores it."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    for kind, most in ((resource.RLIMIT_CPU, int(seconds) + 1), (resource.RLIMIT_AS, memory)):
        with suppress(ValueError):  # A lower limit is in force already, or this is macOS.
            resource.setrlimit(kind, (most, most))


def _qualify(cls: type) -> str:
    """A class belongs to a module only if it is found there, whatever it calls itself. The rest are the program's."""
    name, module = cls.__name__, cls.__module__
    if _BUILTINS.get(name) is cls:
        return name
    is_found = module != "builtins" and getattr(sys.modules.get(module), name, None) is cls
    return f"{module if is_found else PROGRAM_MODULE}.{name}"


def _format_locals(frame: FrameType) -> dict[str, str]:
    named = [(name, value) for name, value in frame.f_locals.items() if name.isidentifier() and name[:2] != "__"]
    return {name: reprlib.repr(value) for name, value in named[:_MAX_VARIABLES] if not callable(value)}


def _receive(size: int) -> bytes:
    parts = []
    while size:
        parts.append(os.read(CHANNEL, size) or os._exit(0))
        size -= len(parts[-1])
    return b"".join(parts)


def _send(line: str) -> None:
    data = line.encode() + b"\n"
    while data:
        data = data[os.write(CHANNEL, data) :]
