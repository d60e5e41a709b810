"""The bugs to try, as one stream for each kind. Files take turns, and each is parsed only when its turn comes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TypeVar

from reviewlab.analysis.mutation.mutants import is_mutable
from reviewlab.core.case import RepositoryTask
from reviewlab.evals.tasks.making.baseline import Baseline, PassingTest
from reviewlab.evals.tasks.making.bugs import Bug, draw
from reviewlab.evals.tasks.making.injection import SourceFile
from reviewlab.evals.tasks.making.reverting import list_reverted
from reviewlab.evals.tasks.making.selection import TestChooser
from reviewlab.evals.tasks.snapshots import Snapshot, read_text
from reviewlab.git.trees import CommitTree

SHARES = {"mutation": 9, "emptied-function": 4, "reverted-fix": 4, "mutations": 3}  # of the tasks, out of 20

_PER_LINE = 4  # mutations; no line has a second before every line has had a first
_GROUP = 4  # mutations that are tried for one task of several
_SINGLE_TURNS = 6  # mutations that are tried alone, for each such group

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Part:
    """A bug, and the tests that may catch it."""

    bug: Bug
    suspects: tuple[PassingTest, ...]


@dataclass(frozen=True)
class Candidate:
    """A bug to try, or several of which `least` must be caught."""

    kind: str
    parts: tuple[Part, ...]
    overhead: float  # of the first run, in seconds
    least: int = 1


class CandidateFinder:
    """Gives candidates, and in the place of one that is not worth a run, the reason."""

    def __init__(self, tree: CommitTree, files: Snapshot, baseline: Baseline, paths: Sequence[str], seed: int) -> None:
        self._tree, self._files, self._baseline, self._paths = tree, files, baseline, paths
        self._chooser = TestChooser(files, baseline, seed)
        ran = (path for path in paths if is_mutable(path) and baseline.lines.get(path, True))
        self._mutable = sorted(ran, key=partial(draw, seed))
        self._open = cache(
            lambda path: SourceFile(path, read_text(files, path) or "", partial(baseline.has_run, path), seed)
        )

    def open_streams(self, kinds: Sequence[str]) -> dict[str, Iterator[Candidate | str]]:
        # No mutation is in two tasks, or one would teach part of the other's answer.
        alone, together = _SINGLE_TURNS * ("mutation" in kinds), _GROUP * ("mutations" in kinds)

        def list_single(turn: int, file: SourceFile) -> Iterator[list[Bug]]:
            return ([bug] for at, bug in enumerate(file.list_mutations(turn)) if at % (alone + together) < alone)

        def list_groups(turn: int, file: SourceFile) -> Iterator[list[Bug]]:
            bugs = file.list_mutations(turn)
            return (bugs[start : start + together] for start in range(alone, len(bugs) - 1, alone + together))

        streams = {
            "mutation": self._visit_files(*(partial(list_single, turn) for turn in range(_PER_LINE))),
            "emptied-function": self._visit_files(lambda file: ([bug] for bug in file.list_emptied())),
            "reverted-fix": self._list_reverted(),
            "mutations": self._visit_files(*(partial(list_groups, turn) for turn in range(_PER_LINE))),
        }
        return {kind: map(partial(self._choose_tests, kind), streams[kind]) for kind in SHARES if kind in kinds}

    def complete(self, task: RepositoryTask, candidate: Candidate) -> RepositoryTask:
        """Adds the rest of the suite to the tests that the task's trial ran, so that a patch may break none."""
        unaffected = self._chooser.list_unaffected(Bug.join(part.bug for part in candidate.parts))
        passing = {*task.pass_to_pass, *(test.id for test in unaffected if not test.is_slow)}
        listed = passing.union(task.fail_to_pass)
        others = (test.id for test in self._baseline.tests if not (test.is_slow or test.id in listed))
        return replace(task, pass_to_pass=tuple(sorted(passing)), also_required=tuple(others))

    def _visit_files(self, *passes: Callable[[SourceFile], Iterator[list[Bug]]]) -> Iterator[list[Bug] | str]:
        def list_lazily(list_bugs: Callable[[SourceFile], Iterator[list[Bug]]], path: str) -> Iterator[list[Bug]]:
            yield from list_bugs(self._open(path))

        for list_bugs in passes:
            yield from _alternate(map(partial(list_lazily, list_bugs), self._mutable))

    def _list_reverted(self) -> Iterator[list[Bug] | str]:
        seen = set()
        for bug in list_reverted(self._tree, self._files, set(self._paths)):
            if isinstance(bug, str):
                yield bug
            elif bug.edits not in seen:
                seen.add(bug.edits)
                near = (
                    (edit.path, line) for edit in bug.edits for line in range(edit.start_line - 1, edit.end_line + 2)
                )
                yield [bug] if any(self._baseline.has_run(*place) for place in near) else "no test runs the code"

    def _choose_tests(self, kind: str, bugs: list[Bug] | str) -> Candidate | str:
        if isinstance(bugs, str):
            return bugs
        parts = tuple(Part(bug, tuple(self._chooser.choose_suspects(bug))) for bug in bugs)
        if len({test for part in parts for test in part.suspects}) < 2:
            return "only one test runs the code, so none could be hidden"
        return Candidate(kind, parts, self._baseline.overhead, least=min(len(bugs), 2))


def _alternate(streams: Iterable[Iterator[_Item]]) -> Iterator[_Item]:
    waiting = deque(streams)
    while waiting:
        if (item := next(stream := waiting.popleft(), None)) is not None:
            yield item
            waiting.append(stream)
