"""What the user asked for on the command line. Every review imports this, so it imports nothing."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class RunRequest:
    """With no `test_command`, the one in the user's settings is taken. `tell` is given each step as it begins."""

    test_command: str | None = None
    no_sandbox: bool = False
    tell: Callable[[str], None] = lambda step: None
