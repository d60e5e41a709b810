"""Cleaning up even after SIGKILL, which no handler in this process could do."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def afterwards(script: str, *arguments: str) -> Iterator[None]:
    """Runs a shell script when the block ends or this process dies: either ends the shell's wait for a line."""
    shell = subprocess.Popen(
        ["/bin/sh", "-c", f"trap '' HUP INT TERM; read -r _; {script}", "reviewlab-cleanup", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
    try:
        yield
    finally:
        shell.communicate(b"\n")
