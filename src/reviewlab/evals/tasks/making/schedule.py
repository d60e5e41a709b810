"""Decides which candidates to try, and which become tasks, whatever the order in which workers finish them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from reviewlab.core.case import RepositoryTask
from reviewlab.evals.tasks.making.candidates import SHARES, Candidate

Place = tuple[str, int]  # a kind, and an index in its stream


@dataclass(frozen=True)
class Outcome:
    """What became of a candidate: a `task`, or the `reason` for none. `flaky` tests failed on the unchanged code."""

    task: RepositoryTask | None = None
    reason: str = ""
    flaky: tuple[str, ...] = ()


class Schedule:
    """Takes outcomes in one fixed order, in which the next comes from the kind that is furthest below its share."""

    def __init__(self, streams: Mapping[str, Iterator[Candidate | str]], wanted: int) -> None:
        self._streams, self._wanted = streams, wanted
        self._drawn: dict[str, list[Candidate | str]] = {kind: [] for kind in streams}
        self._outcomes: dict[Place, Outcome] = {}
        self._started: set[Place] = set()
        self._taken, self._kept = Counter[str](), Counter[str]()
        self._flaky: set[str] = set()
        self._sources: dict[str, Candidate] = {}
        self.tasks: dict[str, RepositoryTask] = {}
        self.dropped = Counter[str]()

    @property
    def tried(self) -> int:
        return self._taken.total()

    def record(self, place: Place, outcome: Outcome) -> None:
        self._outcomes[place] = outcome

    def is_done(self) -> bool:
        """Takes the outcomes whose turn has come, and says whether any more are needed."""
        while len(self.tasks) < self._wanted and (place := self._find_next(self._taken, self._kept)):
            if not (outcome := self._outcomes.get(place)):
                return False
            self._taken[place[0]] += 1
            self._take(place, outcome)
        return True

    def list_work(self) -> Iterator[tuple[Place, Candidate]]:
        """The candidates to start. Each is the next that is needed if all those under way become tasks."""
        while not self.is_done():
            taken, kept = self._taken.copy(), self._kept.copy()
            while (place := self._find_next(taken, kept)) and (place in self._started or place in self._outcomes):
                taken[place[0]] += 1
                kept[place[0]] += place not in self._outcomes or self._outcomes[place].task is not None
            if not place:
                return
            self._started.add(place)
            candidate = self._drawn[place[0]][place[1]]
            assert isinstance(candidate, Candidate)
            yield place, candidate

    def finish(self, complete: Callable[[RepositoryTask, Candidate], RepositoryTask]) -> list[RepositoryTask]:
        """The tasks, with no test that a trial found to be flaky."""

        def keep_stable(tests: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(id_ for id_ in tests if id_ not in self._flaky)

        tasks = (complete(task, self._sources[task.id]) for task in self.tasks.values())
        return [
            replace(t, pass_to_pass=keep_stable(t.pass_to_pass), also_required=keep_stable(t.also_required))
            for t in tasks
        ]

    def _find_next(self, taken: Counter[str], kept: Counter[str]) -> Place | None:
        for kind in sorted(self._streams, key=lambda kind: (kept[kind] + 0.5) / SHARES[kind]):
            drawn = self._drawn[kind]
            if taken[kind] == len(drawn) and (candidate := next(self._streams[kind], None)):
                if isinstance(candidate, str):
                    self.record((kind, len(drawn)), Outcome(reason=candidate))
                drawn.append(candidate)
            if taken[kind] < len(drawn):
                return kind, taken[kind]
        return None

    def _take(self, place: Place, outcome: Outcome) -> None:
        kind, candidate = place[0], self._drawn[place[0]][place[1]]
        self._flaky.update(outcome.flaky)
        added = [outcome.task] if outcome.task and outcome.task.id not in self.tasks else []
        if not added:
            self.dropped[outcome.reason or "it is the same as another"] += 1
        self.tasks |= {task.id: task for task in added}
        self._sources |= {task.id: candidate for task in added if isinstance(candidate, Candidate)}
        self._kept[kind] += len(added)
        for task in list(self.tasks.values()) if outcome.flaky else added:
            if not self._flaky.isdisjoint(task.fail_to_pass):
                self._kept[task.bug_kind or ""] -= 1
                self.dropped["a test that fails is flaky"] += 1
                del self.tasks[task.id]
