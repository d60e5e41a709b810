"""Results go to stdout; progress and errors go to stderr."""

import io
import json
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from reviewlab.core.errors import ReviewlabError

if TYPE_CHECKING:
    from reviewlab.reports.registry import Screen


_CI_VARIABLES = ("CI", "GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION")
# A runner obeys `##[name]`, `##vso[name]` and `##teamcity[name]` anywhere, and `::name::` at the start of a line.
_COMMAND = r"(?im)#(?=(?:vso|teamcity)?\[)(?<=##)|(?:^|(?<=\r))[^\S\r\n]*:(?=:)"


class _GuardedStream(io.TextIOWrapper):
    """A standard stream on which no text, whoever writes it, is a command to a CI runner."""

    def write(self, text: str) -> int:
        super().write(escape_commands(text))
        return len(text)


def escape_commands(text: str) -> str:
    """Under CI, spells out one character of each workflow command, in a way that keeps the values of JSON."""
    if not _is_ci():
        return text
    return re.sub(_COMMAND, lambda found: f"{found[0][:-1]}\\u{ord(found[0][-1]):04x}", text)


def send_command(name: str, message: str) -> None:
    """Gives the runner a workflow command of our own."""
    sys.stderr.flush()
    sys.stderr.buffer.write(f"::{name}::{escape_commands(message)}\n".encode(errors="backslashreplace"))
    sys.stderr.flush()


def prepare_streams() -> None:
    """A character that the terminal's encoding lacks is spelled out, and ends nothing."""
    for name in ("stdout", "stderr"):
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
            if _is_ci():
                setattr(sys, name, _GuardedStream(stream.buffer, stream.encoding, stream.errors, line_buffering=True))


def _is_ci() -> bool:
    return any(map(os.environ.get, _CI_VARIABLES))


def screen() -> "Screen":
    from shutil import get_terminal_size

    from reviewlab.reports.registry import Screen

    is_terminal = sys.stdout is not None and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    colour = not os.environ.get("NO_COLOR") and (is_terminal or os.environ.get("FORCE_COLOR", "") not in ("", "0"))
    return Screen(get_terminal_size((Screen().width, 24)).columns, colour)


def show(text: str) -> None:
    """A reader that stops early, as `head` does, does not change the exit code."""
    if sys.stdout is None:
        raise ReviewlabError("standard output is closed", "To discard the output, send it to /dev/null.")
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show_json(value: object) -> None:
    show(json.dumps(value, indent=2) + "\n")


def deliver(text: str, output: Path | None, mode: int = 0o666) -> None:
    """Writes a result to the file that the user named, or else to stdout."""
    from reviewlab.runtime.outputs import is_stream, write_output

    if output is None:
        show(text)
    else:
        text = escape_commands(text) if is_stream(output) else text
        write_output(output, text.encode(errors="backslashreplace"), mode)


def sanitize(text: str) -> str:
    """Masks secrets and spells out control characters."""
    from reviewlab.core.secrets import mask_secrets
    from reviewlab.core.text import printable

    return printable(mask_secrets(text))


def log(text: str) -> None:
    print(sanitize(text), file=sys.stderr, flush=True)


def print_error(cause: str, remedy: str = "", label: str = "error") -> None:
    log((f"{label}: {cause}" + (f"\n{remedy}" if remedy else "")).replace("\n", "\n  "))
