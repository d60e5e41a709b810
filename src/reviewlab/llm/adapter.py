"""What every provider's adapter does around a call: the span, the cost and the wording of failures."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from reviewlab import telemetry
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.usage import Usage
from reviewlab.llm.cancellation import Cancellation
from reviewlab.llm.failures import NO_USAGE, CallFailed, Failure
from reviewlab.llm.model import Price, Reply, Request, Status
from reviewlab.llm.options import ModelOptions
from reviewlab.runtime.cache import digest


class Adapter(ABC):
    provider: ClassVar[str]
    traced_provider: ClassVar[str]
    default_context_tokens: int
    remedies: ClassVar[Mapping[Failure, str]]
    needs_model: ClassVar[bool] = False
    default_output_tokens = 16_000
    reports_cost = False
    overhead_tokens = 50

    def __init__(self, model: str, options: ModelOptions, cancellation: Cancellation) -> None:
        self.model = model
        self.options = options
        self.cancellation = cancellation
        self.name = f"{self.provider}:{model}" if model else self.provider
        self.context_tokens = self._chosen_size("context-tokens", options.context_tokens, self.default_context_tokens)
        usual_output = min(self.context_tokens // 4, self.default_output_tokens)
        self.output_tokens = self._chosen_size("output-tokens", options.output_tokens, usual_output)
        self.reasoning_tokens = self.output_tokens
        self.price = self._chosen_price()

    @property
    def identity(self) -> str:
        return digest(self.name, *self._route())

    def ask(self, request: Request) -> Reply:
        with telemetry.span(f"chat {self.name}", self._request_attributes(request)) as span:
            span.quote("gen_ai.system_instructions", _parts(request.system))
            span.quote("gen_ai.input.messages", [{"role": "user", "parts": _parts(request.prompt)}])
            try:
                reply = self._answer(request)
            except CallFailed as failed:
                failed.usage = self._priced(failed.usage)
                span.fail(failed.kind.value)
                span.set(_usage_attributes(failed.usage))
                raise failed.for_user(self.name, self.remedies.get(failed.kind, "")) from None
            reply = replace(reply, usage=self._priced(reply.usage))
            span.set(_usage_attributes(reply.usage))
            ending = {"finish_reason": "length" if reply.cut_short else "stop"}
            span.quote("gen_ai.output.messages", [{"role": "assistant", "parts": _parts(reply.text), **ending}])
            if reply.cut_short:
                span.fail("cut_short")
            return reply

    @abstractmethod
    def status(self) -> Status: ...

    @abstractmethod
    def _route(self) -> list[object]:
        """The settings that decide where a request goes."""

    @abstractmethod
    def _call(self, request: Request) -> Reply:
        """Raises `CallFailed`."""

    def _answer(self, request: Request) -> Reply:
        with self.cancellation.call():
            self.cancellation.check(request.deadline, NO_USAGE)
            reply = self._call(request)
        if not reply.text.strip() and not reply.cut_short:
            raise CallFailed(Failure.EMPTY, usage=reply.usage)
        return reply

    def _problem(self, failed: CallFailed) -> str:
        return str(failed.for_user(self.name, self.remedies.get(failed.kind, "")))

    def _priced(self, usage: Usage) -> Usage:
        if self.price is None or usage.input_tokens is None or usage.output_tokens is None:
            return usage
        return replace(usage, cost_usd=self.price.cost(usage.input_tokens, usage.output_tokens))

    def _chosen_size(self, key: str, chosen: int | None, usual: int) -> int:
        if chosen is not None and chosen < 1:
            raise ReviewlabError(f"{key} of {self.provider} is {chosen}", "Give a positive number.")
        return chosen or usual

    def _chosen_price(self) -> Price | None:
        reading, writing = self.options.input_price, self.options.output_price
        if reading is None and writing is None:
            return None
        if reading is None or writing is None or not (reading >= 0 and writing >= 0):
            raise ReviewlabError(
                f"the price of {self.provider} is incomplete or negative",
                "Set both input-price and output-price, in US dollars for a million tokens.",
            )
        return Price(reading, writing)

    def _request_attributes(self, request: Request) -> dict[str, str | int | None]:
        return {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": self.traced_provider,
            "gen_ai.request.model": self.model or None,
            "gen_ai.request.max_tokens": request.max_output_tokens,
        }


def _parts(text: str) -> list[dict[str, str]]:
    return [{"type": "text", "content": text}]


def _usage_attributes(usage: Usage) -> dict[str, float | None]:
    return {
        "gen_ai.usage.input_tokens": usage.input_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens,
        "reviewlab.cost_usd": usage.cost_usd,
    }


def system_with_schema(request: Request) -> str:
    """The system text for a provider that has no other way to receive the schema."""
    if request.schema is None:
        return request.system
    schema = json.dumps(request.schema, separators=(",", ":"))
    return f"{request.system}\n\nAnswer with one JSON value and nothing else. It must match this JSON Schema:\n{schema}"
