"""One command to run, and what a backend must do with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from reviewlab.sandbox.options import SandboxOptions
from reviewlab.sandbox.result import RunResult
from reviewlab.sandbox.scratch import Scratch

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin"


@dataclass(frozen=True)
class SandboxJob:
    argv: Sequence[str]
    env: Mapping[str, str]
    read_only: Sequence[Path]
    tools: Sequence[Path]
    scratch: Scratch
    folder: Path
    options: SandboxOptions

    @property
    def search_path(self) -> str:
        return ":".join([*map(str, self.tools), SYSTEM_PATH])


class Backend(Protocol):
    name: str

    def describe(self) -> str: ...

    def run(self, job: SandboxJob) -> RunResult: ...
