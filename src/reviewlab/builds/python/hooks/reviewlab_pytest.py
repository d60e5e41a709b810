"""A pytest plugin that runs past failures, picks the chosen tests and writes JUnit XML with exact node ids.

pytest's own writer turns node ids into dotted names that cannot be turned back, and a project can switch it off.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
MAX_TEXT = 20_000
COVERAGE: Any = sys.modules.get("reviewlab_coverage")  # loaded only if this run is measured


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Iterator[None]:
    """Turns off pytest-cov if its tracer would displace ours, and in a terse run the slow rewriting of asserts."""
    folder, rewriter = os.environ.get("REVIEWLAB_PYTEST"), early_config.pluginmanager.rewrite_hook
    if folder and read_plan(Path(folder))["terse"] and rewriter in sys.meta_path:
        sys.meta_path.remove(rewriter)
        args.append("--tb=native")
    options = early_config.known_args_namespace
    if COVERAGE and COVERAGE.needs_trace_function() and getattr(options, "cov_source", None):
        options.no_cov = True
        args.append("--no-cov")
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    if "REVIEWLAB_PYTEST" not in os.environ:
        return
    recorder = Recorder(config, Path(os.environ["REVIEWLAB_PYTEST"]))
    config.pluginmanager.register(recorder)
    if COVERAGE:
        config.pluginmanager.register(CoverageContexts(recorder))
    config.option.maxfail = int(recorder.stop_early)
    config.option.color = "no"
    config.option.stepwise = config.option.stepwise_skip = False
    config.option.continue_on_collection_errors = True
    if recorder.only is not None:
        config.option.keyword = config.option.markexpr = ""
        files = dict.fromkeys(recorder.project / choice.partition("::")[0] for choice in recorder.only)
        config.args = [str(file) for file in files if file.is_file()] or config.args


class Recorder:
    """Selects the tests, and writes their results."""

    def __init__(self, config: Any, folder: Path) -> None:
        plan = read_plan(folder)
        self.project = Path(plan["project"])
        self.only: list[str] | None = plan["only"]
        self.stop_early: bool = plan["stop_early"]
        self.seconds: dict[str, float] = {}
        self.folder = folder
        self.config = config
        self.suite = ElementTree.Element("testsuite")

    def make_id(self, node_id: str) -> str:
        """A test id that is the same in any folder and scratch copy, even if a parameter is an absolute path."""
        file, separator, name = node_id.partition("::")
        relative = os.path.relpath(Path(self.config.rootdir) / file, self.project)
        return relative + separator + name.replace(str(self.project), "<project>")

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        # By now xdist's workers have inherited these. A pytest that a test starts must not.
        os.environ.pop("REVIEWLAB_PYTEST", None)
        os.environ.pop("PYTEST_PLUGINS", None)

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self.only is not None:
            chosen, ids = set(self.only), [self.make_id(item.nodeid) for item in items]
            items[:] = [item for i, item in enumerate(items) if chosen & {ids[i], ids[i].partition("::")[0]}]
            if self.stop_early:  # the caller has put first the tests that fail soonest
                places = {choice: place for place, choice in enumerate(self.only)}
                items.sort(key=lambda item: places.get(self.make_id(item.nodeid), len(places)))

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.record(report, "error" if report.failed else "skipped")

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.seconds[report.nodeid] = self.seconds.get(report.nodeid, 0) + report.duration
        if report.failed:
            self.record(report, "failure" if report.when == "call" else "error")
        elif report.skipped:
            self.record(report, "skipped")
        elif report.passed and report.when == "call" and not hasattr(report, "context"):  # Subtests have a context.
            self.record(report, None)

    def record(self, report: Any, verdict: str | None) -> None:
        test_id = escape(self.make_id(report.nodeid))
        case = ElementTree.SubElement(self.suite, "testcase", name=test_id, file=test_id.partition("::")[0])
        case.set("time", f"{self.seconds.get(report.nodeid, 0):.4f}")
        if verdict:
            detail = ElementTree.SubElement(case, verdict, message=escape(read_message(report)[:MAX_TEXT]))
            detail.text = escape(report.longreprtext[-MAX_TEXT:])
            ElementTree.SubElement(case, "system-out").text = escape(report.capstdout[-MAX_TEXT:])
            ElementTree.SubElement(case, "system-err").text = escape(report.capstderr[-MAX_TEXT:])

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        never_started = exitstatus in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR)
        if not hasattr(self.config, "workerinput") and (len(self.suite) or not never_started):
            ElementTree.ElementTree(self.suite).write(self.folder / f"report-{os.urandom(6).hex()}.xml", "utf-8")


class CoverageContexts:
    """Tells the measurement which test is running."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        COVERAGE.switch_test(escape(self.recorder.make_id(item.nodeid)))
        yield
        COVERAGE.switch_test(COVERAGE.NO_TEST)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        """A fixture that tests share is set up during the first of them, and matters to the rest too."""
        is_shared = fixturedef.scope != "function"
        test_id = COVERAGE.switch_test(COVERAGE.NO_TEST) if is_shared else None
        yield
        if is_shared:
            COVERAGE.switch_test(test_id)


def read_plan(folder: Path) -> Any:
    return json.loads((folder / "plan.json").read_text())


def read_message(report: Any) -> str:
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[2])
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else re.sub(r"^E +", "", report.longreprtext.strip().rpartition("\n")[2]))


def escape(text: str) -> str:
    return NOT_IN_XML.sub(lambda match: ascii(match.group())[1:-1], text)
