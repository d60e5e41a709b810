"""Stops a piece of work that has had its share of processor time, wherever it has got to."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_CHECKS_PER_LIMIT = 40


class OutOfTime(BaseException):
    """The time limit has passed. Like `KeyboardInterrupt`, it is not caught by `except Exception`."""


@contextmanager
def limit_time(seconds: float) -> Iterator[None]:
    """Raises `OutOfTime` in the body. Only the thread's own time counts, so a busy machine gives the same result.

    Off the main thread, one call of C code, such as a regular expression's search, runs to its end first.
    """
    has_timer = threading.current_thread() is threading.main_thread() and hasattr(signal, "setitimer")
    with (_limit_by_signal if has_timer else _limit_by_watchdog)(seconds):
        yield


@contextmanager
def _limit_by_signal(seconds: float) -> Iterator[None]:
    def stop_if_late(*_: object) -> None:
        if time.thread_time() > deadline:
            raise OutOfTime

    deadline, step = time.thread_time() + seconds, seconds / _CHECKS_PER_LIMIT
    handler = signal.signal(signal.SIGVTALRM, stop_if_late)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, step, step)
        yield
    finally:
        deadline = float("inf")
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


@contextmanager
def _limit_by_watchdog(seconds: float) -> Iterator[None]:
    import ctypes

    def watch() -> None:
        while not done.wait(seconds / _CHECKS_PER_LIMIT):
            with lock:
                if clock() > deadline and not done.is_set():
                    raise_in_thread(thread, ctypes.py_object(OutOfTime))
                    return

    raise_in_thread, thread = ctypes.pythonapi.PyThreadState_SetAsyncExc, ctypes.c_ulong(threading.get_ident())
    clock, done, lock = _make_thread_clock(), threading.Event(), threading.Lock()
    deadline = clock() + seconds
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        with lock:
            done.set()


def _make_thread_clock() -> Callable[[], float]:
    """This thread's processor time, for another to read. macOS and Windows give only the whole process's."""
    if not hasattr(time, "pthread_getcpuclockid"):
        return time.process_time
    clock = time.pthread_getcpuclockid(threading.get_ident())
    return lambda: time.clock_gettime(clock)
