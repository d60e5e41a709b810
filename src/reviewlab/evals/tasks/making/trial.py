"""Tries one candidate: it becomes a task if the same tests fail twice, and pass without the bug."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from itertools import zip_longest

from reviewlab.builds import RunStatus, TestRun
from reviewlab.builds.results import list_containers
from reviewlab.core.case import RepositoryTask
from reviewlab.engine.prove.results import (
    get_function_name,
    has_failed,
    has_passed,
    list_script_errors,
)
from reviewlab.engine.prove.runner import hit_a_limit
from reviewlab.evals.tasks.hiding import choose_hidden
from reviewlab.evals.tasks.making.bug_report import write_report
from reviewlab.evals.tasks.making.bugs import Bug, draw
from reviewlab.evals.tasks.making.candidates import Candidate
from reviewlab.evals.tasks.making.runs import Tester
from reviewlab.evals.tasks.making.schedule import Outcome
from reviewlab.evals.tasks.making.selection import take_turns
from reviewlab.evals.tasks.patches import make_patch
from reviewlab.evals.tasks.snapshots import Snapshot, read_text

_MAX_FAILING, _MAX_SLOW = 10, 30
_MAX_PARTS = 3
_MAX_ROUNDS = 3
_SLOWDOWN, _SPARE_SECONDS, _MIN_TIMED_RUNS = 4, 3, 3
_CANNOT_LOAD = re.compile(r"(ImportError|ModuleNotFoundError|SyntaxError|IndentationError|NameError)\b")


class _Dropped(Exception):
    """The candidate is no task. The message says why."""


def try_candidate(tester: Tester, candidate: Candidate) -> Outcome:
    trial = _Trial(tester, candidate)
    try:
        return Outcome(trial.make_task(), flaky=tuple(trial.flaky))
    except _Dropped as reason:
        return Outcome(reason=str(reason), flaky=tuple(trial.flaky))


class _Trial:
    def __init__(self, tester: Tester, candidate: Candidate) -> None:
        self._tester, self._candidate, self._read = tester, candidate, partial(read_text, tester.files)
        self._seconds = {test.id: test.seconds for part in candidate.parts for test in part.suspects}
        self.flaky: list[str] = []

    def make_task(self) -> RepositoryTask:
        suspects = list(dict.fromkeys(test for part in self._candidate.parts for test in part.suspects))
        tried = [test.id for test in suspects]
        if not choose_hidden(tried, self._read):
            raise _Dropped("none of the tests that run the code can be hidden")
        caught, first = self._try_parts()
        bug = Bug.join(caught)
        files = bug.apply(self._tester.files)
        # Each part's own failures take turns, so that a fix of only some of the parts leaves one of them failing.
        mixed = (id_ for ids in zip_longest(*caught.values()) for id_ in ids if id_)
        failing = list(dict.fromkeys(mixed))[:_MAX_FAILING]
        if len(caught) > 1:
            first = self._run(files, tried)
        self._choose_hidden(failing := [id_ for id_ in failing if has_failed(first.results.get(id_))])
        passed = [test for test in suspects if has_passed(first.results.get(test.id))]
        # The quick tests have been graded once for all tasks. Slow ones have not, so they are tried here.
        quick, slow = ([test.id for test in passed if test.is_slow == is_slow] for is_slow in (False, True))
        slow = slow[:_MAX_SLOW]
        # Taking a test off a list may change what the others do, so the lists are tried again until they hold.
        for _ in range(_MAX_ROUNDS):
            second = self._run(files, [*failing, *slow], shows_arguments=True)
            wrong = {id_ for id_ in failing if not has_failed(second.results.get(id_))}
            # It failed with this very bug, so it would fail right patches if it stayed among the required tests.
            self.flaky += sorted(id_ for id_ in wrong if has_passed(second.results.get(id_)))
            wrong.update(id_ for id_ in slow if not has_passed(second.results.get(id_)))
            if not (wrong := wrong or self._list_unsolved([*failing, *slow])):
                if any(set(ids).isdisjoint(failing) for ids in caught.values()):
                    raise _Dropped("one mutation hides another")
                return self._build(bug, files, failing, [*quick, *slow], first, second)
            failing, slow = ([id_ for id_ in ids if id_ not in wrong] for ids in (failing, slow))
            if len(failing) < 2:
                break
        raise _Dropped("its tests are flaky, or depend on their order")

    def _list_unsolved(self, tests: Sequence[str]) -> set[str]:
        """Those that do not pass without the bug either, when they are run in the same way."""
        results = self._run(self._tester.files, tests).results
        unsolved = [id_ for id_ in tests if not has_passed(results.get(id_))]
        # One that fails again needs another to run first, and is sound in the whole suite.
        again = self._run(self._tester.files, tests).results if unsolved else {}
        self.flaky += (id_ for id_ in unsolved if has_passed(again.get(id_)))
        return set(unsolved)

    def _try_parts(self) -> tuple[dict[Bug, list[str]], TestRun]:
        """The parts that are caught, each alone, with the tests that fail; and the last run that caught one."""
        caught: dict[Bug, list[str]] = {}
        parts, least = self._candidate.parts, self._candidate.least
        for index, part in enumerate(parts):
            tests = [test.id for test in part.suspects]
            try:
                run = self._run(part.bug.apply(self._tester.files), tests)
                if not (failed := [id_ for id_ in tests if has_failed(run.results.get(id_))]):
                    raise _Dropped("no test caught it")
                caught[part.bug], last = take_turns(failed, get_function_name), run
            except _Dropped:
                if len(caught) + len(parts) - index - 1 < least:
                    raise
            if len(caught) == _MAX_PARTS:
                break
        return caught, last

    def _run(self, files: Snapshot, tests: Sequence[str], *, shows_arguments: bool = False) -> TestRun:
        # Sorted, as the grader runs them: in another order, a test could fail without the bug.
        run = self._tester.run(
            files, sorted(tests), seconds=self._allow_seconds(tests), shows_arguments=shows_arguments
        )
        if hit_a_limit(run):
            raise _Dropped("it hangs, or reaches another limit")
        if run.status is RunStatus.NO_REPORT and not run.failed_to_compile and not run.load_errors:
            raise _Dropped("it crashes the test run")
        if _has_load_error(run, set(tests)):
            raise _Dropped("it does not compile or import")
        self._tester.overheads.append(max(run.seconds - sum(self._seconds[id_] for id_ in tests), 0))
        return run

    def _allow_seconds(self, tests: Sequence[str]) -> float:
        """When to take a run to hang. The first run had no caches, so the latest ones are the better guide."""
        latest = self._tester.overheads
        overhead = max(latest) if len(latest) >= _MIN_TIMED_RUNS else self._candidate.overhead
        return _SLOWDOWN * (overhead + sum(self._seconds[id_] for id_ in tests)) + _SPARE_SECONDS

    def _choose_hidden(self, failing: Sequence[str]) -> tuple[str, ...]:
        if not (hidden := choose_hidden(failing, self._read)):
            raise _Dropped("too few tests fail for one to be hidden")
        return hidden

    def _build(
        self, bug: Bug, files: Snapshot, failing: list[str], passing: list[str], first: TestRun, second: TestRun
    ) -> RepositoryTask:
        tester, hidden = self._tester, self._choose_hidden(failing)
        patch, name = make_patch(tester.files, files), re.sub(r"[^\w.-]+", "-", tester.repo.rpartition("/")[2])
        failures = [(first.results[id_], second.results[id_]) for id_ in failing if id_ not in hidden]
        task = RepositoryTask(
            id=f"{name}-{draw(tester.commit, patch).hex()[:12]}",
            repo=tester.repo,
            commit=tester.commit,
            test_command=tester.runner.command,
            solution=make_patch(files, tester.files),
            fail_to_pass=tuple(failing),
            pass_to_pass=tuple(passing),
            hidden_tests=hidden,
            bug_patch=patch,
            description=write_report(bug, failures, hidden, self._read),
            clone=str(tester.clone),
            bug_kind=self._candidate.kind,
        )
        return tester.grader.load(task).pin()


def _has_load_error(run: TestRun, tests: Collection[str]) -> bool:
    """Whether the build failed, or a whole file or class of tests, or a test could not find or import a name."""
    failures = [result for result in run.results.values() if has_failed(result)]
    is_missing = any(result.id not in tests and _holds_any(result.id, tests) for result in failures)
    is_broken = run.failed_to_compile or run.load_errors or list_script_errors(run)
    return bool(is_broken or is_missing or any(_CANNOT_LOAD.match(result.message) for result in failures))


def _holds_any(container: str, tests: Collection[str]) -> bool:
    return any(container in list_containers(id_) for id_ in tests)
