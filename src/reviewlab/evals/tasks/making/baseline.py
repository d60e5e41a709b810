"""The unchanged commit: which tests pass on it every time, and which lines each runs."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from time import strftime

from reviewlab.builds import FileCoverage, RunStatus, TestRun, is_known_runner
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.prove.results import list_passed, strip_parameters
from reviewlab.engine.prove.runner import explain_inconclusive, hit_a_limit

_REQUIRED_SECONDS = 30  # of tests, for grading a patch
_MIN_OVERHEAD = 0.25  # of the whole suite's time


@dataclass(frozen=True)
class PassingTest:
    """A test that passed in both runs of the commit. Every task requires it, unless its file `is_slow`."""

    id: str
    file: str
    seconds: float
    is_slow: bool = False


@dataclass(frozen=True)
class Baseline:
    """`lines` has, by file, each line that ran, with the index in `groups` of the tests that ran it.

    A group holds indexes of `tests`. It is empty where any test may have run the line: on import, in a shared fixture,
    or under a tool that does not tell tests apart. A file that is not in `lines` was not measured.
    """

    tests: tuple[PassingTest, ...]
    groups: tuple[tuple[int, ...], ...]
    lines: dict[str, dict[int, int]]
    seconds: float
    unstable: int = 0
    coverage_problem: str = ""

    @classmethod
    def of(cls, plain: TestRun, measured: TestRun, accepted: Collection[str]) -> "Baseline":
        """From a run without coverage and one with it. `accepted` are the quick tests that pass when graded."""
        first, second = list_passed(plain), list_passed(measured)
        stable = (test for test in list_tests(plain) if test.id in second)
        tests = tuple(test for test in stable if test.is_slow or test.id in accepted)
        indexes = {test.id: index for index, test in enumerate(tests)}
        groups: dict[frozenset[str], int] = {frozenset(): 0}

        def index_lines(file: FileCoverage) -> dict[int, int]:
            ran = ((line, file.tests.get(line, frozenset())) for line in sorted(file.ran))
            counted = ((line, ids) for line, ids in ran if not ids or not indexes.keys().isdisjoint(ids))
            return {line: groups.setdefault(ids, len(groups)) for line, ids in counted}

        lines = {path: index_lines(file) for path, file in sorted((measured.coverage or {}).items())}
        members = tuple(tuple(sorted(indexes[id_] for id_ in ids if id_ in indexes)) for ids in groups)
        return cls(tests, members, lines, plain.seconds, len(first.keys() ^ second.keys()), measured.coverage_problem)

    def has_run(self, path: str, line: int) -> bool:
        """Whether a test may have run the line."""
        return path not in self.lines or line in self.lines[path]

    def list_groups(self, path: str, lines: Iterable[int]) -> list[tuple[int, ...]]:
        """The different groups of tests that ran these lines."""
        ran = self.lines.get(path, {})
        return [self.groups[index] for index in sorted({ran[line] for line in lines if line in ran})]

    @cached_property
    def overhead(self) -> float:
        """The time to build and to start. Tests that ran side by side add up to more than their run, and hide it."""
        return max(self.seconds - sum(test.seconds for test in self.tests), _MIN_OVERHEAD * self.seconds)


def list_tests(run: TestRun) -> list[PassingTest]:
    """The tests that passed. The quickest files are taken while they fit the time for grading; the rest are slow."""
    passed = [test for id_, test in sorted(list_passed(run).items()) if not _may_be_dated(id_)]
    seconds: dict[str | None, float] = defaultdict(float)
    for test in passed:
        seconds[test.file] += test.seconds or 0
    files = sorted(seconds, key=seconds.__getitem__)
    totals = dict(zip(files, accumulate(seconds[file] for file in files), strict=True))
    return [PassingTest(t.id, t.file or "", t.seconds or 0, totals[t.file] > _REQUIRED_SECONDS) for t in passed]


def is_usable(run: TestRun) -> bool:
    return bool(list_passed(run)) and not hit_a_limit(run)


def check_usable(run: TestRun, command: str, commit: str) -> None:
    if run.status is RunStatus.NO_REPORT and run.exit_code == 0 and not is_known_runner(command):
        cause = "the test command passes, but does not report on each test"
        raise ReviewlabError(
            cause, "Give one that starts pytest, unittest, Maven, Gradle, Go, Cargo or a Node.js runner."
        )
    if not is_usable(run):
        raise ReviewlabError(explain_inconclusive(run, f"at commit {commit[:8]}"))


def _may_be_dated(test_id: str) -> bool:
    """Whether a parameter may be today's date, with which the test would have another id tomorrow."""
    return strftime("%Y") in test_id.removeprefix(strip_parameters(test_id))
