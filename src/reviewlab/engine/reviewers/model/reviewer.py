"""One model reads every line of a change, batch by batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from reviewlab.core.change import Change
from reviewlab.core.paths import is_prose
from reviewlab.core.project import Project
from reviewlab.core.secret_files import hides_all
from reviewlab.core.text import count
from reviewlab.engine.reviewers.model.batch import DIFF_SHARE, SMALLEST_ROOM, Batch, furnish
from reviewlab.engine.reviewers.model.briefing import PromptContext
from reviewlab.engine.reviewers.model.claims import CLAIMS, ModelClaim
from reviewlab.engine.reviewers.model.options import EFFORTS, FOCUSES
from reviewlab.engine.reviewers.model.packing import FilePart, halves, pack, repack
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.model.prompts import render
from reviewlab.engine.reviewers.reviewer import ReviewerResult
from reviewlab.llm import Failure, ModelError
from reviewlab.llm.client import RAISE_CONTEXT, TOO_BIG, ModelClient, Question
from reviewlab.llm.failures import CallFailed
from reviewlab.telemetry import span

MAX_HALVINGS = 3
UNSEEN = "no model saw it, since it is past the limit on files"
MASKED = "no model could read it: its name says that it holds secrets, so every value is masked"


class Task(NamedTuple):
    """Parts to be read in one call, the tokens that they were packed for, and how often they were halved since."""

    parts: Sequence[FilePart]
    room: int
    halvings: int = 0

    def smaller(self) -> list["Task"]:
        divided = halves(self.parts) if self.halvings < MAX_HALVINGS else []
        return [Task(half, self.room, self.halvings + 1) for half in divided]


@dataclass
class Reading:
    """Each claim comes with the batch that the model had before it. `failed` is by path."""

    claims: list[tuple[ModelClaim, Batch]] = field(default_factory=list)
    failed: dict[str, ModelError] = field(default_factory=dict)

    def absorb(self, other: "Reading") -> None:
        self.claims += other.claims
        self.failed = other.failed | self.failed


class ModelReviewer:
    def __init__(self, asker: ModelClient, pool: ModelPool, briefing: PromptContext) -> None:
        self.name = asker.name
        self._asker, self._pool, self._briefing = asker, pool, briefing
        self._effort = EFFORTS[pool.options.effort]
        self._system = render("review_system", focus=[each for each in FOCUSES if each in pool.options.focus])

    def plan(self) -> list[Task]:
        """Raises `ModelError` for a context that has no room for code."""
        room = self._measure_room()
        with span("pack"):
            groups = pack(self._briefing.listings.values(), self._diff_tokens(room))
            return [task for parts in groups for task in self._as_before(Task(parts, room))]

    def question(self, task: Task) -> tuple[Question[ModelClaim], Batch]:
        batch = furnish(task.parts, self._briefing, self._effort, task.room >> task.halvings)
        return Question(self._system, render("review", batch=batch), CLAIMS, can_shrink=bool(task.smaller())), batch

    def review(self, change: Change, project: Project) -> ReviewerResult:
        try:
            tasks = self.plan()
        except ModelError as failure:
            return account_for_files(change, self._briefing, dict.fromkeys(self._briefing.listings, failure))
        reading = Reading()
        # Under a budget prose waits, so that it cannot take what source needs.
        for _, wave in groupby(enumerate(tasks, 1), lambda x: self._pool.budget.is_limited and _is_prose(x[1])):
            jobs = [partial(self._read_aloud, task, f"batch {number} of {len(tasks)}") for number, task in wave]
            for part in self._pool.run(jobs, self._pool.options.concurrency):
                reading.absorb(part)
        return replace(account_for_files(change, self._briefing, reading.failed), claims=reading.claims)

    def _read_aloud(self, task: Task, label: str) -> Reading:
        reading = self._read(task)
        outcome = "not read" if reading.failed else count(len(reading.claims), "finding")
        self._pool.tell(f"{self.name}: {label}, {count(len({part.path for part in task.parts}), 'file')}: {outcome}")
        return reading

    def _read(self, task: Task) -> Reading:
        question, batch = self.question(task)
        answer = self._asker.ask(question)
        failure, smaller = answer.failure, []
        if failure and failure.kind in TOO_BIG:
            try:
                smaller = self._divide(task)
            except ModelError as no_room:
                failure = no_room
        if not smaller:
            failed = {part.path: failure for part in task.parts} if failure else {}
            return Reading([(claim, batch) for claim in answer.items], failed)
        reading = Reading()
        for piece in smaller:
            reading.absorb(self._read(piece))
        return reading

    def _divide(self, task: Task) -> list[Task]:
        """The task packed anew if the context has proved smaller than was assumed, or else halved."""
        if (room := self._measure_room()) < task.room:
            return [Task(parts, room) for parts in repack(task.parts, self._diff_tokens(room))]
        return task.smaller()

    def _measure_room(self) -> int:
        if (room := self._asker.room(self._system, CLAIMS)) < SMALLEST_ROOM:
            detail = f"a context of {self._asker.context_tokens:,} tokens leaves no room for code"
            raise CallFailed(Failure.TOO_LARGE, detail).for_user(self.name, RAISE_CONTEXT)
        return room

    def _diff_tokens(self, room: int) -> int:
        return min(self._effort.diff_tokens, int(room * DIFF_SHARE))

    def _as_before(self, task: Task) -> list[Task]:
        """The task, divided as it was last time. No failure is cached, so the sign of that is a cached first half."""
        smaller = task.smaller()
        if not smaller or self._is_cached(task):
            return [task]
        first = self._as_before(smaller[0])
        return [*first, *self._as_before(smaller[1])] if self._is_cached(first[0]) else [task]

    def _is_cached(self, task: Task) -> bool:
        return self._pool.options.cache and self._asker.is_cached(self.question(task)[0])


def account_for_files(change: Change, briefing: PromptContext, failed: Mapping[str, ModelError]) -> ReviewerResult:
    """An opinion that says only which files a model failed on, and which it was not shown."""
    causes = {path: str(failure) for path, failure in failed.items()}
    unread = {file.path: UNSEEN for file in change.files if file.hunks and file.path not in briefing.listings}
    unread |= {file.path: MASKED for file in change.files if file.hunks and hides_all(file.paths)}
    return ReviewerResult(failed=causes, unread=unread, errors=list(causes.values()))


def _is_prose(task: Task) -> bool:
    return all(is_prose(part.path) for part in task.parts)
