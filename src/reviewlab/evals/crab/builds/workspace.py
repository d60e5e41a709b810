"""The sandboxed workspace of one build, its cached dependencies, and the `Toolkit` that each build system supplies."""

import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol
from urllib.parse import quote
from xml.etree.ElementTree import ParseError, parse

from filelock import FileLock

from reviewlab.builds.results import TestRun
from reviewlab.builds.runner import run_tests
from reviewlab.builds.system import BuildSystem, TestRequest
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.builds.proxy import open_proxy
from reviewlab.runtime.folders import cache_folder
from reviewlab.sandbox.job import RunResult
from reviewlab.sandbox.runner import Sandbox
from reviewlab.sandbox.scratch import Scratch
from reviewlab.sandbox.untrusted import UntrustedFolder

_FORMAT = 1
_NOTES = "notes.json"
# Locks, and Maven's memory of where a file came from or failed to come from.
_TRANSIENT = re.compile(r"(\.lock|\.lck|\.part|\.lastUpdated|/_untracked|/resolver-status\.properties)$")
LineHits = Mapping[int, bool]  # whether each executable line of a file ran
_NETWORK_FAILURE = re.compile(
    r"(?i)unknown ?host|name resolution|connect\w* (to \S+ .*)?(refused|reset|timed out)|read timed out"
    r"|network is unreachable|status(?: code)?:? (429|5\d\d)|502 Bad Gateway"
)
_PLAIN_ERROR = re.compile(
    r"(?m)^(?:\[ERROR\]|ERROR:|error:|\s*>) +(?!To see the full|Re-run Maven|Run with|Get more help)(\S.*)"
)


class DependencyStore:
    """A project's downloads, cached between builds.

    Builds get copies, and no project sees another's. It is replaced as a whole, since Gradle's indexes must agree with
    each other.
    """

    def __init__(self, project: str, system: str) -> None:
        self._folder = cache_folder() / "dependencies" / f"{system}-{quote(project.lower(), safe='')[-200:]}"

    def restore(self, home: UntrustedFolder) -> dict[str, str]:
        """Fills a home in which nothing has run yet, and returns the notes."""
        with self._lock(), suppress(OSError, ValueError, KeyError):
            record = json.loads((self._folder / "kept" / _NOTES).read_bytes())
            if record["format"] == _FORMAT:
                shutil.copytree(self._folder / "kept/home", home.path, dirs_exist_ok=True)
                return dict(record["notes"])
        return {}

    def save(self, home: UntrustedFolder, folders: Sequence[str], notes: dict[str, str]) -> None:
        """Caches the files under `folders`, which are patterns, and deletes transient ones. `home` must be idle."""
        names = [name for name in home.files() if any(fnmatchcase(name, f"{folder}/*") for folder in folders)]
        for name in filter(_TRANSIENT.search, names):
            home.remove(name)
        new, old, kept = (self._folder / name for name in ("new", "old", "kept"))
        with self._lock():
            for folder in (new, old):
                shutil.rmtree(folder, ignore_errors=True)
            (new / "home").mkdir(parents=True)
            for name in (name for name in names if not _TRANSIENT.search(name)):
                (target := new / "home" / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(home.path / name, target)
                target.chmod(0o755 if (home.path / name).stat().st_mode & 0o100 else 0o644)
            (new / _NOTES).write_text(json.dumps({"format": _FORMAT, "notes": notes}))
            with suppress(FileNotFoundError):
                kept.rename(old)
            new.rename(kept)
            shutil.rmtree(old, ignore_errors=True)

    def _lock(self) -> FileLock:
        self._folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self._folder / "lock")


class MissingToolError(ReviewlabError):
    """This machine or image lacks a program that the build needs."""


class FetchError(ReviewlabError):
    """Dependencies could not be downloaded. If the network `was_down`, a later try may succeed."""

    def __init__(self, cause: str, was_down: bool = False) -> None:
        super().__init__(cause)
        self.was_down = was_down


@dataclass(frozen=True)
class Workspace:
    """The sandbox and scratch folder of one build. `files` are the project's own, before any build."""

    sandbox: Sandbox
    scratch: Scratch
    system: BuildSystem
    files: Sequence[str]
    store: DependencyStore
    uses_wrappers: bool

    def run(self, argv: Sequence[str], *, network: bool = False, env: Mapping[str, str] | None = None) -> RunResult:
        """Runs any command, with the build system's tools visible. `network` lets it download."""
        sandbox = replace(self.sandbox, options=replace(self.sandbox.options, network=network))
        launch = self.system.prepare(TestRequest(sandbox, self.scratch, argv, self.files, None, own_dependencies=True))
        launch = replace(launch, env={**launch.env, **(env or {})})
        with ExitStack() as stack:
            # A container has a loopback of its own, and `network = true` asks for the host's.
            if network and sandbox.is_isolated and sandbox.uses_host_programs and not self.sandbox.options.network:
                sandbox, launch = self.sandbox, stack.enter_context(open_proxy(launch, _list_mirrors()))
            return sandbox.run(
                self.scratch, launch.argv, env=launch.env, read_only=launch.read_only, tools=launch.tools
            )

    def test(self, command: str, env: Mapping[str, str] | None = None) -> TestRun:
        offline = replace(self.sandbox, options=replace(self.sandbox.options, network=False))
        return run_tests(offline, self.scratch, command, env=env, own_dependencies=True)

    def home_path(self, name: str) -> str:
        return str(self.scratch.home.path / name)

    def summarize_errors(self, output: str) -> str:
        """The first errors in a tool's output, which unlike the whole of it are the same on every run."""
        output = re.sub(r"\x1b\[[\d;]*m", "", output).replace(f"{self.scratch.project.path}/", "")
        lines = list(dict.fromkeys(_PLAIN_ERROR.findall(output)))[:3] or output.strip().split("\n")[-3:]
        return "\n".join(line[:600] for line in lines).replace(str(self.scratch.path), "")

    def fetch_failure(self, output: str) -> FetchError:
        return FetchError(self.summarize_errors(output), was_down=bool(_NETWORK_FAILURE.search(output)))


class Toolkit(Protocol):
    """The steps of a build for one build system. It is constructed from a `Workspace`, and `fetch` is called first."""

    def fetch(self) -> None:
        """Downloads dependencies, and runs no test. Raises `MissingToolError` or `FetchError`."""

    def test(self) -> TestRun: ...

    def test_with_coverage(self, path: str) -> TestRun:
        """Runs the tests, measuring one file. Raises `CoverageUnknown` first if there is nothing to measure with."""

    def read_lines(self, path: str) -> LineHits | None:
        """The file's coverage in the last run, or None if it is not part of the build. Raises `CoverageUnknown`."""

    def has_build_error(self, output: str) -> bool:
        """Whether the build failed in a way that its test reports need not show."""


def _list_mirrors() -> list[str]:
    """The package indexes and Maven mirrors that the user has configured."""
    urls = " ".join(os.environ.get(name, "") for name in ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL")).split()
    with suppress(OSError, ParseError):
        settings = parse(Path.home() / ".m2/settings.xml")
        urls += [(url.text or "").strip() for url in settings.iterfind("{*}mirrors/{*}mirror/{*}url")]
    return [url for url in urls if "@" not in url]
