"""What a model's tokens cost."""

from dataclasses import dataclass

from reviewlab.core.errors import ReviewlabError
from reviewlab.llm.options import ModelOptions


@dataclass(frozen=True)
class CachedTokens:
    """How many of a call's input tokens were read from the provider's prompt cache, and written to it."""

    read: int = 0
    written: int = 0

    def __add__(self, other: "CachedTokens") -> "CachedTokens":
        return CachedTokens(self.read + other.read, self.written + other.written)


NOTHING_CACHED = CachedTokens()


@dataclass(frozen=True)
class Price:
    """A price in US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float = 0
    cache_write: float = 0

    def cost(self, input_tokens: int, output_tokens: int, cached: CachedTokens = NOTHING_CACHED) -> float:
        """`input_tokens` includes those that are `cached`."""
        plain = self.input * max(input_tokens - cached.read - cached.written, 0)
        caching = self.cache_read * cached.read + self.cache_write * cached.written
        return (plain + caching + self.output * output_tokens) / 1_000_000

    @property
    def highest(self) -> "Price":
        """The price if the whole prompt is written to the cache, which a limit must allow for."""
        return Price(max(self.input, self.cache_write), self.output)


def read_price(name: str, options: ModelOptions, cache_rates: tuple[float, float]) -> Price | None:
    """The price that the settings give. `cache_rates` are the usual multiples of the input's, to read and to write."""
    given = (options.input_price, options.output_price, options.cache_read_price, options.cache_write_price)
    if all(price is None for price in given):
        return None
    reading, writing, *caching = given
    if reading is None or writing is None or any(price < 0 for price in filter(None, given)):
        remedy = "Set both input-price and output-price, in US dollars for a million tokens."
        raise ReviewlabError(f"the price of {name} is incomplete or negative", remedy)
    rated = (reading * rate if price is None else price for price, rate in zip(caching, cache_rates, strict=True))
    return Price(reading, writing, *rated)
