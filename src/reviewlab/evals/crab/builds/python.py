"""Building a Python project, with a new virtual environment, pytest and coverage.py."""

import ast
import json
import os
import re
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename
from typing import Any

from reviewlab.builds.junit import MAX_REPORT_BYTES
from reviewlab.builds.python.pytest_system import SETTINGS_FILES
from reviewlab.builds.results import CoverageUnknown, TestRun
from reviewlab.core.text import decode
from reviewlab.evals.crab.builds.workspace import LineHits, MissingToolError, Workspace
from reviewlab.sandbox.job import RunResult

_ENVIRONMENT, _FOLDER = ".reviewlab/venv", ".reviewlab/coverage"
_TEST_GROUPS = ("test", "tests", "testing", "dev")
_REQUIREMENTS = re.compile(r"((tests?|testing|dev)[-_/])?requirements([-_/](base|tests?|testing|dev))?\.txt")
_PIP_VARIABLES = (
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "PIP_TRUSTED_HOST",
    "PIP_CERT",
    "SSL_CERT_FILE",
    "https_proxy",
)
# The project's own settings are not read: what they omit or exclude has still run, or not.
_COVERAGE_SETTINGS = """[run]
data_file = {folder}/data
parallel = true
patch = subprocess
include = {file}
[report]
exclude_lines = (?!)
"""


class PythonToolkit:
    """Builds with pip and pytest."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._python = "python3"
        self._settings = workspace.home_path(f"{_FOLDER}/settings")
        texts = (workspace.scratch.project.read(path) for path in workspace.files if basename(path) in SETTINGS_FILES)
        self._has_own_coverage = any(b"--cov" in (text or b"") for text in texts)

    def fetch(self) -> None:
        """Creates and fills a virtual environment. If that fails, the machine's own Python is used if it has pytest."""
        workspace = self._workspace
        workspace.store.restore(workspace.scratch.home)
        made = workspace.run(["python3", "-m", "venv", workspace.home_path(_ENVIRONMENT)])
        python = workspace.home_path(f"{_ENVIRONMENT}/bin/python")
        tools = ["pytest", "coverage", *["pytest-cov"] * self._has_own_coverage]
        run = self._install(python, tools) if made.exit_code == 0 else made
        if run.exit_code != 0:
            if workspace.run(["python3", "-c", "import pytest"]).exit_code == 0:
                return
            if run is made:
                raise MissingToolError(
                    "python3 cannot make a virtual environment here", "Install it with its venv module."
                )
            raise workspace.fetch_failure(run.output)
        self._python = python
        for wanted in self._list_requirements():
            if not wanted or (run := self._install(python, wanted)).exit_code == 0:
                break
        else:
            raise workspace.fetch_failure(run.output)
        workspace.store.save(workspace.scratch.home, [".cache/pip"], {})

    def test(self) -> TestRun:
        return self._run_pytest()

    def test_with_coverage(self, path: str) -> TestRun:
        workspace = self._workspace
        if self._python == "python3" and workspace.run(["python3", "-c", "import coverage"]).exit_code != 0:
            raise CoverageUnknown("coverage.py could not be installed")
        pattern = re.sub(r"[\[\],$\n]", "?", str(workspace.scratch.project.path / path))
        settings = _COVERAGE_SETTINGS.format(folder=workspace.home_path(_FOLDER), file=pattern)
        workspace.scratch.home.write(f"{_FOLDER}/settings", settings.encode(errors="replace"))
        return self._run_pytest("-m", "coverage", "run", f"--rcfile={self._settings}")

    def read_lines(self, path: str) -> LineHits | None:
        workspace, report = self._workspace, f"{_FOLDER}/report.json"
        coverage = [self._python, "-m", "coverage"]
        workspace.run([*coverage, "combine", f"--rcfile={self._settings}"])
        run = workspace.run(
            [*coverage, "json", f"--rcfile={self._settings}", "-o", workspace.home_path(report), f"./{path}"]
        )
        try:
            [file] = json.loads(workspace.scratch.home.read(report, MAX_REPORT_BYTES) or b"")["files"].values()
            ran = dict.fromkeys(map(int, file["missing_lines"]), False)
            ran |= dict.fromkeys(map(int, file["executed_lines"]), True)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CoverageUnknown(f"coverage.py wrote no report: {workspace.summarize_errors(run.output)}") from error
        return _add_continuations(ran, decode(workspace.scratch.project.read(path) or b""))

    def has_build_error(self, output: str) -> bool:
        return re.search(r"(?m)^(INTERNALERROR>|ERROR: usage: |\S+: No module named )", output) is not None

    def _run_pytest(self, *before: str) -> TestRun:
        """Runs pytest without pytest-cov, which would displace our tracer so that every line seemed missed."""
        own_off = ["--no-cov"] * self._has_own_coverage
        return self._workspace.test(shlex.join([self._python, *before, "-m", "pytest", "-q", *own_off]))

    def _install(self, python: str, wanted: list[str]) -> RunResult:
        """Runs pip, without any address that holds a password. There is no `.git`, so a version is made up."""
        env = {name: os.environ[name] for name in _PIP_VARIABLES if "@" not in os.environ.get(name, "@")}
        env |= {"SETUPTOOLS_SCM_PRETEND_VERSION": "999", "PDM_BUILD_SCM_VERSION": "999"}
        options = ("-q", "--no-input", "--no-compile", "--disable-pip-version-check", "--retries=2")
        return self._workspace.run([python, "-m", "pip", "install", *options, *wanted], network=True, env=env)

    def _list_requirements(self) -> Iterator[list[str]]:
        """pip's arguments to try in turn: with the project itself, and then only its dependencies."""
        files, settings = self._workspace.files, dict[str, Any]()
        with suppress(ValueError):
            settings = tomllib.loads(decode(self._workspace.scratch.project.read("pyproject.toml") or b""))
        wanted = [f"--requirement={path}" for path in files if _REQUIREMENTS.fullmatch(path)]
        # Only the first group for tests is taken. `dev` comes last, since it mostly holds much else.
        tables = (("dependency-groups",), ("project", "optional-dependencies"))
        groups = (_read_requirements(settings, *table, group) for group in _TEST_GROUPS for table in tables)
        wanted += next(filter(None, groups), [])
        if is_package := "setup.py" in files or "build-system" in settings:
            yield [*wanted, "--editable=.[test,tests,testing]"]
        if "project" in settings or not is_package:
            yield [*wanted, *_read_requirements(settings, "project", "dependencies")]


def _read_requirements(table: Any, *keys: str) -> list[str]:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return [item for item in table if isinstance(item, str) and item[:1].isalnum()] if isinstance(table, list) else []


def _add_continuations(ran: dict[int, bool], source: str) -> LineHits:
    """Extends coverage to every line of a statement, since coverage.py names only the first."""
    spread = dict(ran)
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.stmt) and node.lineno in ran:
                head = getattr(node, "test", None) or getattr(node, "iter", None) or node
                if not (head is node and (hasattr(node, "body") or hasattr(node, "cases"))):
                    spread |= dict.fromkeys(range(node.lineno, (head.end_lineno or 0) + 1), ran[node.lineno])
    return spread | ran
