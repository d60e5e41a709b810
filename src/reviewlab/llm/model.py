"""The base class of every model provider, with its requests and replies."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from reviewlab import telemetry
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.usage import Usage
from reviewlab.llm.cancellation import Cancellation
from reviewlab.llm.failures import NO_USAGE, CallFailed, Failure
from reviewlab.llm.options import ModelOptions
from reviewlab.llm.prices import NOTHING_CACHED, CachedTokens, read_price
from reviewlab.runtime.cache import digest


@dataclass(frozen=True)
class Request:
    """One prompt for a model.

    `deadline` is a `time.monotonic()` reading, and covers start-up and retries. `schema` must suit OpenAI's strict
    mode; no provider guarantees it, so the caller still validates the reply. `may_resend` is called before a request
    that may have been billed is sent again. `cache_breakpoints` are the lengths of the prefixes of `prompt` that
    another request has sent or is likely to send, for a provider whose prompt cache must be told.
    """

    system: str
    prompt: str
    deadline: float
    schema: Mapping[str, object] | None = None
    max_output_tokens: int | None = None
    may_resend: Callable[[], bool] = lambda: True
    cache_breakpoints: tuple[int, ...] = ()
    is_follow_up: bool = False  # whether an earlier reply led to it


@dataclass(frozen=True)
class Reply:
    """A model's answer. `text` is blank only when it is `cut_short`.

    `prompt_tokens` is the count of what was read, from a server that might have truncated the prompt.
    """

    text: str
    usage: Usage
    cut_short: bool = False
    prompt_tokens: int | None = field(default=None, compare=False)
    cached: CachedTokens = NOTHING_CACHED


@dataclass(frozen=True)
class Status:
    """Whether a provider is ready to be called. None means unknown; `problem` is empty unless a call would fail."""

    installed: bool
    location: str = ""
    version: str | None = None
    logged_in: bool | None = None
    problem: str = ""


class Model(ABC):
    """One model of one provider. A subclass makes the call; this class traces it, prices it and words its failures.

    `context_tokens` holds the request and the reply together, and `output_tokens` is the reply's part of it.
    `reasoning_tokens` is the longest reply allowed once the model has spent `output_tokens` on reasoning alone.
    """

    provider: ClassVar[str]
    traced_provider: ClassVar[str]
    default_context_tokens: int
    remedies: ClassVar[Mapping[Failure, str]]
    needs_model: ClassVar[bool] = False
    is_live: ClassVar[bool] = True  # false if its replies were made beforehand, so that it cannot be asked again
    cache_rates: ClassVar[tuple[float, float]] = (1, 1)  # to read and write its prompt cache, in input prices
    default_output_tokens = 16_000
    server_address: str | None = None
    reports_cost = False  # whether a reply states its cost, even with no price set
    overhead_tokens = 50  # the most that the provider adds to a request: a CLI's preamble, or a chat template

    def __init__(self, model: str, options: ModelOptions, cancellation: Cancellation | None) -> None:
        self.model = options.model or model
        self.options = options
        self.cancellation = cancellation or Cancellation()
        self.name = f"{self.provider}:{model}" if model else self.provider
        self.context_tokens = self._check_size("context-tokens", options.context_tokens, self.default_context_tokens)
        usual_output = min(self.context_tokens // 4, self.default_output_tokens)
        self.output_tokens = self._check_size("output-tokens", options.output_tokens, usual_output)
        self.reasoning_tokens = self.output_tokens
        self.price = read_price(self.name, options, self.cache_rates)

    @property
    def identity(self) -> str:
        """A digest of everything besides the request that decides which model answers."""
        chosen = filter(None, [self.options.reasoning_effort, self.options.model and ("model", self.model)])
        return digest(self.name, *self._list_routing(), *chosen)

    def ask(self, request: Request) -> Reply:
        """Blocks until the reply, or raises `ModelError`. Any number of threads may call it at once."""
        attributes: dict[str, str | int | None] = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": self.traced_provider,
            "gen_ai.request.model": self.model or None,
            "gen_ai.request.max_tokens": request.max_output_tokens,
            "server.address": self.server_address,
        }
        with telemetry.span(f"chat {self.name}", attributes) as span:
            span.quote("gen_ai.system_instructions", _make_parts(request.system))
            span.quote("gen_ai.input.messages", [{"role": "user", "parts": _make_parts(request.prompt)}])
            try:
                with self.cancellation.call():
                    self.cancellation.check(request.deadline, NO_USAGE)
                    reply = self._call(request)
                if not reply.text.strip() and not reply.cut_short:
                    raise CallFailed(Failure.EMPTY, usage=reply.usage)
            except CallFailed as failed:
                failed.usage = self._add_cost(failed.usage, failed.cached)
                span.fail(failed.kind.value)
                span.set(_describe_usage(failed.usage, failed.cached))
                raise failed.for_user(self.name, self._find_remedy(failed.kind)) from None
            reply = replace(reply, usage=self._add_cost(reply.usage, reply.cached))
            span.set(_describe_usage(reply.usage, reply.cached))
            ending = {"finish_reason": "length" if reply.cut_short else "stop"}
            span.quote("gen_ai.output.messages", [{"role": "assistant", "parts": _make_parts(reply.text), **ending}])
            if reply.cut_short:
                span.fail("cut_short")
            return reply

    def reject(self, request: Request, problem: str) -> CallFailed:
        """The failure for a reply that cannot be used, and cannot be asked for again."""
        return CallFailed(Failure.FAULTY_REPLY, problem)

    @abstractmethod
    def status(self) -> Status:
        """Checks the installation and the login, without calling a model."""

    @abstractmethod
    def _list_routing(self) -> list[object]:
        """The settings that decide where a request goes."""

    @abstractmethod
    def _call(self, request: Request) -> Reply:
        """Sends the request to the provider. Raises `CallFailed`."""

    def _describe_failure(self, failed: CallFailed) -> str:
        return str(failed.for_user(self.name, self._find_remedy(failed.kind)))

    def _find_remedy(self, kind: Failure) -> str:
        return self.remedies.get(kind, "")

    def _add_cost(self, usage: Usage, cached: CachedTokens) -> Usage:
        if self.price is None or usage.input_tokens is None or usage.output_tokens is None:
            return usage
        return replace(usage, cost_usd=self.price.cost(usage.input_tokens, usage.output_tokens, cached))

    def _check_size(self, key: str, chosen: int | None, usual: int) -> int:
        if chosen is not None and chosen < 1:
            raise ReviewlabError(f"{key} of {self.name} is {chosen}", "Give a positive number.")
        return chosen or usual


def _make_parts(text: str) -> list[dict[str, str]]:
    return [{"type": "text", "content": text}]


def _describe_usage(usage: Usage, cached: CachedTokens) -> dict[str, float | None]:
    return {
        "gen_ai.usage.input_tokens": usage.input_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": cached.read or None,
        "gen_ai.usage.cache_creation.input_tokens": cached.written or None,
        "reviewlab.cost_usd": usage.cost_usd,
    }


def add_schema_to_system(request: Request) -> str:
    """Returns the system text with the schema, for a provider that has no other way to receive it."""
    if request.schema is None:
        return request.system
    schema = json.dumps(request.schema, separators=(",", ":"))
    return f"{request.system}\n\nAnswer with one JSON value and nothing else. It must match this JSON Schema:\n{schema}"


def make_strict(schema: Mapping[str, Any]) -> dict[str, Any]:
    """The schema with all its properties required, as OpenAI demands."""
    return {**schema, "required": list(schema["properties"])} if "properties" in schema else dict(schema)
