"""Where a fresh build takes place, and what each build system must supply for one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from reviewlab.builds.results import TestRun
from reviewlab.builds.runner import run_tests
from reviewlab.builds.system import BuildSystem, TestRequest
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.builds.store import DependencyStore
from reviewlab.sandbox import RunResult, Sandbox, Scratch

Lines = Mapping[int, bool]  # whether each executable line of a file ran

_NETWORK_FAILURE = re.compile(
    r"(?i)unknown ?host|name resolution|connect\w* (to \S+ .*)?(refused|reset|timed out)|read timed out"
    r"|network is unreachable|status(?: code)?:? (429|5\d\d)"
)
_PLAIN_ERROR = re.compile(
    r"(?m)^(?:\[ERROR\]|ERROR:|error:|\s*>) +(?!To see the full|Re-run Maven|Run with|Get more help)(\S.*)"
)


class NoTool(ReviewlabError):
    """This machine or image lacks a program that the build needs."""


class CannotFetch(ReviewlabError):
    """Dependencies are missing. If the network `was_down`, a later try may do better."""

    def __init__(self, cause: str, was_down: bool = False) -> None:
        super().__init__(cause)
        self.was_down = was_down


class CannotMeasure(ReviewlabError):
    pass


@dataclass(frozen=True)
class Site:
    """`files` are the project's own, before any build."""

    sandbox: Sandbox
    scratch: Scratch
    system: BuildSystem
    files: Sequence[str]
    store: DependencyStore
    uses_wrappers: bool

    def run(self, argv: Sequence[str], *, network: bool = False, env: Mapping[str, str] | None = None) -> RunResult:
        """Any command, with the build system's tools in view."""
        sandbox = self._sandbox(network)
        launch = self.system.prepare(TestRequest(sandbox, self.scratch, argv, self.files, None, own_dependencies=True))
        variables = {**launch.env, **(env or {})}
        return sandbox.run(self.scratch, launch.argv, env=variables, read_only=launch.read_only, tools=launch.tools)

    def test(self, command: str, env: Mapping[str, str] | None = None) -> TestRun:
        return run_tests(self._sandbox(network=False), self.scratch, command, env=env, own_dependencies=True)

    def at_home(self, name: str) -> str:
        return str(self.scratch.home.path / name)

    def gist(self, output: str) -> str:
        """The first errors in a tool's output, which unlike the whole of it are the same on every run."""
        output = re.sub(r"\x1b\[[\d;]*m", "", output).replace(f"{self.scratch.project.path}/", "")
        lines = list(dict.fromkeys(_PLAIN_ERROR.findall(output)))[:3] or output.strip().split("\n")[-3:]
        return "\n".join(line[:600] for line in lines).replace(str(self.scratch.path), "")

    def fetch_failure(self, output: str) -> CannotFetch:
        return CannotFetch(self.gist(output), was_down=bool(_NETWORK_FAILURE.search(output)))

    def _sandbox(self, network: bool) -> Sandbox:
        return replace(self.sandbox, options=replace(self.sandbox.options, network=network))


class Toolkit(Protocol):
    """Made with a `Site`. `fetch` comes first."""

    def fetch(self) -> None:
        """Raises `NoTool` or `CannotFetch`. It runs no test."""

    def test(self) -> TestRun: ...

    def test_measuring(self, path: str) -> TestRun:
        """Raises `CannotMeasure`, before running anything, if there is nothing to measure with."""

    def lines(self, path: str) -> Lines | None:
        """After `test_measuring`. None if the file is no part of the build. Raises `CannotMeasure`."""

    def broke(self, output: str) -> bool:
        """Whether the build failed in a way that its test reports need not show."""
