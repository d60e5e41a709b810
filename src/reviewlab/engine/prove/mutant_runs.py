"""Runs the tests on mutants, on all cores and within a time budget."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from enum import StrEnum
from threading import Event, Timer

from reviewlab.analysis.mutation.mutants import Mutant
from reviewlab.builds import RunStatus, TestRun
from reviewlab.core.project import TextTree, Tree
from reviewlab.engine.prove.results import (
    find_result,
    has_failed,
    has_passed,
    list_passed,
    list_script_errors,
    strip_parameters,
)
from reviewlab.engine.prove.runner import TestRunner, hit_a_limit
from reviewlab.runtime.workers.pool import core_count

# A mutant hangs if its tests take this many times as long as they did, and these seconds more.
_SLOWDOWN = 3
_GRACE_SECONDS = 3


class Verdict(StrEnum):
    """What became of a mutant."""

    KILLED = "killed"
    SURVIVED = "survived"
    NOT_COMPILED = "did not compile"
    INCONCLUSIVE = "gave no clear result"
    NOT_TRIED = "not tried in the time budget"


class MutantRunner:
    """Judges mutants of `code`, by the tests that passed on it in `baseline`."""

    def __init__(self, runner: TestRunner, code: Tree, baseline: TestRun, paths: Collection[str]) -> None:
        self._stop = Event()
        self._runner = replace(runner, sandbox=replace(runner.sandbox, cancelled=self._stop))
        self._code, self._baseline, self._passed = code, baseline, list_passed(baseline)
        self._texts = {path: code.read(path) or "" for path in paths}  # a tree's reader serves one thread
        self._killers: dict[Mutant, str] = {}

    def judge(self, covering: Mapping[Mutant, Collection[str] | None], seconds: float) -> dict[Mutant, Verdict]:
        """The verdict on each mutant. `covering` gives the tests that run its line, or None if any test may."""
        sandbox, timer = self._runner.sandbox, Timer(seconds, self._stop.set)
        # Runs that share the network would fight over ports and databases.
        workers = core_count() if sandbox.is_isolated and not sandbox.options.network else 1
        with ThreadPoolExecutor(workers) as self._threads:
            timer.start()
            try:
                return self._judge(covering)
            finally:
                timer.cancel()
                self._stop.set()

    def _judge(self, covering: Mapping[Mutant, Collection[str] | None]) -> dict[Mutant, Verdict]:
        chosen = {mutant: self._choose_tests(tests) for mutant, tests in covering.items()}
        verdicts = self._map(lambda mutant: self._try([mutant], chosen[mutant]), list(chosen))
        partly_tested = [mutant for mutant in chosen if chosen[mutant] is not None]
        survivors = [mutant for mutant in partly_tested if verdicts[mutant] is Verdict.SURVIVED]
        # A test can depend on a line that another test ran, as through a cache. So the whole suite must pass too, and
        # one run with all the survivors in place shows that for each.
        confirmation = self._threads.submit(copy_context().run, self._try, survivors, None) if survivors else None
        doubtful = [mutant for mutant in partly_tested if verdicts[mutant] is Verdict.INCONCLUSIVE]
        doubtful += self._find_false_kills([mutant for mutant in partly_tested if mutant in self._killers])
        if confirmation and (verdict := confirmation.result()) is not Verdict.SURVIVED:
            verdicts |= dict.fromkeys(survivors, verdict)
            doubtful += survivors if len(survivors) > 1 else ()
        return verdicts | self._map(lambda mutant: self._try([mutant], None), doubtful)

    def _map(self, function: Callable[[Mutant], Verdict], mutants: Sequence[Mutant]) -> dict[Mutant, Verdict]:
        futures = {mutant: self._threads.submit(copy_context().run, function, mutant) for mutant in mutants}
        return {mutant: future.result() for mutant, future in futures.items()}

    def _choose_tests(self, covering: Collection[str] | None) -> list[str] | None:
        """The passing ones of these tests, fastest first, or None for all. A file's stay together, for fixtures."""
        if covering is None:
            return None
        by_file = defaultdict(list)
        for test in sorted(self._passed.keys() & covering, key=lambda test: (self._time([test]), test)):
            by_file[self._passed[test].file].append(test)
        return [test for tests in sorted(by_file.values(), key=self._time) for test in tests] or None

    def _time(self, tests: Collection[str]) -> float:
        return sum(self._passed[test].seconds or 0 for test in tests)

    def _find_false_kills(self, killed: Sequence[Mutant]) -> list[Mutant]:
        """The mutants whose killer also fails unmutated when it is run apart from the rest of the suite."""
        killers = sorted({self._killers[mutant] for mutant in killed})
        run = self._run("Rerunning the tests that killed mutants", [], killers, stop_early=False) if killers else None
        return [mutant for mutant in killed if run and not has_passed(run.results.get(self._killers[mutant]))]

    def _try(self, mutants: Sequence[Mutant], only: Sequence[str] | None) -> Verdict:
        step = f"Testing a mutant of {mutants[0].path}:{mutants[0].line}"
        if len(mutants) > 1:
            step = f"Running all the tests on {len(mutants)} surviving mutants"
        # A test that fails anyway must not end the run.
        stop_early = only is not None or not any(map(has_failed, self._baseline.results.values()))
        if not (run := self._run(step, mutants, only, stop_early=stop_early)):
            return Verdict.NOT_TRIED
        expected = self._passed if only is None else only
        # Where a mutant cannot fail to compile, it is the tests that failed to load it.
        if mutants[0].may_not_compile and self._is_rejected(run):
            return Verdict.NOT_COMPILED
        if killer := next((test for test in expected if has_failed(find_result(test, run))), None):
            self._killers[mutants[0]] = killer
            return Verdict.KILLED
        if hit_a_limit(run):
            is_cut_short = run.status is RunStatus.TIMEOUT and run.seconds < self._allow_seconds(only)
            return Verdict.INCONCLUSIVE if is_cut_short else Verdict.KILLED
        # A crash, or a later step of a script. Part of a suite may fail for less, such as too little coverage.
        if only is None and run.exit_code and not self._baseline.exit_code:
            return Verdict.KILLED
        # Parameters such as today's date give a test another id in each run.
        is_whole = Counter(map(strip_parameters, expected)) <= Counter(map(strip_parameters, list_passed(run)))
        return Verdict.SURVIVED if is_whole else Verdict.INCONCLUSIVE

    def _is_rejected(self, run: TestRun) -> bool:
        """Whether the compiler refused the mutant. ts-jest reports that as a failed test."""
        has_new_errors = not set(list_script_errors(run)) <= set(list_script_errors(self._baseline))
        return has_new_errors or bool(run.failed_to_compile and not self._baseline.failed_to_compile)

    def _allow_seconds(self, only: Sequence[str] | None) -> float:
        left_out = 0 if only is None else self._time(self._passed) - self._time(only)
        # Tests that ran side by side add up to more than their run took.
        expected = max(self._baseline.seconds - left_out, self._time(only or ()))
        return _SLOWDOWN * expected + _GRACE_SECONDS

    def _run(
        self, step: str, mutants: Sequence[Mutant], only: Sequence[str] | None, stop_early: bool
    ) -> TestRun | None:
        """Runs the tests with these mutants in place. None if the budget ran out first."""
        if self._stop.is_set():
            return None
        texts: dict[str, str] = {}
        for mutant in mutants:
            texts[mutant.path] = mutant.apply_to(texts.get(mutant.path, self._texts[mutant.path]))
        runner, code = self._runner.limited_to(self._allow_seconds(only)), TextTree(texts, self._code)
        # A test that needs full explanations fails unmutated too, and the whole suite then decides.
        run = runner.run(step, code, None, only, stop_early=stop_early, terse=only is not None)
        return None if run.status is RunStatus.TIMEOUT and self._stop.is_set() else run
