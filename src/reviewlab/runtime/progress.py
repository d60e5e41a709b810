"""Progress of long jobs: on stderr for the command line, and otherwise to the `reviewlab.progress` logger at INFO.

`logging` and `rich` are imported on first use, since a plain review reports no progress and must start quickly.
"""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

SECONDS_BETWEEN_LINES = 5
_SECONDS_BETWEEN_FRAMES = 0.1

_sanitize: Callable[[str], str] | None = None


def show_on_stderr(sanitize: Callable[[str], str]) -> None:
    """Makes progress visible, for the command line. All text passes through `sanitize` first."""
    global _sanitize
    _sanitize = sanitize


def log(message: str) -> None:
    """Reports one line of progress."""
    if _sanitize:  # and not to the logger as well: a dependency's handler would show it unmasked
        print(_sanitize(message), file=sys.stderr, flush=True)
    else:
        import logging

        logging.getLogger("reviewlab.progress").info(message)


class ProgressBar:
    """A context manager for a loop's progress: a bar on a terminal, and elsewhere a line every few seconds."""

    def __init__(self, total: int | None = None) -> None:
        self._total = total
        self._bar: Progress | None = None
        self._shown_at = time.monotonic()

    def __enter__(self) -> Self:
        if _sanitize and sys.stderr.isatty():
            self._bar = _start_bar(self._total)
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def update(self, message: str, completed: int | None = None) -> None:
        """`message` must stand alone, as in "3 of 40 cases", since a log shows nothing else."""
        now = time.monotonic()
        if now - self._shown_at < (_SECONDS_BETWEEN_FRAMES if self._bar else SECONDS_BETWEEN_LINES):
            return
        self._shown_at = now
        if self._bar and _sanitize:
            self._bar.update(self._bar.task_ids[0], description=_sanitize(message), completed=completed, refresh=True)
        else:
            log(message)


def _start_bar(total: int | None) -> "Progress | None":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(file=sys.stderr, soft_wrap=True)
    if not console.is_interactive:
        return None
    columns = BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    # With no thread to refresh it, the job can still fork its workers safely.
    bar = Progress(*columns, console=console, auto_refresh=False, transient=True, redirect_stdout=False)
    bar.add_task("", total=total)
    bar.start()
    return bar
