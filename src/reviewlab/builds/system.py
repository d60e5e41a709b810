"""The interface of a build system, and helpers for implementing one."""

import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Protocol

from reviewlab.builds.reports import ReportSet
from reviewlab.builds.results import CodeKind, FileCoverage, LoadError
from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox.runner import Sandbox
from reviewlab.sandbox.scratch import Scratch

MAX_SELECTION = 100_000  # bytes: Linux allows 128 KiB in an argument or a variable. With more, every test runs.

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~\n]")
_QUOTED = re.compile(r"'[^']*'|\"[^\"$`\\]*\"")


@dataclass(frozen=True)
class TestRequest:
    """One run of a test command, before a build system has prepared it.

    `only` holds test ids and paths of test files; None means every test. With `own_dependencies`, dependencies are
    downloaded to the scratch home, and a wrapper script is run as it is. `cover` holds the files whose coverage to
    measure, in any language; `per_test` asks which tests ran each line. With `stop_early`, the run may end at the
    first failure, and a `terse` one need not explain failures. `skip` holds the tests that crashed the last attempt at
    this run, whose reports are still there.
    """

    sandbox: Sandbox
    scratch: Scratch
    argv: Sequence[str]
    files: Sequence[str]
    only: Sequence[str] | None
    own_dependencies: bool = False
    cover: Collection[str] = ()
    per_test: bool = False
    stop_early: bool = False
    terse: bool = False
    skip: Collection[str] = ()


@dataclass(frozen=True)
class Launch:
    """A prepared command: its variables, the paths that it must see, and the folders to put first on PATH."""

    argv: Sequence[str]
    env: Mapping[str, str]
    read_only: Sequence[Path] = ()
    tools: Sequence[Path] = ()


class BuildSystem(Protocol):
    """A tool that runs tests, such as pytest or Maven. Paths are relative to the project's root, with slashes."""

    name: str
    suffixes: tuple[str, ...]  # of the source files that it tests

    def detects(self, files: Collection[str]) -> bool:
        """Whether a project with these files uses this system."""

    def suggest_command(self, files: Collection[str]) -> str: ...

    def recognises(self, argv: Sequence[str]) -> bool:
        """Whether the command starts this system directly."""

    def is_test(self, path: str) -> bool:
        """Whether the file is a test, or a helper or data of tests."""

    def reproduction_path(self, files: Collection[str], source_path: str, label: str) -> str:
        """An unused path for a new test of `source_path`. In Java, it gives the package and the class name."""

    def prepare(self, request: TestRequest) -> Launch:
        """Sets up the scratch folder. Options go in the environment where they can, so that they reach scripts too."""

    def remove_reports(self, scratch: Scratch) -> None:
        """Before a run, removes whatever could be taken for its reports."""

    def read_results(self, request: TestRequest, output: str, reports: ReportSet) -> None:
        """Adds the run's results, from files or from its `output`, and counts each report in `reports_read`.

        `JUnitReader` has this method and the last for a tool that writes JUnit XML.
        """

    def read_coverage(self, request: TestRequest) -> Mapping[str, FileCoverage] | None:
        """After the run, the coverage of the files of `request.cover` that are in this system's languages.

        Unknown is never zero: it returns None, or raises `CoverageUnknown` to say why.
        """

    def failed_to_compile(self, output: str) -> CodeKind | None:
        """Which code failed to compile, if any. This only explains missing results, and never decides one."""

    def load_errors(self, output: str) -> list[LoadError]:
        """Where the build stopped before any test could report. Paths in `output` are relative to the root."""

    def configures_tests(self, path: str) -> bool:
        """Whether this file, though not a test, affects which tests run."""

    def restore_test_selection(self, path: str, old: str | None, new: str | None) -> str | None:
        """The new text of such a file, with its old selection of tests. None stands for an absent file."""


def to_argv(command: str) -> list[str]:
    """Splits a user's test command into arguments, or wraps it in a shell if it needs one."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise ReviewlabError(f"cannot read the test command {command!r}: {error}", "Check its quotes.") from error
    if not words:
        raise ReviewlabError("the test command is empty", "Give one such as 'pytest -q' or 'mvn -q test'.")
    if _ASSIGNMENT.match(words[0]) or _SHELL_SYNTAX.search(_QUOTED.sub("", command)):
        return ["/bin/sh", "-c", command]
    return words


def split_label(label: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", label.lower())[:8]


def find_unused_path(files: Collection[str], numbered: Callable[[str], str]) -> str:
    return next(path for number in chain([""], map(str, count(2))) if (path := numbered(number)) not in files)
