"""Results go to stdout; progress and errors go to stderr."""

import io
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewlab.reports.registry import Screen


def use_lenient_streams() -> None:
    """A character that the terminal's encoding lacks is spelled out, and ends nothing."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def screen() -> "Screen":
    from shutil import get_terminal_size

    from reviewlab.reports.registry import Screen

    is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    colour = not os.environ.get("NO_COLOR") and (is_terminal or os.environ.get("FORCE_COLOR", "") not in ("", "0"))
    return Screen(get_terminal_size((Screen().width, 24)).columns, colour)


def show(text: str) -> None:
    """A reader that stops early, as `head` does, does not change the exit code."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def tell(text: str) -> None:
    from reviewlab.core.secrets import mask_secrets
    from reviewlab.core.text import printable

    print(printable(mask_secrets(text)), file=sys.stderr, flush=True)


def complain(cause: str, remedy: str = "", label: str = "error") -> None:
    # Later lines are indented, so that none can pass for a command to a CI runner.
    tell((f"{label}: {cause}" + (f"\n{remedy}" if remedy else "")).replace("\n", "\n  | " if "::" in cause else "\n  "))
