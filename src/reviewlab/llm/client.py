"""The client of one model: it replays or sends a question, charges it, validates the reply and repairs it once."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic

from reviewlab.core.usage import Usage
from reviewlab.llm.budget import Budget
from reviewlab.llm.cache import ReplyCache
from reviewlab.llm.failures import CallFailed, Failure, ModelError, find_context_size
from reviewlab.llm.model import Model, Reply, Request
from reviewlab.llm.options import ClientOptions
from reviewlab.llm.replies import FreeText, Item, Parsed, ReplySchema, parse_reply, strip_reasoning
from reviewlab.llm.stopwatch import Stopwatch
from reviewlab.llm.tokens import estimate_tokens, is_truncated
from reviewlab.telemetry import span

MAX_FAILURES_IN_A_ROW = 3
TOO_BIG = (Failure.CUT_SHORT, Failure.TOO_LARGE)
RAISE_CONTEXT = "Give the server a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH), or choose another model."
_REPAIR_JSON = (
    "Give your whole answer again, as one JSON object in the form that was described, with nothing around it. "
    "Keep every item that you gave."
)
_REPAIR_TOKENS = 200
_MAX_PROBLEMS = 3
_PROBE_OUTPUT_TOKENS = 16


@dataclass(frozen=True)
class Question(Generic[Item]):
    """A prompt, and the form that its answer must have.

    `gaps` lists what the valid items leave unanswered. With `can_shrink`, the caller has a smaller question to try if
    this one is too large. With `is_optional`, well-formed JSON that does not answer it is an abstention.
    `cache_breakpoints` and `is_follow_up` are passed on to the `Request`.
    """

    system: str
    prompt: str
    shape: ReplySchema[Item] | FreeText[Item]
    gaps: Callable[[Sequence[Item]], list[str]] | None = None
    can_shrink: bool = False
    is_optional: bool = False
    cache_breakpoints: tuple[int, ...] = ()
    is_follow_up: bool = False


@dataclass(frozen=True)
class ParsedAnswer(Generic[Item]):
    """The items of an answer. After a `failure`, they are the ones that were still valid."""

    items: Sequence[Item]
    failure: ModelError | None = None


class ModelClient:
    """A model with its budget, cache and limits. Any number of threads may ask at once."""

    def __init__(
        self, name: str, model: Model, options: ClientOptions, budget: Budget, cache: ReplyCache | None
    ) -> None:
        self.model = model
        self.name = name
        self.usage = Usage()
        self.stopwatch = Stopwatch()
        self._options, self._budget, self._cache = options, budget, cache if model.is_live else None
        self._slots = threading.Semaphore(options.concurrency)
        self._lock = threading.Lock()
        self._failures_in_a_row = 0
        self._fatal_error: ModelError | None = None
        self._found_context: int | None = None  # once the server has turned down or truncated a prompt
        self._needs_reasoning_room = False

    @property
    def context_tokens(self) -> int:
        return min(self.model.context_tokens, self._found_context or self.model.context_tokens)

    def room(self, system: str, shape: ReplySchema[Any] | FreeText[Any]) -> int:
        """How many tokens a prompt may have."""
        taken = self.input_tokens(Question(system, "", shape)) + self._get_reply_room() + _REPAIR_TOKENS
        return self.context_tokens - taken

    def input_tokens(self, question: Question[Any]) -> int:
        text = question.system + question.prompt + json.dumps(question.shape.schema)
        return estimate_tokens(text) + self.model.overhead_tokens

    def is_cached(self, question: Question[Any]) -> bool:
        return self._get_cached(question) is not None

    def ask(self, question: Question[Item]) -> ParsedAnswer[Item]:
        """Asks the question, and once more if the reply is invalid. A model's failure is returned, not raised."""
        items: list[Item] = []
        with self._slots, span("ask", {"reviewlab.reviewer": self.name}) as asking:
            try:
                (self._ask_and_repair if self.model.is_live else self._read_saved)(question, items)
            except ModelError as failure:
                asking.fail(failure.kind.value)
                is_divisible = failure.kind in TOO_BIG and (question.can_shrink or self._is_too_large(question))
                if is_divisible or not self.model.is_live:
                    return ParsedAnswer(items, failure)
                with self._lock:
                    self._failures_in_a_row += 1
                    if failure.fatal or self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                        self._fatal_error = self._fatal_error or failure
                return ParsedAnswer(items, failure)
            return ParsedAnswer(items)

    def complete(self, question: Question[Any], deadline: float | None = None) -> Reply:
        """Makes one call within the budget, with no cache or parsing. Raises `ModelError`.

        A prompt that the server truncated fails as `TOO_LARGE`, and lowers `room`. `deadline` replaces the timeout.
        """
        try:
            if self._is_too_large(question):
                detail = f"its context holds about {self.context_tokens:,} tokens"
                raise CallFailed(Failure.TOO_LARGE, detail).for_user(self.name, RAISE_CONTEXT)
            limit = self._get_output_limit(question)
            reply, granted = self._send(question, limit, deadline)
            read, count = reply.prompt_tokens, partial(self._count_tokens, question, deadline)
            if read and is_truncated(question.system, question.prompt, read, count):
                detail = f"the server read only {read} tokens of it"
                raise CallFailed(Failure.TOO_LARGE, detail, Usage(input_tokens=read)).for_user(self.name, RAISE_CONTEXT)
        except ModelError as failure:
            if failure.kind is not Failure.TOO_LARGE:
                raise
            if read := failure.usage.input_tokens:
                # Ollama keeps half of its context. Where a server keeps it all, the next cut lowers the guess again.
                self._lower_context(min(2 * read, self.input_tokens(question)))
            elif stated := find_context_size(failure.cause):
                self._lower_context(stated)
            if self._cache and self._found_context:
                self._cache.put_context(self.model, _make_request(question), self._found_context)
            raise
        if reply.cut_short and granted < limit:
            raise self._make_failure(Failure.OVER_BUDGET, "what was left of it was too little for a whole reply")
        return reply

    def _ask_and_repair(self, question: Question[Item], items: list[Item]) -> None:
        exchanges = [(question, self._get_reply(question))]
        first = self._collect_items(*exchanges[0], items)
        if first.problems:
            # Cached replies are keyed on this wording.
            complaint = f"Your first reply to this could not be used: {'; '.join(first.problems)}."
            instruction = _REPAIR_JSON if question.shape.schema else "Answer again, in the form that was described."
            repair = replace(question, prompt=f"{question.prompt}\n\n# A second try\n{complaint}\n{instruction}")
            exchanges.append((repair, self._get_reply(repair)))
            second = self._collect_items(*exchanges[1], items)
            if second.problems and not (question.is_optional and second.is_json):
                raise self._make_failure(Failure.UNREADABLE, f"even at the second try, {'; '.join(second.problems)}")
            # What was valid the first time is kept anyway. What was not would be lost without a trace.
            if not question.is_optional and max(len(first.items), len(second.items)) < first.reported:
                detail = f"{'; '.join(first.problems)}, and the second try left out some of what the first reported"
                raise self._make_failure(Failure.UNREADABLE, detail)
        # Kept only now, so that no failure is replayed. A repair is replayed as it happened.
        for asked, reply in exchanges:
            if self._cache and not reply.usage.cached_calls:
                self._cache.put(self.model, _make_request(asked), reply)
        if any(reply.usage.calls for _, reply in exchanges):
            self._failures_in_a_row = 0

    def _read_saved(self, question: Question[Item], items: list[Item]) -> None:
        """Takes a reply that was made beforehand as it stands, since there is no one to repair it."""
        parsed = parse_reply(self.complete(question).text, question.shape)
        items += parsed.items
        problems = parsed.problems or (question.gaps(items) if question.gaps else [])
        if problems and not (question.is_optional and parsed.is_json):
            raise self.model.reject(_make_request(question), "; ".join(problems[:_MAX_PROBLEMS])).for_user(self.name)

    def _collect_items(self, question: Question[Item], reply: Reply, items: list[Item]) -> Parsed[Item]:
        """Adds the reply's valid items to `items`."""
        parsed = parse_reply(reply.text, question.shape)
        items += [item for item in parsed.items if item not in items]
        if reply.cut_short or parsed.is_unclosed:
            raise self._make_failure(Failure.CUT_SHORT)
        problems = parsed.problems or (question.gaps(items) if question.gaps else [])
        return replace(parsed, problems=problems[:_MAX_PROBLEMS])

    def _get_reply(self, question: Question[Any]) -> Reply:
        if reply := self._get_cached(question):
            self._add_usage(reply.usage)
            return reply
        if self._options.offline:
            if self._cache and (context := self._cache.get_context(self.model, _make_request(question))):
                self._lower_context(context)
                raise self._make_failure(Failure.TOO_LARGE)
            raise self._make_failure(Failure.NOT_CACHED)
        return self._fetch_reply(question)

    def _fetch_reply(self, question: Question[Any]) -> Reply:
        """Calls the model, and again with a higher output limit if its reasoning took the whole reply."""
        limit, reply = self._get_output_limit(question), self.complete(question)
        can_reason_longer = self.model.reasoning_tokens > self.model.output_tokens
        if reply.cut_short and can_reason_longer and not strip_reasoning(reply.text).strip():
            self._needs_reasoning_room = True
            if self._get_output_limit(question) > limit:
                return self._fetch_reply(question)
            spent = CallFailed(Failure.EMPTY, f"its reasoning took all {limit:,} tokens")
            raise spent.for_user(self.name, "Raise output-tokens or lower reasoning-effort in the settings.")
        return reply

    def _send(self, question: Question[Any], limit: int, deadline: float | None) -> tuple[Reply, int]:
        """The reply, and the output limit that the budget granted it."""
        self._raise_if_failed()
        with self._budget.reserve(self.model, self.input_tokens(question), limit) as reservation:
            granted = reservation.output_tokens
            try:
                # Again, since the wait for the budget may have been long.
                self._raise_if_failed()
                with self.stopwatch.running() as began:
                    request = _make_request(question, deadline or began + self._options.timeout, granted)
                    reply = self.model.ask(replace(request, may_resend=partial(self._budget.extend, reservation)))
            except ModelError as failure:
                reservation.used = failure.usage
                self._add_usage(failure.usage)
                raise
            reservation.used = reply.usage
            self._add_usage(reply.usage)
            if reply.usage.output_tokens is None and not reply.cut_short and reservation.attempts == 1:
                reservation.output_tokens = estimate_tokens(reply.text)
        return reply, granted

    def _count_tokens(self, question: Question[Any], deadline: float | None, system: str, prompt: str) -> int | None:
        probe = replace(question, system=system, prompt=prompt)
        try:
            return self._send(probe, _PROBE_OUTPUT_TOKENS, deadline)[0].prompt_tokens
        except ModelError as failure:
            if failure.kind not in (Failure.EMPTY, Failure.REFUSED, Failure.TOO_LARGE):
                raise
            return failure.usage.input_tokens

    def _lower_context(self, tokens: int) -> None:
        with self._lock:
            self._found_context = min(tokens, self._found_context or tokens)

    def _get_reply_room(self) -> int:
        """The part of the context that is kept for the reply."""
        is_smaller = self.context_tokens < self.model.context_tokens
        return min(self.model.output_tokens, self.context_tokens // 4) if is_smaller else self.model.output_tokens

    def _get_output_limit(self, question: Question[Any]) -> int:
        limit = self.model.reasoning_tokens if self._needs_reasoning_room else self.model.output_tokens
        return min(limit, self._found_context - self.input_tokens(question)) if self._found_context else limit

    def _is_too_large(self, question: Question[Any]) -> bool:
        """Whether the question is known not to fit."""
        needed = self.input_tokens(question) + self._get_reply_room()
        return self._found_context is not None and needed > self._found_context

    def _get_cached(self, question: Question[Any]) -> Reply | None:
        return self._cache.get(self.model, _make_request(question)) if self._cache else None

    def _add_usage(self, usage: Usage) -> None:
        with self._lock:
            self.usage += usage

    def _raise_if_failed(self) -> None:
        if failure := self._fatal_error:
            # A copy without its usage, which has been counted.
            raise ModelError(failure.kind, failure.cause, failure.remedy)

    def _make_failure(self, kind: Failure, detail: str = "") -> ModelError:
        return CallFailed(kind, detail).for_user(self.name)


def _make_request(question: Question[Any], deadline: float = 0, output_tokens: int | None = None) -> Request:
    request = Request(question.system, question.prompt, deadline, question.shape.schema, output_tokens)
    return replace(request, cache_breakpoints=question.cache_breakpoints, is_follow_up=question.is_follow_up)
