"""Runs the user's test command on trees, each time in a new scratch copy."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reviewlab.builds import BuildSystem, RunStatus, TestRun, choose_system, is_known_runner, run_tests, suggest_command
from reviewlab.core import paths
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import Tree
from reviewlab.engine.prove.exit_codes import WHOLE_COMMAND, find_scripts, judge_by_exit_code
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.results import list_passed
from reviewlab.git.export import export
from reviewlab.sandbox.runner import Sandbox, open_sandbox
from reviewlab.sandbox.scratch import ScratchPool
from reviewlab.settings.files import user_settings_path
from reviewlab.settings.schema import Settings
from reviewlab.telemetry import span

_LIMIT_SETTINGS = {
    RunStatus.TIMEOUT: "timeout-seconds",
    RunStatus.MEMORY_LIMIT: "memory-mb",
    RunStatus.PROCESS_LIMIT: "processes",
    RunStatus.DISK_LIMIT: "disk-mb",
    RunStatus.OUTPUT_LIMIT: "output-mb",
}
_ERROR = re.compile(r"(?i)error(?!s?\.\w|\()")  # and not a file or a call of that name
_MAX_QUOTED = 300


@dataclass(frozen=True)
class TestRunner:
    """Runs the test command in the sandbox.

    `system` is None for an unknown build tool. `libraries` are product packages named like test folders.
    `reports_tests` says whether the command gives results per test, and is None until that is known. A run of any other
    command has one result, its exit code, and the command's `scripts` count as tests.
    """

    sandbox: Sandbox
    command: str
    system: BuildSystem | None
    checkout: Path
    progress: Callable[[str], None]
    libraries: tuple[str, ...] = ()
    reports_tests: bool | None = None
    scripts: frozenset[str] = frozenset()
    scratches: ScratchPool = field(default_factory=ScratchPool, compare=False)

    def run(
        self,
        step: str,
        code: Tree,
        tests: Tree | None = None,
        only: Sequence[str] | None = None,
        *,
        cover: Collection[str] = (),
        per_test: bool = False,
        stop_early: bool = False,
        terse: bool = False,
    ) -> TestRun:
        """Runs the tests on `code`. With `tests`, the test files come from that tree instead."""
        self.progress(step)
        with span("run tests"), self.scratches.take(self.checkout) as scratch:
            export(code, scratch.project, lambda path: tests is None or not self.is_test(path))
            if tests is not None:
                export(tests, scratch.project, self.is_test)
            only = None if WHOLE_COMMAND in (only or ()) else only
            run = run_tests(
                self.sandbox,
                scratch,
                self.command,
                only,
                cover=cover,
                per_test=per_test,
                stop_early=stop_early,
                terse=terse,
            )
        has_no_report = self.reports_tests is None and run.status is RunStatus.NO_REPORT
        return (
            judge_by_exit_code(run) if has_no_report or (self.reports_tests is False and not hit_a_limit(run)) else run
        )

    def judging_like(self, run: TestRun) -> "TestRunner":
        """A runner whose runs are judged as this one was, so that a script whose test runner dies does not pass."""
        return replace(self, reports_tests=WHOLE_COMMAND not in run.results) if list_passed(run) else self

    def limited_to(self, seconds: float) -> "TestRunner":
        """A runner whose runs time out after this long, if the sandbox's own limit does not come first."""
        options = replace(self.sandbox.options, timeout_seconds=min(seconds, self.sandbox.options.timeout_seconds))
        return replace(self, sandbox=replace(self.sandbox, options=options))

    def is_test(self, path: str) -> bool:
        if self.reports_tests is False and (path in self.scripts or paths.is_test(path)):
            return True
        if path.startswith(self.libraries):
            return False
        return self.system.is_test(path) if self.system else paths.is_test(path)


def open_runner(checkout: Path, files: Collection[str], settings: Settings, request: RunRequest) -> TestRunner:
    """Creates a runner, or raises if there is no command or sandbox. `files` serve only to suggest a command."""
    command = settings.test_command if request.test_command is None else request.test_command
    if not command:
        suggestion = suggest_command(files) or "COMMAND"
        remedy = f"Pass --test-command '{suggestion}', or set test-command in {user_settings_path()}."
        raise ReviewlabError("there is no test command", remedy)
    sandbox = open_sandbox(settings.sandbox, no_sandbox=request.no_sandbox)
    system, libraries = choose_system(command, files), find_test_libraries(files)
    reports_tests, scripts = is_known_runner(command) or None, find_scripts(command, files)
    return TestRunner(sandbox, command, system, checkout, request.progress, libraries, reports_tests, scripts)


def find_test_libraries(files: Collection[str]) -> tuple[str, ...]:
    """Subpackages such as `django/test/`, which are named like a folder of tests and hold none."""
    packages = {path.removesuffix("__init__.py") for path in files if path.endswith("/__init__.py")}
    matches = (re.fullmatch(r"(.*/)tests?/", package) for package in packages)
    named = [found[0] for found in matches if found and found[1] in packages]
    tests = [path for path in files if paths.is_test(path.rpartition("/")[2])]
    return tuple(package for package in named if not any(path.startswith(package) for path in tests))


def hit_a_limit(run: TestRun) -> bool:
    return run.status in _LIMIT_SETTINGS


def explain_inconclusive(run: TestRun, where: str) -> str:
    """Explains why a run was inconclusive, and what to do next."""
    cause = f"{where}, {run.problem[:1].lower()}{run.problem[1:] or 'no test passed'}"
    if setting := _LIMIT_SETTINGS.get(run.status):
        return f"{cause}; look for a runaway test, or raise {setting} under [sandbox] in your settings"
    if run.load_errors:
        error = run.load_errors[0]
        return f"{cause} ({error.path}:{error.line}: {error.message[:_MAX_QUOTED]}); fix that first"
    messages = [result.message for result in run.results.values() if result.message and result.id != WHOLE_COMMAND]
    lines = [line.strip() for line in run.output_tail.split("\n") if line.strip()]
    errors = [line for line in lines if _ERROR.search(line)]
    words = next(iter(messages or errors or lines[-1:]), "").partition("\n")[0]
    detail = f" ({words[:_MAX_QUOTED]})" if words else ""
    return f"{cause}{detail}; check that the test command works offline in a new clone"
