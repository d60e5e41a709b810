"""One model reads every line of a change, batch by batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from reviewlab.core.change import Change
from reviewlab.core.paths import is_prose
from reviewlab.core.project import Project
from reviewlab.core.secrets.files import hides_all
from reviewlab.core.text import count
from reviewlab.engine.reviewers.model.batch import DIFF_SHARE, SMALLEST_ROOM, Batch, PromptContext, build_batch
from reviewlab.engine.reviewers.model.claims import CLAIMS, ModelClaim
from reviewlab.engine.reviewers.model.conversation import SMALLEST_LOOKUP_ROOM, Conversation
from reviewlab.engine.reviewers.model.options import EFFORTS, FOCUSES
from reviewlab.engine.reviewers.model.packing import FilePart, halve, pack, repack
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.model.prompts import render
from reviewlab.engine.reviewers.reviewer import ReviewerResult
from reviewlab.llm.client import RAISE_CONTEXT, TOO_BIG, ModelClient
from reviewlab.llm.failures import CallFailed, Failure, ModelError
from reviewlab.telemetry import span

MAX_HALVINGS = 3
LOOKUP_SHARE = 0.2  # of a prompt's room
UNSEEN = "no model saw it, since it is past the limit on files"
MASKED = "no model could read it: its name says that it holds secrets, so every value is masked"


class BatchTask(NamedTuple):
    """The parts for one call, the token budget that they were packed for, and how often they were halved since."""

    parts: Sequence[FilePart]
    room: int
    halvings: int = 0

    def halve(self) -> list["BatchTask"]:
        divided = halve(self.parts) if self.halvings < MAX_HALVINGS else []
        return [BatchTask(half, self.room, self.halvings + 1) for half in divided]


@dataclass
class BatchResult:
    """The claims from some batches, each with its batch, and the failures by path."""

    claims: list[tuple[ModelClaim, Batch]] = field(default_factory=list)
    withdrawn: list[tuple[ModelClaim, Batch]] = field(default_factory=list)
    failed: dict[str, ModelError] = field(default_factory=dict)

    def merge(self, other: "BatchResult") -> None:
        self.claims += other.claims
        self.withdrawn += other.withdrawn
        self.failed = other.failed | self.failed


class ModelReviewer:
    """A reviewer that sends the change to one model in batches."""

    def __init__(self, client: ModelClient, pool: ModelPool, context: PromptContext) -> None:
        self.name = client.name
        self._client, self._pool, self._context = client, pool, context
        self._effort = EFFORTS[pool.options.effort]
        self._system = render("review_system", focus=[focus for focus in FOCUSES if focus in pool.options.focus])

    def plan(self) -> list[BatchTask]:
        """Packs the change into tasks. Raises `ModelError` if the context has no room for code."""
        room = self._measure_room()
        with span("pack"):
            groups = pack(self._context.listings.values(), self._limit_diff(room))
            return [task for parts in groups for task in self._split_as_cached(BatchTask(parts, room))]

    def begin(self, task: BatchTask) -> Conversation:
        room, browser = task.room >> task.halvings, self._context.browser
        # Evidence would otherwise fill a small context, and leave nothing for what the model asks to see.
        reserved = int(room * LOOKUP_SHARE) if browser and room * LOOKUP_SHARE > SMALLEST_LOOKUP_ROOM else 0
        batch = build_batch(task.parts, self._context, self._effort, room - reserved)
        return Conversation(self._system, batch, self._effort, room, browser, can_shrink=bool(task.halve()))

    def review(self, change: Change, project: Project) -> ReviewerResult:
        try:
            tasks = self.plan()
        except ModelError as failure:
            return report_coverage(change, self._context, dict.fromkeys(self._context.listings, failure))
        result = BatchResult()
        # Under a budget prose waits, so that it cannot take what source needs.
        is_limited = self._pool.budget.is_limited
        waits = [is_limited and all(is_prose(part.path) for part in task.parts) for task in tasks]
        for _, wave in groupby(enumerate(tasks, 1), lambda entry: waits[entry[0] - 1]):
            jobs = [partial(self._read_and_log, task, f"batch {number} of {len(tasks)}") for number, task in wave]
            for part in self._pool.run(jobs, self._pool.options.concurrency):
                result.merge(part)
        coverage = report_coverage(change, self._context, result.failed)
        return replace(coverage, claims=result.claims, withdrawn=result.withdrawn)

    def _read_and_log(self, task: BatchTask, label: str) -> BatchResult:
        result = self._read(task)
        outcome = "not read" if result.failed else count(len(result.claims), "finding")
        self._pool.log(f"{self.name}: {label}, {count(len({part.path for part in task.parts}), 'file')}: {outcome}")
        return result

    def _read(self, task: BatchTask) -> BatchResult:
        conversation = self.begin(task)
        failure, smaller = conversation.run(self._client), []
        if failure and failure.kind in TOO_BIG:
            try:
                smaller = self._divide(task)
            except ModelError as no_room:
                failure = no_room
        if not smaller:
            failed = {part.path: failure for part in task.parts} if failure else {}
            batch, claims, withdrawn = conversation.shown, conversation.claims, conversation.withdrawn
            return BatchResult([(claim, batch) for claim in claims], [(claim, batch) for claim in withdrawn], failed)
        result = BatchResult()
        for piece in smaller:
            result.merge(self._read(piece))
        return result

    def _divide(self, task: BatchTask) -> list[BatchTask]:
        """The task packed anew if the context has proved smaller than was assumed, or else halved."""
        if (room := self._measure_room()) < task.room:
            return [BatchTask(parts, room) for parts in repack(task.parts, self._limit_diff(room))]
        return task.halve()

    def _measure_room(self) -> int:
        if (room := self._client.room(self._system, CLAIMS)) < SMALLEST_ROOM:
            detail = f"a context of {self._client.context_tokens:,} tokens leaves no room for code"
            raise CallFailed(Failure.TOO_LARGE, detail).for_user(self.name, RAISE_CONTEXT)
        return room

    def _limit_diff(self, room: int) -> int:
        return min(self._effort.diff_tokens, int(room * DIFF_SHARE))

    def _split_as_cached(self, task: BatchTask) -> list[BatchTask]:
        """Splits the task as an earlier run did. Failures are not cached, so a cached first half is the sign."""
        smaller = task.halve()
        if not smaller or self._is_cached(task):
            return [task]
        first = self._split_as_cached(smaller[0])
        return [*first, *self._split_as_cached(smaller[1])] if self._is_cached(first[0]) else [task]

    def _is_cached(self, task: BatchTask) -> bool:
        return self._pool.options.cache and self._client.is_cached(self.begin(task).question)


def report_coverage(change: Change, context: PromptContext, failed: Mapping[str, ModelError]) -> ReviewerResult:
    """Returns a result that lists only the files that a model failed on or was not shown."""
    causes = {path: str(failure) for path, failure in failed.items()}
    unread = {file.path: UNSEEN for file in change.files if file.hunks and file.path not in context.listings}
    unread |= {file.path: MASKED for file in change.files if file.hunks and hides_all(file.paths)}
    return ReviewerResult(failed=causes, unread=unread, errors=list(causes.values()))
