"""The unchanged commit: which tests pass on it every time, and which lines each runs."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from reviewlab.builds import FileCoverage, TestRun
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.prove.results import list_passed
from reviewlab.engine.prove.runner import explain_inconclusive, hit_a_limit

_SLOWDOWN, _SPARE_SECONDS = 4, 3


@dataclass(frozen=True)
class PassingTest:
    """A test that passed in both runs of the commit."""

    id: str
    file: str
    seconds: float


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
    def of(cls, plain: TestRun, measured: TestRun) -> "Baseline":
        """From a run without coverage and one with it. A test counts only if it passed in both."""
        first, second = list_passed(plain), list_passed(measured)
        stable = (first[id_] for id_ in sorted(first) if id_ in second)
        tests = tuple(PassingTest(test.id, test.file or "", test.seconds or 0) for test in stable)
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

    def allow_seconds(self, tests: Collection[PassingTest]) -> float:
        """How long these tests may take before the code is taken to hang. A tool may run all of their files' tests."""
        files = {test.file for test in tests}
        left_out = sum(seconds for file, seconds in self._seconds_by_file.items() if file not in files)
        # Tests that ran side by side add up to more than their run took.
        expected = max(self.seconds - left_out, sum(test.seconds for test in tests))
        return _SLOWDOWN * expected + _SPARE_SECONDS

    @cached_property
    def _seconds_by_file(self) -> dict[str, float]:
        seconds: dict[str, float] = {}
        for test in self.tests:
            seconds[test.file] = seconds.get(test.file, 0) + test.seconds
        return seconds


def is_usable(run: TestRun) -> bool:
    return bool(list_passed(run)) and not hit_a_limit(run)


def check_usable(run: TestRun, commit: str) -> None:
    if not is_usable(run):
        raise ReviewlabError(explain_inconclusive(run, f"at commit {commit[:8]}"))
