"""Progress by the clock, so that a slow job is never silent and a quick one says nothing."""

import time
from collections.abc import Callable

SECONDS_APART = 5

Logger = Callable[[str], None]


def paced(tell: Logger) -> Logger:
    """Passes a message on only if a few seconds have gone by since the last."""
    told = time.monotonic()

    def tell_in_time(message: str) -> None:
        nonlocal told
        if time.monotonic() - told >= SECONDS_APART:
            told = time.monotonic()
            tell(message)

    return tell_in_time
