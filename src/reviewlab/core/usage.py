"""The calls, tokens and money that models used."""

from typing import TypeVar

from reviewlab.core.records import frozen

_Amount = TypeVar("_Amount", int, float)


@frozen
class Usage:
    """Calls, tokens and cost. An amount that a call did not report is None, as is every sum that includes it."""

    calls: int = 0
    cached_calls: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cost_usd: float | None = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.cached_calls + other.cached_calls,
            _sum(self.input_tokens, other.input_tokens),
            _sum(self.output_tokens, other.output_tokens),
            _sum(self.cost_usd, other.cost_usd),
        )


@frozen
class ReviewerUsage:
    """What one reviewer used. `seconds` is the time during which any of its calls was under way."""

    reviewer: str
    usage: Usage
    seconds: float


def _sum(first: _Amount | None, second: _Amount | None) -> _Amount | None:
    return None if first is None or second is None else first + second
