"""Finding the reports that one run wrote, and turning them into results."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from reviewlab.builds.junit import MAX_REPORT_BYTES, BadReport, ReportedTest, read_junit
from reviewlab.builds.results import TestOutcome, TestResult
from reviewlab.builds.system import BuildSystem
from reviewlab.sandbox.scratch import Scratch
from reviewlab.sandbox.untrusted import UntrustedFolder

_MAX_TOTAL_BYTES = 4 * MAX_REPORT_BYTES
_RANK = {outcome: rank for rank, outcome in enumerate(TestOutcome)}


@dataclass
class ReportSet:
    """The results merged from the JUnit reports of one run, and why any report was refused."""

    results: dict[str, TestResult] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    reports_read: int = 0
    bytes_left: int = _MAX_TOTAL_BYTES

    def read(
        self, folder: UntrustedFolder, name: str, identify: Callable[[ReportedTest], tuple[str, str | None]]
    ) -> None:
        if (data := folder.read(name, min(self.bytes_left, MAX_REPORT_BYTES))) is None:
            raise BadReport("it is too large or cannot be read")
        self.bytes_left -= len(data)
        for test in read_junit(data):
            result = TestResult(*identify(test), test.outcome, test.message, test.output)
            if _RANK[result.outcome] >= _RANK[self.results.get(result.id, result).outcome]:
                self.results[result.id] = result


def remove_reports(scratch: Scratch, systems: Sequence[BuildSystem]) -> None:
    for system in systems:
        folder = system.report_folder(scratch)
        for name in filter(system.is_report, folder.files()):
            folder.remove(name)


def read_reports(scratch: Scratch, systems: Sequence[BuildSystem], files: Sequence[str]) -> ReportSet:
    reports = ReportSet()
    for system in systems:
        folder = system.report_folder(scratch)
        for name in filter(system.is_report, folder.files()):
            try:
                reports.read(folder, name, partial(system.identify, report=name, files=files))
                reports.reports_read += 1
            except BadReport as error:
                reports.refusals.append(f"The report {name} was refused: {error}")
    return reports


def stat_xml_files(project: UntrustedFolder) -> dict[str, tuple[int, int]]:
    """The time and size of each XML file. It may be a test's data, so it is read only if the run rewrites it."""
    stamps = {}
    for name in project.files():
        if name.endswith(".xml"):
            with suppress(OSError):
                status = (project.path / name).lstat()
                stamps[name] = (status.st_mtime_ns, status.st_size)
    return stamps


def read_new_xml(project: UntrustedFolder, before: dict[str, tuple[int, int]], files: Sequence[str]) -> ReportSet:
    """Reads whatever JUnit XML the run wrote in the project, for a tool that reviewlab does not know."""
    reports, known = ReportSet(), set(files)

    def identify(test: ReportedTest) -> tuple[str, str | None]:
        return f"{test.class_name}#{test.name}", test.file if test.file in known else None

    for name in [name for name, stamp in stat_xml_files(project).items() if before.get(name) != stamp]:
        try:
            reports.read(project, name, identify)
        except BadReport as error:
            # Coverage reports have a DOCTYPE too, and are no loss.
            if b"<testsuite" in (project.read(name, MAX_REPORT_BYTES) or b"<testsuite"):
                reports.refusals.append(f"The report {name} was refused: {error}")
    reports.reports_read = int(bool(reports.results))
    return reports
