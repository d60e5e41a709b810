"""How a command in the sandbox ended."""

from dataclasses import dataclass
from enum import StrEnum


class Termination(StrEnum):
    EXITED = "exited"
    TIMEOUT = "timeout"
    MEMORY_LIMIT = "memory_limit"
    PROCESS_LIMIT = "process_limit"
    DISK_LIMIT = "disk_limit"
    OUTPUT_LIMIT = "output_limit"


@dataclass(frozen=True)
class RunResult:
    """`exit_code` is None unless the command exited within its limits. `output` is stdout and stderr, unescaped."""

    ending: Termination
    exit_code: int | None
    output: str
    seconds: float
