"""Measures which lines of the chosen files a process runs, with reviewlab's own copy of coverage.py.

The copy is never on `sys.path` and reads none of the project's settings, so `import coverage` gives the project's own.
"""

from __future__ import annotations

import atexit
import json
import os
import re
import signal
import sys
import threading
from collections import defaultdict
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

# From Python 3.12, several tools can watch one process. Before, there is one trace function.
MONITORING: Any = getattr(sys, "monitoring", None)
NO_TEST = ""

_measurement: Measurement | None = None


def start(folder: str) -> None:
    global _measurement
    _measurement = Measurement(Path(folder))


def switch_test(test_id: str) -> str:
    """Credits the lines that run from now on to this test, or to `NO_TEST`. Returns the one before."""
    return _measurement.switch_test(test_id) if _measurement else NO_TEST


def needs_trace_function() -> bool:
    return _measurement is not None and not MONITORING


class Measurement:
    """One process's measurement, which is saved when the process ends."""

    def __init__(self, folder: Path) -> None:
        plan = json.loads((folder / "plan.json").read_text())
        self.folder, self.per_test, self.test = folder, plan["per_test"], NO_TEST
        self.paths = {os.path.realpath(Path(plan["project"], path)): path for path in plan["paths"]}
        try:
            self.tracer: CoverageTracer | PlainTracer = CoverageTracer(folder, list(self.paths))
        except (ImportError, SyntaxError):
            self.tracer = PlainTracer(set(self.paths))
        self.trace_function, self.thread = sys.gettrace(), threading.get_ident()
        self.is_saving = False
        self.save_at_exit()

    def save_at_exit(self) -> None:
        """A worker of `multiprocessing` ends without `atexit`, as does a server that a test terminates."""
        exit_now = os._exit

        def save_and_exit(status: int) -> None:
            try:
                self.save()
            finally:
                exit_now(status)

        def save_and_terminate(number: int, _: object) -> None:
            if self.is_saving:  # a pool terminates workers that are already ending, and half a save would lose lines
                return
            try:
                self.save()
            finally:
                signal.signal(number, signal.SIG_DFL)
                os.kill(os.getpid(), number)

        def watch_child() -> None:
            if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
                signal.signal(signal.SIGTERM, save_and_terminate)

        atexit.register(self.save)
        os._exit = save_and_exit  # type: ignore[assignment]
        os.register_at_fork(after_in_child=watch_child)
        if os.environ.setdefault("REVIEWLAB_FIRST_PROCESS", str(os.getpid())) != str(os.getpid()):
            watch_child()

    def switch_test(self, test_id: str) -> str:
        previous = self.test
        if self.per_test and test_id != previous:
            self.test = test_id
            self.tracer.switch_test(test_id)
        return previous

    def save(self) -> None:
        self.is_saving = True
        is_displaced = threading.get_ident() == self.thread and sys.gettrace() is not self.trace_function
        lines = {self.paths[file]: tests for file, tests in self.tracer.read().items() if file in self.paths}
        unfinished = self.folder / f"{os.urandom(8).hex()}.part"
        unfinished.write_text(json.dumps({"lines": lines, "is_displaced": is_displaced and not MONITORING}))
        unfinished.rename(unfinished.with_suffix(".lines"))
        self.is_saving = False


class CoverageTracer:
    """coverage.py, with its data in memory."""

    def __init__(self, folder: Path, files: list[str]) -> None:
        patterns = [re.sub(r"[\[\]*]", "?", file) for file in files]
        self.coverage = import_privately(folder / "coverage").Coverage(None, config_file=False, include=patterns)
        self.coverage.set_option("run:core", "sysmon" if MONITORING else "ctrace")
        self.coverage.set_option("run:disable_warnings", ["no-ctracer", "no-data-collected", "no-sysmon-context"])
        # The project's own tools may insist on the ids that Python sets aside for coverage and for profiling.
        reserved = [id_ for id_ in (1, 2) if MONITORING and not MONITORING.get_tool(id_)]
        for id_ in reserved:
            MONITORING.use_tool_id(id_, "reviewlab")
        self.coverage.start()
        for id_ in reserved:
            MONITORING.free_tool_id(id_)

    def switch_test(self, test_id: str) -> None:
        self.coverage.switch_context(test_id)
        if MONITORING:
            MONITORING.restart_events()  # or else each line is reported only once

    def read(self) -> dict[str, dict[int, list[str]]]:
        data = self.coverage.get_data()
        return {file: data.contexts_by_lineno(file) for file in data.measured_files()}


class PlainTracer:
    """For a Python that is too old for coverage.py, or has no SQLite."""

    def __init__(self, files: set[str]) -> None:
        self.test = NO_TEST
        self.seen: set[tuple[str, int, str]] = set()
        is_chosen: dict[str, bool] = {}

        def on_call(frame: Any, event: str, _: object) -> Any:
            name = frame.f_code.co_filename
            if name not in is_chosen:
                is_chosen[name] = os.path.realpath(name) in files
            return on_line if is_chosen[name] else None

        def on_line(frame: Any, event: str, _: object) -> Any:
            if event == "line":
                self.seen.add((frame.f_code.co_filename, frame.f_lineno, self.test))
            return on_line

        threading.settrace(on_call)
        sys.settrace(on_call)

    def switch_test(self, test_id: str) -> None:
        self.test = test_id

    def read(self) -> dict[str, dict[int, list[str]]]:
        seen = self.seen.copy()
        real = {name: os.path.realpath(name) for name in {name for name, _, _ in seen}}
        files: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name, line, test in seen:
            files[real[name]][line].append(test)
        return files


def import_privately(package: Path) -> Any:
    def take_modules() -> dict[str, Any]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == package.name}

    spec = spec_from_file_location(package.name, package / "__init__.py")
    assert spec and spec.loader
    projects_own, writes_no_bytecode = take_modules(), sys.dont_write_bytecode
    sys.modules[package.name] = module = module_from_spec(spec)
    sys.dont_write_bytecode = False  # so that only the first process compiles it
    try:
        spec.loader.exec_module(module)
    finally:
        take_modules()
        sys.modules.update(projects_own)
        sys.dont_write_bytecode = writes_no_bytecode
    return module
