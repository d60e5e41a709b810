"""The seam between running tests and the tools that do it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from reviewlab.builds.junit import ReportedTest
from reviewlab.builds.results import Code, LoadError
from reviewlab.sandbox import Sandbox, Scratch, UntrustedFolder


@dataclass(frozen=True)
class TestRequest:
    """`files` are the scratch project's. `only` holds test ids and paths of test files; None means every test.

    With `own_dependencies`, those are kept in the scratch home, and a wrapper is run as it is.
    """

    sandbox: Sandbox
    scratch: Scratch
    argv: Sequence[str]
    files: Sequence[str]
    only: Sequence[str] | None
    own_dependencies: bool = False


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str]
    env: Mapping[str, str]
    read_only: Sequence[Path] = ()
    tools: Sequence[Path] = ()


class BuildSystem(Protocol):
    """Paths are relative to the project's root, with forward slashes."""

    name: str

    def detects(self, files: Collection[str]) -> bool:
        """Whether a project with these files uses this system."""

    def suggest_command(self, files: Collection[str]) -> str: ...

    def recognises(self, argv: Sequence[str]) -> bool:
        """Whether the command starts this system directly."""

    def is_test(self, path: str) -> bool:
        """Whether the file is a test, or a helper or data of tests."""

    def reproduction_path(self, files: Collection[str], subject: str, label: str) -> str:
        """An unused path for a new test of the file `subject`. In Java, it gives the package and the class name."""

    def prepare(self, request: TestRequest) -> Launch:
        """Sets up the scratch folder. What it can, it steers through the environment, so that scripts obey too."""

    def report_folder(self, scratch: Scratch) -> UntrustedFolder: ...

    def is_report(self, path: str) -> bool:
        """Whether this path in `report_folder` is where the system writes JUnit XML."""

    def identify(self, test: ReportedTest, report: str, files: Sequence[str]) -> tuple[str, str | None]:
        """A test's id, and its file where that is known."""

    def failed_to_compile(self, output: str) -> Code | None:
        """Explains missing results, and never decides one."""

    def load_errors(self, output: str) -> list[LoadError]:
        """Where the build stopped before any test could report. Paths in `output` are relative to the root."""

    def configures_tests(self, path: str) -> bool:
        """Whether this file, though not a test, has a say in which tests run."""

    def with_old_selection(self, path: str, old: str | None, new: str | None) -> str | None:
        """Such a file's new text, with what chooses tests as it was. None stands for an absent file."""
