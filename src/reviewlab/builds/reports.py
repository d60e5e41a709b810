"""Finding the reports that one run wrote, and turning them into results."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from reviewlab.builds.junit import MAX_REPORT_BYTES, BadReport, ReportedTest, clip, read_junit
from reviewlab.builds.results import CodeKind, LoadError, TestOutcome, TestResult
from reviewlab.sandbox.scratch import Scratch
from reviewlab.sandbox.untrusted import UntrustedFolder

if TYPE_CHECKING:
    from reviewlab.builds.system import TestRequest

_MAX_TOTAL_BYTES = 4 * MAX_REPORT_BYTES
_RANK = {outcome: rank for rank, outcome in enumerate(TestOutcome)}


@dataclass
class ReportSet:
    """The results merged from the reports of one run, and why any report was refused.

    `crashed` holds the tests that ended their process, and so kept others from running.
    """

    results: dict[str, TestResult] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    load_errors: list[LoadError] = field(default_factory=list)
    crashed: set[str] = field(default_factory=set)
    reports_read: int = 0
    bytes_left: int = _MAX_TOTAL_BYTES

    def add(self, result: TestResult) -> None:
        if _RANK[result.outcome] >= _RANK[self.results.get(result.id, result).outcome]:
            self.results[result.id] = replace(result, message=clip(result.message), output=clip(result.output))

    def refuse(self, name: str, error: BadReport) -> None:
        self.refusals.append(f"The report {name} was refused: {error}")

    def load(self, folder: UntrustedFolder, name: str) -> bytes:
        """The bytes of a report in any format. Raises `BadReport` past the limits on size."""
        if (data := folder.read(name, min(self.bytes_left, MAX_REPORT_BYTES))) is None:
            raise BadReport("it is too large or cannot be read")
        self.bytes_left -= len(data)
        return data

    def load_texts(self, folder: UntrustedFolder, prefix: str) -> Iterator[str]:
        """The text of each report whose path starts so. One that cannot be loaded is refused."""
        for name in folder.files():
            if name.startswith(prefix):
                try:
                    yield self.load(folder, name).decode(errors="replace")
                except BadReport as error:
                    self.refuse(name, error)

    def read(
        self, folder: UntrustedFolder, name: str, identify: Callable[[ReportedTest], tuple[str, str | None]]
    ) -> None:
        """Adds the results of a JUnit report."""
        for test in read_junit(self.load(folder, name)):
            self.add(TestResult(*identify(test), test.outcome, test.message, test.output, test.seconds))


class JUnitReader(ABC):
    """The part of a `BuildSystem` whose tool writes JUnit XML."""

    @abstractmethod
    def report_folder(self, scratch: Scratch) -> UntrustedFolder: ...

    @abstractmethod
    def is_report(self, path: str) -> bool:
        """Whether this path in `report_folder` is where the tool writes JUnit XML."""

    @abstractmethod
    def identify(self, test: ReportedTest, report: str, files: Sequence[str]) -> tuple[str, str | None]:
        """A test's id, and its file where that is known."""

    def remove_reports(self, scratch: Scratch) -> None:
        folder = self.report_folder(scratch)
        for name in filter(self.is_report, folder.files()):
            folder.remove(name)

    def read_results(self, request: "TestRequest", output: str, reports: ReportSet) -> None:
        folder = self.report_folder(request.scratch)
        for name in filter(self.is_report, folder.files()):
            try:
                reports.read(folder, name, partial(self.identify, report=name, files=request.files))
                reports.reports_read += 1
            except BadReport as error:
                reports.refuse(name, error)


class StreamReader:
    """The part of a `BuildSystem` whose reports are in the scratch home, and hold its compile errors too."""

    report_prefixes: tuple[str, ...]

    def remove_reports(self, scratch: Scratch) -> None:
        for name in scratch.home.files():
            if name.startswith(self.report_prefixes):
                scratch.home.remove(name)

    def failed_to_compile(self, output: str) -> CodeKind | None:
        return None

    def load_errors(self, output: str) -> list[LoadError]:
        return []


def parse_json_line(line: str) -> dict[str, object] | None:
    """The object on a line of a stream. None if the line is plain text, or was cut off."""
    try:
        parsed: dict[str, object] | None = json.loads(line) if line.startswith('{"') else None
    except (ValueError, RecursionError):
        return None
    return parsed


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
                reports.refuse(name, error)
    reports.reports_read = int(bool(reports.results))
    return reports
