"""Cancels model calls that run on other threads."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from reviewlab.core.usage import Usage
from reviewlab.llm.failures import CallFailed, Failure

POLL_SECONDS = 0.05
_MAX_CLEANUP_SECONDS = 5.0


class Cancellation:
    """The cancellation flag that the models of one run share. It takes no lock, so a signal handler may use it."""

    def __init__(self) -> None:
        self.cancelled = False
        self._busy_threads: list[int] = []

    def cancel(self) -> None:
        """Fails every call, now and later. Returns once their processes and temporary folders are gone."""
        self.cancelled = True
        limit = time.monotonic() + _MAX_CLEANUP_SECONDS
        while set(self._busy_threads) - {threading.get_ident()} and time.monotonic() < limit:
            time.sleep(0.005)

    @contextmanager
    def call(self) -> Iterator[None]:
        """Makes `cancel` wait for the work inside it, which must `check` every `POLL_SECONDS`."""
        self._busy_threads.append(threading.get_ident())
        try:
            yield
        finally:
            self._busy_threads.remove(threading.get_ident())

    def check(self, deadline: float, spent: Usage | None = None) -> None:
        if self.cancelled:
            raise CallFailed(Failure.CANCELLED, usage=spent)
        if time.monotonic() >= deadline:
            raise CallFailed(Failure.TIMEOUT, usage=spent)

    def sleep(self, seconds: float, deadline: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, POLL_SECONDS))
            self.check(deadline)
