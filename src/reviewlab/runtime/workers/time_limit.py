"""Stops a piece of work that has had its share of processor time, wherever it has got to."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

_CHECKS_PER_LIMIT = 40


class OutOfTime(BaseException):
    """The time limit has passed. Like `KeyboardInterrupt`, it is not caught by `except Exception`."""


def limit_time(seconds: float) -> AbstractContextManager[None]:
    """Raises `OutOfTime` in the body. Only the thread's own time counts, so a busy machine gives the same result.

    Off the main thread, one call of C code, such as a regular expression's search, runs to its end first.
    """
    has_timer = threading.current_thread() is threading.main_thread() and hasattr(signal, "setitimer")
    return _limit_by_signal(seconds) if has_timer else _limit_by_watchdog(seconds)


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
    done, lock = threading.Event(), threading.Lock()
    clock = time.process_time  # macOS and Windows let no other thread read this one's time
    if hasattr(time, "pthread_getcpuclockid"):
        clock = partial(time.clock_gettime, time.pthread_getcpuclockid(threading.get_ident()))
    deadline = clock() + seconds
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        with lock:
            done.set()
