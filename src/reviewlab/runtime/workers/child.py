"""A fresh interpreter that exchanges messages with its parent, and does not outlive it.

`multiprocessing` would either fork a process that has threads, or import the caller's main script again.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import IO, NoReturn

GRACE_SECONDS = 3.0  # for an interrupted task to end the programs that it started

_LENGTH_BYTES = 8

Send = Callable[[bytes], None]


class Child:
    """A child interpreter, as its parent sees it. It runs `module`, which must call `serve`."""

    def __init__(self, module: str, variables: Mapping[str, str] | None = None) -> None:
        # -P and the filter keep the current folder, which holds the code under review, off the import path.
        here = os.path.realpath(".")
        search_path = os.pathsep.join(entry for entry in map(os.path.realpath, sys.path) if entry != here)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={**os.environ, **(variables or {}), "PYTHONPATH": search_path},
            start_new_session=True,  # Ctrl-C reaches only the parent, and one signal ends all that a task started
        )

    def send(self, message: bytes) -> None:
        """Sends a message. If the child has died, `receive` says so."""
        assert self._process.stdin
        with suppress(OSError):
            _write(self._process.stdin, message)

    def receive(self) -> bytes | None:
        """The next message; None once the child has died."""
        assert self._process.stdout
        return _read(self._process.stdout)

    def interrupt(self) -> None:
        self._process.terminate()

    def end(self, timeout: float = 0) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        _kill_group(self._process.pid)
        self._process.wait()

    def close_pipes(self) -> None:
        """Closes both pipes. No other thread may still be using them."""
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            pipe.close()


def end_all(children: Sequence[Child]) -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    try:
        for child in children:
            child.interrupt()
        for child in children:
            child.end(max(deadline - time.monotonic(), 0))
    except KeyboardInterrupt:
        for child in children:
            child.end()
        raise


def serve(work: Callable[[Iterator[bytes], Send], None]) -> NoReturn:
    """Runs `work` in the child. It is interrupted, as by Ctrl-C, when the parent asks or is gone."""
    # Tasks may print, and start programs that read: neither must touch the messages.
    incoming, outgoing = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: SimpleQueue[bytes] = SimpleQueue()
    try:
        signal.signal(signal.SIGTERM, _interrupt_once)
        threading.Thread(target=_listen, args=(incoming, inbox), daemon=True).start()
        work(iter(inbox.get, None), partial(_write, outgoing))
    except (KeyboardInterrupt, BrokenPipeError):
        pass
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        _exit_with_group()


def _interrupt_once(*_: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)
    raise KeyboardInterrupt


def _listen(incoming: IO[bytes], inbox: SimpleQueue[bytes]) -> None:
    while (message := _read(incoming)) is not None:
        inbox.put(message)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    _exit_with_group()


def _exit_with_group() -> NoReturn:
    _kill_group(os.getpid())
    os._exit(1)


def _kill_group(leader: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(leader, signal.SIGTERM)
        else:
            os.killpg(leader, signal.SIGKILL)


def _write(pipe: IO[bytes], message: bytes) -> None:
    rest = memoryview(len(message).to_bytes(_LENGTH_BYTES) + message)
    while rest:
        rest = rest[pipe.write(rest) :]


def _read(pipe: IO[bytes]) -> bytes | None:
    length = _read_exactly(pipe, _LENGTH_BYTES)
    return None if length is None else _read_exactly(pipe, int.from_bytes(length))


def _read_exactly(pipe: IO[bytes], size: int) -> bytes | None:
    data = bytearray()
    while len(data) < size:
        if not (part := pipe.read(min(size - len(data), 1 << 16))):
            return None
        data += part
    return bytes(data)
