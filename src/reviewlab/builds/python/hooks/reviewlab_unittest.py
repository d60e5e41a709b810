"""Reports each test that unittest runs, and picks the chosen ones.

It wraps the suite and not the runner, so it also serves Django's runner, its parallel workers and custom runners.
"""

from __future__ import annotations

import os
import re
import sys
import traceback
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from json import dumps, loads
from pathlib import Path
from typing import Any

MAX_TEXT = 100_000
COVERAGE: Any = sys.modules.get("reviewlab_coverage")  # loaded only if this run is measured
OUTCOMES = {
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "failed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
}


def install(folder: str) -> None:
    plan = loads(Path(folder, "plan.json").read_text())
    run_suite, run_runner = unittest.TestSuite.run, unittest.TextTestRunner.run
    is_running = False

    def is_inside_a_test() -> bool:
        return is_running or "PYTEST_CURRENT_TEST" in os.environ

    def run_and_record(suite: Any, result: Any, *args: Any, **kwargs: Any) -> Any:
        nonlocal is_running
        if is_inside_a_test():
            return run_suite(suite, result, *args, **kwargs)
        recorder = Recorder(Path(folder), plan)
        recorder.select(suite)
        # A Python that a test starts must not report.
        is_running, variable = True, os.environ.pop("REVIEWLAB_UNITTEST", "")
        try:
            with recorder.watch(result):
                return run_suite(suite, result, *args, **kwargs)
        finally:
            is_running, os.environ["REVIEWLAB_UNITTEST"] = False, variable

    def run_past_failures(runner: Any, test: Any) -> Any:
        if not is_inside_a_test():
            runner.failfast = plan["stop_early"]
        return run_runner(runner, test)

    unittest.TestSuite.run = run_and_record  # type: ignore[assignment]
    unittest.TextTestRunner.run = run_past_failures  # type: ignore[assignment]


class Recorder:
    """Selects the tests, and writes a line for each event at once, so that a crash loses none."""

    def __init__(self, folder: Path, plan: dict[str, Any]) -> None:
        # Opened once, since tests replace `open`. Process ids repeat from one sandbox to the next.
        self.report = (folder / f"unittest-{os.urandom(6).hex()}.jsonl").open("a", buffering=1)
        self.project = plan["project"]
        self.only = None if plan["only"] is None else set(plan["only"])
        self.skip = set(plan["skip"])
        self.stop_early = plan["stop_early"]

    def select(self, suite: Any) -> None:
        for test in suite:
            if isinstance(test, unittest.BaseTestSuite):
                self.select(test)
        suite._tests = [test for test in suite if isinstance(test, unittest.BaseTestSuite) or self.is_chosen(test)]

    def is_chosen(self, test: Any) -> bool:
        test_id = self.identify(test)
        if self.only is None or "::" not in test_id:
            return test_id not in self.skip
        return test_id not in self.skip and not self.only.isdisjoint((test_id, test_id.partition("::")[0]))

    @contextmanager
    def watch(self, result: Any) -> Iterator[None]:
        result.failfast = self.stop_early
        originals = {name: getattr(result, name) for name in ("startTest", *OUTCOMES) if hasattr(result, name)}
        vars(result).update({name: self.wrap(result, name) for name in originals})
        if COVERAGE:
            stop = originals["stopTest"] = result.stopTest

            def stop_and_switch(test: Any) -> None:
                COVERAGE.switch_test(COVERAGE.NO_TEST)
                stop(test)

            result.stopTest = stop_and_switch
        try:
            yield
        finally:
            vars(result).update(originals)
            self.report.close()

    def wrap(self, result: Any, name: str) -> Any:
        original = getattr(result, name)

        def record(test: Any, *details: Any, **named: Any) -> Any:
            detail = details[-1] if details else None
            outcome = "passed" if name == "addSubTest" and detail is None else OUTCOMES.get(name, "started")
            text = "The test passed, but is expected to fail." if name == "addUnexpectedSuccess" else str(detail or "")
            if isinstance(detail, tuple):
                text = "".join(traceback.format_exception(*detail, chain=False))
            event = {"id": self.identify(test), "outcome": outcome, "text": text[-MAX_TEXT:]}
            self.report.write(dumps(event) + "\n")
            if COVERAGE and name == "startTest":
                COVERAGE.switch_test(event["id"])
            if outcome == "failed" and isinstance(detail, tuple) and hasattr(result, "check_picklable"):
                # Django's parallel runner stops at a failure that it cannot pickle: any at all, without tblib.
                failure = (AssertionError, AssertionError(text), None)
                return type(result).addError(result, test, failure)
            return original(test, *details, **named)

        return record

    def identify(self, test: Any) -> str:
        """`file::Class::method`. What fails outside a test has the id of its class, file or package."""
        kind = type(test)
        if kind.__module__ == "unittest.case" and hasattr(test, "test_case"):  # a subtest
            return self.identify(test.test_case)
        if kind.__module__ == "unittest.loader":  # a module that failed to import, or is skipped
            return self.find_module(test._testMethodName, str(getattr(test, "_exception", "")))
        if kind.__module__ == "unittest.suite":  # described as `setUpClass (module.Class)`
            fixture, _, name = test.description.rstrip(")").partition(" (")
            module, _, owner = name.rpartition(".")
            return self.find_module(name) if fixture.endswith("Module") else f"{self.find_module(module)}::{owner}"
        if doctest := getattr(test, "_dt_test", None):
            return f"{self.relative(doctest.filename or '')}::{doctest.name}"
        name, owner = test.id() if hasattr(test, "id") else str(test), f"{kind.__module__}.{kind.__qualname__}."
        method = name[len(owner) :] if name.startswith(owner) else name
        return f"{self.find_module(kind.__module__)}::{kind.__name__}::{method}"

    def find_module(self, name: str, error: str = "") -> str:
        if file := getattr(sys.modules.get(name), "__file__", None):
            return self.relative(file)
        # A module that is named on the command line is reported by its last word alone.
        ending = name.replace(".", "/")
        traced = re.findall(rf'File "(.*/{re.escape(ending)}(?:\.py|(?=/__init__\.py")))', error)
        on_path = (Path(entry, ending + suffix) for entry in sys.path for suffix in (".py", ""))
        return next((self.relative(str(path)) for path in (*map(Path, traced), *on_path) if path.exists()), name)

    def relative(self, path: str) -> str:
        return os.path.relpath(path or ".", self.project)
