"""The time that counts against a model's timeout."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    """Counts the time during which any of a model's calls is under way, so that a slow model uses up no other's."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._running, self._since = 0, 0.0
        self._lock = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._running > 0

    @contextmanager
    def running(self) -> Iterator[float]:
        """Yields the `time.monotonic()` at which it would have started, had it never stopped."""
        with self._lock:
            if not self._running:
                self._since = time.monotonic() - self.seconds
            self._running += 1
        try:
            yield self._since
        finally:
            with self._lock:
                self._running -= 1
                self.seconds = time.monotonic() - self._since
