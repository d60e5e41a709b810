"""Asking one model: replay or send, charge, validate, repair once, and cache."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Generic

from reviewlab.core.usage import Usage
from reviewlab.models import Failure, Model, ModelError, Reply, ReplyCache, Request, estimate_tokens
from reviewlab.models.failures import CallFailed
from reviewlab.reviewers.model.budget import Budget, Reservation
from reviewlab.reviewers.model.options import PanelOptions
from reviewlab.reviewers.model.prompts import render
from reviewlab.reviewers.model.replies import FreeText, Item, Parsed, Shape, parse_reply
from reviewlab.tracing import span

MAX_FAILURES_IN_A_ROW = 3
TOO_BIG = (Failure.CUT_SHORT, Failure.TOO_LARGE)

_REPAIR_TOKENS = 200
_MAX_PROBLEMS = 3


@dataclass(frozen=True)
class Question(Generic[Item]):
    """`gaps` names what the valid items leave unanswered. `can_shrink`: the caller has a smaller question to try.

    `is_optional`: well-formed JSON that does not answer it is an abstention, and no failure.
    """

    system: str
    prompt: str
    shape: Shape[Item] | FreeText[Item]
    gaps: Callable[[Sequence[Item]], list[str]] | None = None
    can_shrink: bool = False
    is_optional: bool = False


@dataclass(frozen=True)
class Answer(Generic[Item]):
    """With a `failure`, `items` are those that were valid all the same."""

    items: Sequence[Item]
    failure: ModelError | None = None


class Stopwatch:
    """Counts the time during which any of a model's calls is under way, so that a slow model uses up no other's."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._running, self._since = 0, 0.0
        self._lock = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._running > 0

    @contextmanager
    def running(self) -> Iterator[float]:
        """Yields the `time.monotonic()` at which it would have started, had it never stopped."""
        with self._lock:
            if not self._running:
                self._since = time.monotonic() - self.seconds
            self._running += 1
        try:
            yield self._since
        finally:
            with self._lock:
                self._running -= 1
                self.seconds = time.monotonic() - self._since


class Asker:
    """One model of a panel. Any number of threads may ask at once."""

    def __init__(
        self, name: str, model: Model, options: PanelOptions, budget: Budget, cache: ReplyCache | None
    ) -> None:
        self.model = model
        self.name = name
        self.usage = Usage()
        self.stopwatch = Stopwatch()
        self._options, self._budget, self._cache = options, budget, cache
        self._slots = threading.Semaphore(options.concurrency)
        self._lock = threading.Lock()
        self._failures_in_a_row = 0
        self._given_up: ModelError | None = None

    def room(self, system: str, shape: Shape[Any] | FreeText[Any]) -> int:
        """How many tokens a prompt may have."""
        taken = self.input_tokens(Question(system, "", shape)) + self.model.output_tokens + _REPAIR_TOKENS
        return self.model.context_tokens - taken

    def input_tokens(self, question: Question[Any]) -> int:
        text = question.system + question.prompt + json.dumps(question.shape.schema)
        return estimate_tokens(text) + self.model.overhead_tokens

    def is_cached(self, question: Question[Any]) -> bool:
        return self._cached(question) is not None

    def ask(self, question: Question[Item]) -> Answer[Item]:
        """A model's failure is returned, not raised."""
        items: list[Item] = []
        with self._slots, span("ask", {"reviewlab.reviewer": self.name}) as asking:
            try:
                self._converse(question, items)
            except ModelError as failure:
                asking.fail(failure.kind.value)
                self._count_failure(failure, question)
                return Answer(items, failure)
            return Answer(items)

    def _converse(self, question: Question[Item], items: list[Item]) -> None:
        exchanges = [(question, self._reply(question))]
        first = self._take(*exchanges[0], items)
        if first.problems:
            complaint = render("repair", problems=first.problems, is_json=bool(question.shape.schema))
            repair = replace(question, prompt=question.prompt + complaint)
            exchanges.append((repair, self._reply(repair)))
            self._check_repair(question, first, self._take(*exchanges[1], items))
        # Kept only now, so that no failure is replayed. A repair is replayed as it happened.
        for asked, reply in exchanges:
            if self._cache and not reply.usage.cached_calls:
                self._cache.put(self.model, _request(asked), reply)
        if any(reply.usage.calls for _, reply in exchanges):
            self._failures_in_a_row = 0

    def _take(self, question: Question[Item], reply: Reply, items: list[Item]) -> Parsed[Item]:
        """Adds the reply's valid items to `items`."""
        parsed = parse_reply(reply.text, question.shape)
        items += [item for item in parsed.items if item not in items]
        if reply.cut_short or parsed.is_unclosed:
            raise self._failure(Failure.CUT_SHORT)
        problems = parsed.problems or (question.gaps(items) if question.gaps else [])
        return replace(parsed, problems=problems[:_MAX_PROBLEMS])

    def _check_repair(self, question: Question[Item], first: Parsed[Item], second: Parsed[Item]) -> None:
        if second.problems and not (question.is_optional and second.is_json):
            raise self._failure(Failure.UNREADABLE, f"even at the second try, {'; '.join(second.problems)}")
        # What was valid the first time is kept anyway. What was not would be lost without a trace.
        if not question.is_optional and max(len(first.items), len(second.items)) < first.reported:
            detail = f"{'; '.join(first.problems)}, and the second try left out some of what the first reported"
            raise self._failure(Failure.UNREADABLE, detail)

    def _reply(self, question: Question[Any]) -> Reply:
        if reply := self._cached(question):
            self._add(reply.usage)
            return reply
        if self._options.offline:
            raise self._failure(Failure.NOT_CACHED)
        self._check_not_given_up()
        with self._budget.reserve(self.model, self.input_tokens(question), self.model.output_tokens) as reservation:
            is_rationed = reservation.output_tokens < self.model.output_tokens
            reply = self._send(question, reservation)
        if reply.cut_short and is_rationed:
            raise self._failure(Failure.OVER_BUDGET, "what was left of it was too little for a whole reply")
        return reply

    def _send(self, question: Question[Any], reservation: Reservation) -> Reply:
        try:
            # Again, since the wait for the budget may have been long.
            self._check_not_given_up()
            with self.stopwatch.running() as began:
                reply = self.model.ask(_request(question, began + self._options.timeout, reservation.output_tokens))
        except ModelError as failure:
            reservation.used = failure.usage
            self._add(failure.usage)
            raise
        reservation.used = reply.usage
        self._add(reply.usage)
        if reply.usage.output_tokens is None and not reply.cut_short:
            reservation.output_tokens = estimate_tokens(reply.text)
        return reply

    def _cached(self, question: Question[Any]) -> Reply | None:
        return self._cache.get(self.model, _request(question)) if self._cache else None

    def _add(self, usage: Usage) -> None:
        with self._lock:
            self.usage += usage

    def _check_not_given_up(self) -> None:
        if failure := self._given_up:
            # A copy without its usage, which has been counted.
            raise ModelError(failure.kind, failure.cause, failure.remedy)

    def _count_failure(self, failure: ModelError, question: Question[Any]) -> None:
        if failure.kind in TOO_BIG and question.can_shrink:
            return
        with self._lock:
            self._failures_in_a_row += 1
            if failure.fatal or self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                self._given_up = self._given_up or failure

    def _failure(self, kind: Failure, detail: str = "") -> ModelError:
        return CallFailed(kind, detail).for_user(self.name)


def _request(question: Question[Any], deadline: float = 0, output_tokens: int | None = None) -> Request:
    return Request(question.system, question.prompt, deadline, question.shape.schema, output_tokens)
