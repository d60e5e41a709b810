"""pytest, unittest and Django's runner, run with plugins and a `sitecustomize` module from `hooks/`."""

import json
import os
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from importlib.resources import files as package_files
from pathlib import Path
from posixpath import basename, dirname, join

from reviewlab.builds.junit import ReportedTest
from reviewlab.builds.python.environment import (
    PythonEnvironment,
    find_environment,
    find_interpreter,
    is_python,
    keep_hooks,
    strip_runner,
)
from reviewlab.builds.python.installed import copy_version_files, plan_imports
from reviewlab.builds.python.line_coverage import prepare_coverage, read_coverage, strip_coverage_run
from reviewlab.builds.python.unittest_results import find_startup_error, read_unittest, starts_unittest, suggest_django
from reviewlab.builds.reports import JUnitReader, ReportSet
from reviewlab.builds.results import CodeKind, FileCoverage, LoadError
from reviewlab.builds.system import Launch, TestRequest, find_unused_path, split_label
from reviewlab.core.paths import count_shared_folders
from reviewlab.sandbox.scratch import Scratch
from reviewlab.sandbox.untrusted import UntrustedFolder

_OWN_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_HEADINGS = {"pyproject.toml": r"tool\.pytest(?:\.ini_options)?", "setup.cfg": "tool:pytest", "tox.ini": "pytest"}
_ANY_HEADING = r"\[+[\w.:\"' -]+\]+[ \t\r]*(?:[#;].*)?$"

SETTINGS_FILES = (*_OWN_FILES, *_HEADINGS)
_HOOKS = ".reviewlab/pytest"
_UNITTEST_REPORTS = f"{_HOOKS}/unittest-"
_TEST_MODULE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")
_TEST_SUPPORT = re.compile(r"(^|/)(tests?|testdata)/|^testing/|(^|/)(conftest|tests)\.py$")
_CONFTEST_FAILED = re.compile(r"^\w+Error while loading conftest .*", re.M | re.S)


class Pytest(JUnitReader):
    """Python's runners as one `BuildSystem`, since any of them may start another."""

    name = "pytest"
    suffixes: tuple[str, ...] = ("py",)

    def detects(self, files: Collection[str]) -> bool:
        return any(
            basename(path) in ("pytest.ini", "conftest.py", "manage.py") or _TEST_MODULE.search(path) for path in files
        )

    def suggest_command(self, files: Collection[str]) -> str:
        return suggest_django(files) or "python3 -m pytest -q"

    def recognises(self, argv: Sequence[str]) -> bool:
        program, *arguments = strip_runner(argv)
        if starts_unittest([program, *arguments]):
            return True
        return is_python(program) and ("test" in basename(program) or "-m pytest " in " ".join([*arguments, ""]))

    def is_test(self, path: str) -> bool:
        return bool(_TEST_MODULE.search(path) or _TEST_SUPPORT.search(path))

    def reproduction_path(self, files: Collection[str], source_path: str, label: str) -> str:
        """A path beside the source file's tests, or else the nearest tests, so that their fixtures apply."""
        tests = [path for path in files if _TEST_MODULE.search(path) or basename(path) == "tests.py"]
        own = [path for path in tests if basename(path) == f"test_{basename(source_path)}"]
        sizes = Counter(map(dirname, own or tests))

        def fitness(folder: str) -> tuple[int, int]:
            return count_shared_folders(f"{folder}/", source_path), sizes[folder]

        folder, stem = max(sorted(sizes), key=fitness, default="tests"), "_".join(["test_repro", *split_label(label)])
        return find_unused_path(files, lambda number: join(folder, f"{stem}{number}.py"))

    def prepare(self, request: TestRequest) -> Launch:
        scratch = request.scratch
        argv = strip_runner(request.argv)
        argv = keep_hooks(strip_coverage_run(argv) if request.cover else argv, str(scratch.home.path / _HOOKS))
        program, is_on_host = find_interpreter(argv), request.sandbox.uses_host_programs
        environment = find_environment(program, scratch.checkout, scratch.python) if is_on_host else None
        variables = _install_hooks(request, environment.site_folders() if environment else [])
        if environment is None:
            return Launch(argv, variables)
        # Scripts call `.venv/bin/pytest` by its relative path.
        if scratch.checkout and scratch.checkout in environment.prefix.parents:
            name = environment.prefix.relative_to(scratch.checkout).as_posix()
            if not os.path.lexists(scratch.project.path / name):
                scratch.project.link(name, str(environment.prefix))
        argv = _resolve_program(environment, argv)
        return Launch(
            argv, variables | environment.variables(), environment.needed_paths(), [environment.prefix / "bin"]
        )

    def report_folder(self, scratch: Scratch) -> UntrustedFolder:
        return scratch.home

    def is_report(self, path: str) -> bool:
        return path.startswith(f"{_HOOKS}/report-")

    def remove_reports(self, scratch: Scratch) -> None:
        for name in scratch.home.files():
            if self.is_report(name) or name.startswith(_UNITTEST_REPORTS):
                scratch.home.remove(name)

    def read_results(self, request: TestRequest, output: str, reports: ReportSet) -> None:
        super().read_results(request, output, reports)
        root, files = f"{request.scratch.project.path}/", set(request.files)
        for report in reports.load_texts(request.scratch.home, _UNITTEST_REPORTS):
            read_unittest(report, root, files, reports)
        if not reports.reports_read:
            reports.load_errors += find_startup_error(output.replace(root, ""), files)

    def read_coverage(self, request: TestRequest) -> Mapping[str, FileCoverage] | None:
        return read_coverage(request)

    def identify(self, test: ReportedTest, report: str, files: Sequence[str]) -> tuple[str, str | None]:
        is_inside = test.file and {"", ".", ".."}.isdisjoint(test.file.split("/"))
        return test.name, test.file if is_inside else None

    def failed_to_compile(self, output: str) -> CodeKind | None:
        """Only a conftest.py that cannot load stops the whole run. The last frame of its trace is at fault."""
        if not (trace := _CONFTEST_FAILED.search(output)):
            return None
        frames = re.findall(r'^(?:E +File ".*?/project/)?(\S+?\.py)(?::\d+: in|", line)', trace[0], re.M)
        return (CodeKind.TEST if self.is_test(frames[-1]) else CodeKind.MAIN) if frames else None

    def load_errors(self, output: str) -> list[LoadError]:
        frames, messages = re.findall(r"^(\S+\.py):(\d+): in ", output, re.M), re.findall(r"^E +(.*)", output, re.M)
        return [LoadError(path, int(line), "".join(messages[-1:])) for path, line in frames[-1:]]

    def configures_tests(self, path: str) -> bool:
        return basename(path) in SETTINGS_FILES

    def restore_test_selection(self, path: str, old: str | None, new: str | None) -> str | None:
        if (name := basename(path)) in _OWN_FILES:
            return old
        section = re.compile(rf"^\[{_HEADINGS[name]}\].*\n?(?:(?!{_ANY_HEADING}).*\n?)*", re.M)
        before = section.findall(old or "")
        return new if before == section.findall(new or "") else "\n".join([section.sub("", new or ""), *before])


def _resolve_program(environment: PythonEnvironment, argv: list[str]) -> list[str]:
    """Uses the environment's own program, or `-m pytest` if the script is elsewhere, as after `pip install --user`."""
    if not is_python(argv[0]):
        return argv
    name, folder = basename(argv[0]), environment.prefix / "bin"
    if "test" in name and not (folder / name).exists():
        return [str(folder / "python3"), "-m", "pytest", *argv[1:]]
    return [str(folder / name), *argv[1:]] if (folder / name).exists() else argv


def _install_hooks(request: TestRequest, site_folders: Sequence[Path]) -> dict[str, str]:
    scratch, project = request.scratch, request.scratch.project
    for name in ("sitecustomize.py", "reviewlab_pytest.py", "reviewlab_unittest.py", "reviewlab_coverage.py"):
        scratch.home.write(f"{_HOOKS}/{name}", package_files(f"{__package__}.hooks").joinpath(name).read_bytes())
    only = None if request.only is None else list(request.only)
    plan = {"project": str(project.path), "only": only, "stop_early": request.stop_early, "skip": list(request.skip)}
    scratch.home.write(f"{_HOOKS}/plan.json", json.dumps(plan | {"terse": request.terse}).encode())
    # Bytecode that is committed, or as old and as long as a file laid over it, would run in place of the source.
    for path in request.files:
        if path.endswith(".pyc") and basename(dirname(path)) == "__pycache__":
            project.remove(path)
    copy_version_files(scratch, request.files, [UntrustedFolder(folder) for folder in site_folders])
    roots, removed = plan_imports(scratch, request.files, site_folders)
    return {
        "PYTHONPATH": str(scratch.home.path / _HOOKS),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONHASHSEED": "0",  # Parameters drawn from a set keep their order, and so their ids.
        "PYTEST_PLUGINS": "reviewlab_pytest",
        "REVIEWLAB_PYTEST": str(scratch.home.path / _HOOKS),
        "REVIEWLAB_UNITTEST": str(scratch.home.path / _HOOKS),
        "REVIEWLAB_CHECKOUT": str(scratch.checkout or ""),
        "REVIEWLAB_COPY": str(project.path),
        "REVIEWLAB_ROOTS": os.pathsep.join(str(project.path / root) for root in roots),
        "REVIEWLAB_REMOVED": " ".join(removed),
        **prepare_coverage(request),
    }
