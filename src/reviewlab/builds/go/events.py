"""Reads the events of `go test -json`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import join, normpath, relpath

from reviewlab.builds.go.packages import Packages
from reviewlab.builds.reports import ReportSet, parse_json_line
from reviewlab.builds.results import LoadError, TestOutcome, TestResult

_OUTCOMES = {"pass": TestOutcome.PASSED, "fail": TestOutcome.FAILED, "skip": TestOutcome.SKIPPED}
_FRAMING = re.compile(r"\s*(=== [A-Z]+ |--- (PASS|FAIL|SKIP): )|(PASS|FAIL)$|(ok  |FAIL)\t|coverage: ")
_CRASH = re.compile(r"^(panic|fatal error): .*", re.M)
_TIMED_OUT = re.compile(r"^\t\t(\S+) \([\d.hms]+\)$", re.M)
_LOGGED_AT = re.compile(r"^ +([^\s/:]+\.go)(?=:\d+: )", re.M)
_COMPILE_ERROR = re.compile(r"^(?:vet: |cover: (?:\S+ )?)?([^\s:][^:\n]*\.go):(\d+)(?::\d+)?: (.*)", re.M)
_NOT_BUILT = re.compile(r"^FAIL\t\S+ \[(build|setup) failed\]", re.M)


@dataclass
class _PackageRun:
    """What one test binary reported. The name "" stands for the package itself."""

    output: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    outcomes: dict[str, TestOutcome] = field(default_factory=dict)
    running: dict[str, None] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    is_built: bool = True

    def take(self, action: str, name: str, text: str) -> None:
        if action == "output":
            self.is_built &= bool(name) or not _NOT_BUILT.match(text)
            if not _FRAMING.match(text):
                self.output[name].append(text)
        elif action in ("run", "cont"):
            self.running[name] = None
        elif action == "pause" or action in _OUTCOMES:
            self.running.pop(name, None)
            if action in _OUTCOMES:
                self.outcomes[name] = _OUTCOMES[action]

    def find_crash(self) -> tuple[list[str], str]:
        """The tests that ended the binary early, by a panic, a timeout or an exit, and the trace."""
        if self.outcomes.get("") is not TestOutcome.FAILED:
            return [], ""
        for name, parts in reversed(self.output.items()):
            text = "".join(parts)
            if (name in self.running or self.outcomes.get(name) is TestOutcome.FAILED) and (at := _CRASH.search(text)):
                parts[:] = [text[: at.start()]]
                trace = text[at.start() :]
                return _TIMED_OUT.findall(trace) or ([name] if name else list(self.running)[-1:]), trace
        return list(self.running)[-1:], "The test ended the process.\n" * bool(self.running)


def read_events(report: str, root: str, packages: Packages, reports: ReportSet) -> None:
    """Adds the results of one `go test`. The report's first line is the folder that it was started in."""
    first, *lines = report.split("\n")
    started_in = f"{first}/".removeprefix(f"{root}/").strip("/")
    runs: dict[str, _PackageRun] = defaultdict(_PackageRun)
    build_output = []
    for line in lines:
        if (event := parse_json_line(line)) is None:  # Before Go 1.24, the compiler's errors are plain text.
            build_output.append(f"{line}\n")
            continue
        action, package, name, text = (str(event.get(key, "")) for key in ("Action", "Package", "Test", "Output"))
        if action == "build-output":
            build_output.append(text)
        elif package:
            runs[package].take(action, name, text)
            if isinstance(elapsed := event.get("Elapsed"), int | float) and 0 <= elapsed < 1e6:
                runs[package].seconds[name] = elapsed
    results: list[TestResult] = []
    for package, run in runs.items():
        if run.is_built:
            folder = packages.find_folder(package, started_in)
            results += _list_results(run, folder, root, packages, reports.crashed)
    build_log = "".join(build_output)
    is_built = all(run.is_built for run in runs.values()) and not _NOT_BUILT.search(build_log)
    if not (is_built and runs):
        reports.load_errors += _list_compile_errors(build_log, root, started_in, packages)
    for result in results:
        reports.add(result)
    reports.reports_read += bool(results or (runs and is_built))


def _list_compile_errors(log: str, root: str, started_in: str, packages: Packages) -> Iterator[LoadError]:
    for written, line, message in _COMPILE_ERROR.findall(log):
        path = relpath(normpath(join(root, started_in, written)), root)
        yield LoadError(path if path in packages.files else written, int(line[:9]), message)


def _list_results(
    run: _PackageRun, folder: str, root: str, packages: Packages, crashed: set[str]
) -> Iterator[TestResult]:
    files = packages.list_tests(folder)
    culprits, trace = run.find_crash()
    has_failed = run.outcomes.pop("", None) is TestOutcome.FAILED

    def make_result(name: str, outcome: TestOutcome, text: str) -> TestResult:
        function, _, case = name.partition("/")
        id_ = f"{files.get(function, folder)}::{function}{f'[{case}]' if case else ''}"
        output = "" if outcome is TestOutcome.PASSED else _tidy(text, folder, root, packages)
        return TestResult(id_, files.get(function), outcome, _find_message(output), output, run.seconds.get(name))

    crashing = {name.partition("/")[0] for name in culprits}
    crashed.update(make_result(name, TestOutcome.FAILED, "").id for name in crashing)
    for name in reversed([*run.running, *culprits]):
        if name.partition("/")[0] in crashing:
            run.outcomes.setdefault(name, TestOutcome.FAILED)
    failures: dict[str, list[str]] = defaultdict(list)
    for name, outcome in run.outcomes.items():  # A subtest ends before its parent, which fails for the same reason.
        parts = [*run.output[name], *failures[name]]
        if outcome is TestOutcome.FAILED:
            failures[name.rpartition("/")[0]] += parts
            parts = [*parts, trace * (name.partition("/")[0] in crashing)]
        yield make_result(name, outcome, "".join(parts))

    is_unexplained = has_failed and TestOutcome.FAILED not in run.outcomes.values()
    outside_tests = "".join([*run.output[""], trace])
    if is_unexplained and not run.outcomes:  # `init` or `TestMain` failed, and with it every test.
        yield from (make_result(name, TestOutcome.ERROR, outside_tests) for name in files if name[0] != "E")
    elif "TestMain" in files and run.outcomes:
        yield make_result("TestMain", TestOutcome.FAILED if is_unexplained else TestOutcome.PASSED, outside_tests)


def _tidy(text: str, folder: str, root: str, packages: Packages) -> str:
    """Gives logged files their folder, and drops the frames of a trace that lie outside the project."""

    def qualify(match: re.Match[str]) -> str:
        return path if (path := join(folder, match[1])) in packages.files else match[0]

    outside = rf"^\S.*\n\t(?!{re.escape(root)}/)(/|_testmain).*\.(go|s):\d+.*\n"
    return re.sub(outside, "", _LOGGED_AT.sub(qualify, text), flags=re.M)


def _find_message(output: str) -> str:
    if crash := _CRASH.search(output):
        return crash[0]
    if testify := re.search(r"^ +\tError: +\t(.*)", output, re.M):
        return testify[1]
    logged = re.findall(r"^\S+\.go:\d+: (.+)", output, re.M)
    return str(logged[-1]) if logged else output.strip().partition("\n")[0]
